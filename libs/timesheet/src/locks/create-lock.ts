import type {
  LockedLineItem,
  LockWithLineItems,
  RetainerUsage,
  Timesheet,
  TimesheetClient,
  TimesheetLock,
} from '@calbus/protocol';
import { calculateTotals } from '../totals.ts';

export interface LockableTimesheet {
  timesheet: Timesheet;
  /** The entries that are not locked yet. */
  lines: LockedLineItem[];
  /** The settings of `timesheet.client`, if it is listed. */
  clientSettings: TimesheetClient | undefined;
  /** The months of `timesheet.client` that have rollover, including those outside the period. */
  rolloverMonths: RetainerUsage[];
}

/** Returns the lock of the open entries and charges of `timesheet.client`, or undefined if there are none. */
export function createLock(
  { timesheet, lines, clientSettings, rolloverMonths }: LockableTimesheet,
  { id, note, lockedAt }: Pick<TimesheetLock, 'id' | 'note' | 'lockedAt'>,
): LockWithLineItems | undefined {
  const { client, from, to, timeZone } = timesheet;
  const { currency = null, halfDayMinutes, discountPercent } = clientSettings ?? {};
  const charges = timesheet.charges
    .filter(({ locked }) => !locked)
    .map((charge) => ({ ...charge, locked: true }));
  // A correction keeps the currency of the lock that it corrects, so there can be several totals.
  const totals = calculateTotals([...lines.map(({ entry }) => entry), ...charges]);
  const total = totals.find((candidate) => candidate.currency === currency) ?? totals[0];
  if (!total || client === null) return undefined;
  const otherTotals = totals.filter((candidate) => candidate !== total);
  const optionalFields = {
    ...(otherTotals.length > 0 && { otherTotals }),
    ...(charges.length > 0 && { charges }),
    ...(halfDayMinutes !== undefined && { halfDayMinutes }),
    ...(discountPercent !== undefined && { discountPercent }),
    ...(rolloverMonths.length > 0 && {
      carriedMinutes: Object.fromEntries(
        rolloverMonths.map(({ month, carriedMinutes }) => [month, carriedMinutes]),
      ),
    }),
  };
  return { lock: { id, client, from, to, timeZone, note, total, ...optionalFields, lockedAt }, lines };
}
