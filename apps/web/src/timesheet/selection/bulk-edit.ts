import type { Adjustment, Period, TimesheetEntry } from '@calbus/protocol';
import { isSameClientName, selectProject } from '@calbus/protocol/client-matching';
import { toUserError } from '../../api/error-messages.ts';
import { formatPlural } from '../../format/numbers.ts';
import { createAssigningAdjustment } from '../assign.ts';
import { getSourceKey, isBillableWithClient } from '../entries.ts';
import { sumValues } from '../totals.ts';
import type { ActionResult } from '../undo/undo-history.ts';
import { type FieldWrite, fetchEditableRows, getFields, isEntry, saveFields } from './entry-fields.ts';

export type BulkEdit =
  | { type: 'personal' }
  /** Without `billable`, each entry keeps its value. For an undefined `project`, see `selectProject`. */
  | { type: 'assign'; client: string; project: string | undefined; billable: boolean | undefined };

interface Change extends FieldWrite {
  /** The number of selected entries that `row` stands for: one for each day. */
  entryCount: number;
}

const formatEntryCount = (entryCount: number): string => formatPlural(entryCount, 'entry', 'entries');

const countEntries = (changes: Change[]): number => sumValues(changes.map(({ entryCount }) => entryCount));

function createEditedFields(entry: TimesheetEntry, edit: BulkEdit): Adjustment {
  const { occurrence } = entry;
  if (edit.type === 'personal') {
    // A manual entry cannot be excluded.
    return occurrence
      ? { ...entry.adjustment, excluded: true }
      : { client: null, project: null, billable: true };
  }
  const { client, billable = isBillableWithClient(entry) } = edit;
  const project = selectProject(entry, client, edit.project);
  return occurrence
    ? createAssigningAdjustment(
        { ...entry, occurrence },
        { client, project: project ?? '', billable, excluded: false },
      )
    : { client, project, billable };
}

/** The server normalizes the letter case of names. */
const isSameValue = (left: unknown, right: unknown): boolean =>
  typeof left === 'string' && typeof right === 'string' ? isSameClientName(left, right) : left === right;

/** Restores the fields that `changes` set, except in a row that has since been locked or given other values. */
async function revertChanges(period: Period, changes: Change[]): Promise<string> {
  const currentRows = await fetchEditableRows(period);
  const reversals = changes.flatMap(({ row, fields, entryCount }): Change[] => {
    const currentRow = currentRows.get(getSourceKey(row));
    if (!currentRow) return [];
    const [previousFields, currentFields] = [getFields(row), getFields(currentRow)];
    const names = (Object.keys(fields) as (keyof Adjustment)[]).filter(
      (name) => fields[name] !== previousFields[name],
    );
    const hasFields = (expectedFields: Adjustment) =>
      names.every((name) => isSameValue(currentFields[name], expectedFields[name]));
    // A row has `previousFields` after an undo that failed partway.
    if (!hasFields(fields) && !hasFields(previousFields)) return [];
    const restoredFields = Object.fromEntries(names.map((name) => [name, previousFields[name]]));
    return [{ row: currentRow, fields: { ...currentFields, ...restoredFields }, entryCount }];
  });
  await saveFields(reversals);
  const skippedCount = countEntries(changes) - countEntries(reversals);
  return `Restored ${formatEntryCount(countEntries(reversals))}.${formatSkippedCount(skippedCount)}`;
}

const formatSkippedCount = (skippedCount: number): string =>
  skippedCount > 0 ? ` Skipped ${formatEntryCount(skippedCount)} that changed in the meantime.` : '';

function formatChanges(changes: Change[], edit: BulkEdit): string {
  if (edit.type === 'assign') {
    const assignment = [edit.client, edit.project].filter(Boolean).join(' · ');
    return `Assigned ${formatEntryCount(countEntries(changes))} to ${assignment}.`;
  }
  const manualCount = changes.filter(({ row }) => !row.occurrence).length;
  const manualText = ` ${formatPlural(manualCount, 'entry added by hand stays', 'entries added by hand stay')} listed, without a client.`;
  return `Marked ${formatEntryCount(countEntries(changes) - manualCount)} as personal.${manualCount > 0 ? manualText : ''}`;
}

/**
 * Applies `edit` to the current state of `entries`, which may be stale. Skips an entry that has since been removed,
 * locked or given another client. Rejects only if nothing is known to be saved.
 */
export async function applyBulkEdit(
  period: Period,
  entries: TimesheetEntry[],
  edit: BulkEdit,
): Promise<ActionResult> {
  const currentRows = await fetchEditableRows(period);
  const changesByKey = new Map<string, Change>();
  for (const entry of entries) {
    const key = getSourceKey(entry);
    const row = currentRows.get(key);
    if (!row || !isEntry(row) || row.client !== entry.client) continue;
    const entryCount = (changesByKey.get(key)?.entryCount ?? 0) + 1;
    changesByKey.set(key, { row, fields: createEditedFields(row, edit), entryCount });
  }
  const changes = [...changesByKey.values()];
  const savedChanges: Change[] = [];
  let errorText = '';
  try {
    await saveFields(changes, (batch) => savedChanges.push(...batch));
  } catch (error) {
    if (savedChanges.length === 0) throw error;
    const unsavedCount = countEntries(changes) - countEntries(savedChanges);
    errorText = ` Saving failed for ${formatEntryCount(unsavedCount)}: ${(toUserError(error) as Error).message}`;
  }
  const skippedText = formatSkippedCount(entries.length - countEntries(changes));
  const { from, to } = period;
  return {
    message: formatChanges(savedChanges, edit) + skippedText + errorText,
    client: edit.type === 'assign' ? edit.client : undefined,
    // A request whose response was lost may have been saved, so all `changes` are reverted.
    undo: changes.length > 0 ? () => revertChanges({ from, to }, changes) : undefined,
  };
}
