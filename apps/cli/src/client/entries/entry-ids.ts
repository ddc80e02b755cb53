import { hash } from 'node:crypto';
import type { LeftOut, Timesheet, TimesheetEntry } from '@calbus/protocol';
import { toShortId } from '../find-calendar.ts';
import { formatPeriod } from '../periods.ts';

/** A counted entry, or an occurrence that is left out. */
export type EntryRow = TimesheetEntry | LeftOut;

export const isLeftOut = (row: EntryRow): row is LeftOut => 'reason' in row;

export const isLocked = (row: EntryRow): boolean => !isLeftOut(row) && row.flags.includes('locked');

/**
 * Returns the short ID of the occurrence or manual entry behind `row`, or null for a correction. An adjustment
 * applies to a whole occurrence, so all of its days share one ID, which it keeps while it is left out.
 */
export function getShortEntryId(row: EntryRow): string | null {
  if (!isLeftOut(row) && row.correction) return null;
  if (!isLeftOut(row) && row.manualEntryId) return toShortId(row.manualEntryId);
  if (!row.occurrence) return null;
  const { id, uid, start, summary } = row.occurrence;
  return toShortId(hash('sha256', id ?? `${start}/${uid ?? summary}`));
}

/** Omits duplicates, because the counted copy of the occurrence has their adjustment. */
export const getLeftOutRows = ({ leftOut }: Timesheet): LeftOut[] =>
  leftOut.filter(({ reason }) => reason !== 'duplicate');

export interface EntryTarget {
  shortId: string;
  /** The current state, which differs from that of a locked entry if it was edited after locking. */
  row: EntryRow;
  isLocked: boolean;
}

/** Returns one target for each distinct ID. An ID is a short ID, or the `id` of an entry. */
export function findEntryTargets(timesheet: Timesheet, ids: string[]): EntryTarget[] {
  const { entries, differences } = timesheet;
  const lockedEntries = entries.filter(isLocked);
  const editedEntries = differences.flatMap(({ after }) => after ?? []);
  // A later row replaces an earlier one with its ID, so a locked snapshot is used only if nothing is newer.
  const rows = [
    ...lockedEntries,
    ...getLeftOutRows(timesheet),
    ...editedEntries,
    ...entries.filter((entry) => !isLocked(entry)),
  ];
  const rowsByShortId = new Map(rows.map((row) => [getShortEntryId(row), row]));
  const shortIdsByEntryId = new Map(entries.map((entry) => [entry.id, getShortEntryId(entry)]));
  const lockedShortIds = new Set([...lockedEntries, ...editedEntries].map(getShortEntryId));
  return [...new Set(ids.map((id) => shortIdsByEntryId.get(id) ?? id))].map((shortId) => {
    const row = rowsByShortId.get(shortId);
    if (row) return { shortId, row, isLocked: lockedShortIds.has(shortId) };
    throw new Error(
      `"${shortId}" does not identify an entry from ${formatPeriod(timesheet)}. Pass the period that listed it.`,
    );
  });
}
