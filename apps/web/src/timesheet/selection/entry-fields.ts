import type { Adjustment, LeftOut, Period, TimesheetEntry } from '@calbus/protocol';
import { api } from '../../api/client.ts';
import {
  getEnteredMinutes,
  getSourceKey,
  isBillableWithClient,
  isEditable,
  listEntries,
} from '../entries.ts';

/** The limit of `adjustOccurrences`. */
const MAX_ITEMS_PER_REQUEST = 1000;

export type EditableRow = TimesheetEntry | LeftOut;

export interface FieldWrite {
  row: EditableRow;
  fields: Adjustment;
}

/** Fetches the current rows of `period` for all clients, one for each source key. */
export async function fetchEditableRows({ from, to }: Period): Promise<Map<string, EditableRow>> {
  const timesheet = await api.getTimesheet({ from, to });
  const rows = [...timesheet.leftOut, ...listEntries(timesheet).filter(isEditable)];
  return new Map(rows.map((row) => [getSourceKey(row), row]));
}

export const isEntry = (row: EditableRow): row is TimesheetEntry => 'flags' in row;

/** Returns the adjustment of an occurrence, or the assignment of a manual entry in the same form. */
export function getFields(row: EditableRow): Adjustment {
  if (row.occurrence || !isEntry(row)) return row.adjustment ?? {};
  return { client: row.client, project: row.project, billable: isBillableWithClient(row) };
}

/** Saves `writes` in several requests. Calls `onSaved` with the writes of each request that succeeds. */
export async function saveFields<Write extends FieldWrite>(
  writes: Write[],
  onSaved?: (savedWrites: Write[]) => void,
): Promise<void> {
  const occurrenceWrites = writes.filter(({ row }) => row.occurrence);
  for (let index = 0; index < occurrenceWrites.length; index += MAX_ITEMS_PER_REQUEST) {
    const batch = occurrenceWrites.slice(index, index + MAX_ITEMS_PER_REQUEST);
    const items = batch.flatMap(({ row: { occurrence }, fields }) =>
      occurrence ? { occurrence, adjustment: fields } : [],
    );
    await api.adjustOccurrences({ items });
    onSaved?.(batch);
  }
  for (const write of writes) {
    const { row, fields } = write;
    if (!isEntry(row) || row.manualEntryId === null) continue;
    await api.replaceManualEntry({
      entryId: row.manualEntryId,
      date: row.date,
      minutes: getEnteredMinutes(row),
      title: row.title || null,
      client: fields.client,
      project: fields.project,
      billable: fields.billable,
    });
    onSaved?.([write]);
  }
}
