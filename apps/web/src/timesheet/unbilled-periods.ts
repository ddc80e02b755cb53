import type { Period, Timesheet, TimesheetLock } from '@calbus/protocol';
import { isSameClientName } from '../billing/clients.ts';
import { findOpenPeriods } from './open-periods.ts';

export const findClientLocks = (locks: TimesheetLock[], client: string): TimesheetLock[] =>
  locks.filter((lock) => isSameClientName(lock.client, client));

/** Returns the parts of `timesheet` that are not locked for `client`, and have an entry or a charge of it. */
export function findUnbilledPeriods(timesheet: Timesheet, client: string): Period[] {
  const rows = [...timesheet.entries, ...timesheet.charges].filter((row) => row.client === client);
  return findOpenPeriods(timesheet, findClientLocks(timesheet.locks, client)).filter(({ from, to }) =>
    rows.some(({ date }) => from <= date && date < to),
  );
}
