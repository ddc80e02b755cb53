import {
  type AdjustedOccurrence,
  type Charge,
  createInvalidRequestError,
  type LockWithLineItems,
  type ManualEntry,
  type Period,
  type ReviewDecision,
  type TimesheetSettings,
} from '@calbus/protocol';
import type { TimesheetCalendar } from './calendars.ts';
import { addDays } from './local-days.ts';

export interface TimesheetRequest extends Period {
  settings: TimesheetSettings;
  /** If set, the result contains no data of any other client. */
  client?: string | undefined;
  /** Sorted oldest first. */
  calendars?: TimesheetCalendar[];
  /** Sorted newest first. */
  adjustments?: AdjustedOccurrence[];
  /** At least those in the period, in the locked periods and in `findContractPeriods`. */
  manualEntries?: ManualEntry[];
  /** At least those before `to`, in the order in which they are listed. */
  charges?: Charge[];
  /** All of the user's locks, oldest first, because time can move between any two periods. */
  locks?: LockWithLineItems[];
  /** At least those that overlap the period, newest first: the locks that credit notes removed. */
  creditedLocks?: LockWithLineItems[];
  /** By review item ID. */
  decisions?: ReadonlyMap<string, ReviewDecision>;
  /** Scopes review item IDs. */
  userId?: string;
  now?: Date;
}

export const MAX_PERIOD_DAYS = 3660;

export function validatePeriod({ from, to }: Period): void {
  if (to <= from) throw createInvalidRequestError('`to` must be after `from`. `to` is exclusive.');
  if (to > addDays(from, MAX_PERIOD_DAYS))
    throw createInvalidRequestError(
      `The period from \`from\` to \`to\` may span up to ${MAX_PERIOD_DAYS} days.`,
    );
}
