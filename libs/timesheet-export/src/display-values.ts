import { getIanaZone, MINUTE_MS } from '@calbus/ical';
import type { Period, Timesheet, TimesheetCharge, TimesheetEntry } from '@calbus/protocol';
import { addDays } from '@calbus/timesheet';
import { formatHoursAndMinutes } from './duration.ts';

const longDateFormat = new Intl.DateTimeFormat('en-GB', { dateStyle: 'long', timeZone: 'UTC' });

export const formatLongDate = (date: string): string => longDateFormat.format(new Date(date));

export const getLastDate = ({ to }: Period): string => addDays(to, -1);

/**
 * Returns a function that converts an entry's `start` or `end` to minutes after local midnight, up to
 * 24:00.
 */
export function createLocalTimeGetter(
  timesheet: Pick<Timesheet, 'timeZone' | 'locks'>,
): (entry: TimesheetEntry, field: 'start' | 'end') => number | null {
  return (entry, field) => {
    const instant = entry[field];
    if (instant === null) return null;
    // A locked entry's `date` is in the lock's time zone.
    const { timeZone } = timesheet.locks.find(({ id }) => entry.id.startsWith(id)) ?? timesheet;
    return (getIanaZone(timeZone).toWallTime(Date.parse(instant)) - Date.parse(entry.date)) / MINUTE_MS;
  };
}

export const formatTimeOfDay = (minutes: number): string => formatHoursAndMinutes(minutes).padStart(5, '0');

/** Returns "Correction for 5 October 2026", or null if the entry is not a correction. */
export const getCorrectionLabel = ({ correction }: TimesheetEntry): string | null =>
  correction ? `Correction for ${formatLongDate(correction.date)}` : null;

/** Returns the reason why an `already_billed` entry bills less than its duration, or null for other entries. */
export function getAlreadyBilledNote({ flags, minutes }: TimesheetEntry): string | null {
  if (!flags.includes('already_billed')) return null;
  return `${minutes > 0 ? 'partly' : 'already'} billed in another period`;
}

export const CHARGE_TYPE_LABELS: Record<TimesheetCharge['type'], string> = {
  retainer: 'Retainer',
  fixed_fee: 'Fixed fee',
  expense: 'Expense',
  discount: 'Discount',
};

const monthFormat = new Intl.DateTimeFormat('en-GB', { month: 'long', year: 'numeric', timeZone: 'UTC' });

export const formatMonth = (month: string): string => monthFormat.format(new Date(`${month}-01`));

/** Returns the charge's own title, or one such as "Retainer for March 2026" or "Discount of 10%". */
export function getChargeTitle({ type, title, month, percent }: TimesheetCharge): string {
  return title ?? `${CHARGE_TYPE_LABELS[type]} ${month ? `for ${formatMonth(month)}` : `of ${percent}%`}`;
}

/** False for an entry that bills nothing, because it has no duration or its time went to other entries. */
export const hasTime = ({ minutes, billedMinutes, billedDays, includedMinutes }: TimesheetEntry): boolean =>
  Boolean(minutes || billedMinutes || billedDays || includedMinutes);

/** A document lists an `already_billed` entry even with no minutes, to explain why it is not billed. */
export const isDocumentEntry = (entry: TimesheetEntry): boolean =>
  hasTime(entry) || entry.flags.includes('already_billed');

/** The notice is constant, because a review item can name a title, a calendar or another client. */
export function getReviewNotice({ review }: Timesheet): string | null {
  if (!review.some(({ blocking }) => blocking)) return null;
  return 'Provisional: this timesheet had open review items when it was exported.';
}
