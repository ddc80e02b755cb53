import type { TimesheetEntry } from '@calbus/protocol';
import { formatCount, formatHours, formatMoney } from '../format/numbers.ts';

export const formatDayCount = (dayCount: number): string =>
  `${formatCount(dayCount)} ${Math.abs(dayCount) === 1 ? 'day' : 'days'}`;

export function formatRate({ rate, currency, billedDays }: TimesheetEntry): string {
  if (rate === null) return 'None';
  return `${formatMoney(rate, currency)} ${billedDays === undefined ? 'an hour' : 'a day'}`;
}

export const formatBilledTime = ({ billedDays, billedMinutes }: TimesheetEntry): string =>
  billedDays === undefined ? `${formatHours(billedMinutes)} h` : formatDayCount(billedDays);

/** Explains an amount that is not hours × hourly rate. Returns undefined for any other entry. */
export function formatTermsNote(entry: TimesheetEntry): string | undefined {
  const { billedDays, billedMinutes, includedMinutes } = entry;
  if (billedDays === 0 && billedMinutes > 0) return 'Covered by the day’s other entries';
  if (billedDays) return formatRate(entry);
  if (!includedMinutes) return undefined;
  return includedMinutes === billedMinutes
    ? 'Included in the retainer'
    : `${formatHours(includedMinutes)} h included in the retainer`;
}
