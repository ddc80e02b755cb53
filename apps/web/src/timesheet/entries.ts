import type { LeftOut, Timesheet, TimesheetEntry } from '@calbus/protocol';

/** Returns the entries of `timesheet` and those that were added to locked days, in chronological order. */
export function listEntries({ entries, differences }: Timesheet): TimesheetEntry[] {
  const entriesAddedAfterLock = differences.flatMap(({ before, after }) => (before ? [] : (after ?? [])));
  // The sort is stable, so the order within a day is preserved.
  return [...entries, ...entriesAddedAfterLock].sort((a, b) => Date.parse(a.date) - Date.parse(b.date));
}

export const isEditable = ({ flags, correction }: TimesheetEntry): boolean =>
  !flags.includes('locked') && !correction;

/** Identifies the occurrence or manual entry behind `row`. Equal for all days of an occurrence, and after it moves. */
export function getSourceKey(row: TimesheetEntry | LeftOut): string {
  if (!row.occurrence) return (row as TimesheetEntry).manualEntryId as string;
  const { id, calendarId, uid, start, summary } = row.occurrence;
  return JSON.stringify(id ? [calendarId, id] : [calendarId, uid, start, summary]);
}

/** An unassigned entry always has `billable` false. Returns the value that applies once `entry` has a client. */
export const isBillableWithClient = ({ client, billable, adjustment }: TimesheetEntry): boolean =>
  client === null ? (adjustment?.billable ?? true) : billable;

/** Returns the duration of a manual entry. `minutes` excludes the time that a lock has already billed. */
export const getEnteredMinutes = ({ minutes, overlapMinutes }: TimesheetEntry): number =>
  Math.round(minutes + overlapMinutes);
