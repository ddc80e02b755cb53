import type { Timesheet, TimesheetEntry, TimesheetTotal } from '@calbus/protocol';
import { sumAmounts } from '../format/amounts.ts';
import { formatHours, formatMoney } from '../format/numbers.ts';
import { formatDayCount } from './entry-terms.ts';

export const UNASSIGNED_LABEL = 'Unassigned';

export const getClientNames = ({ totals }: Timesheet): string[] => [
  ...new Set(totals.flatMap(({ client }) => client ?? [])),
];

/** Formats the billed days of `entries` at a day rate, and the billed hours of the others. Returns "" without entries. */
export function formatBilledQuantity(entries: TimesheetEntry[]): string {
  const dayRateEntries = entries.filter(({ billedDays }) => billedDays !== undefined);
  const hourlyEntries = entries.filter(({ billedDays }) => billedDays === undefined);
  const minutes = sumValues(hourlyEntries.map(({ billedMinutes }) => billedMinutes));
  const dayCount = sumValues(dayRateEntries.map(({ billedDays = 0 }) => billedDays));
  const hasHours = dayRateEntries.length > 0 ? minutes !== 0 : hourlyEntries.length > 0;
  return [dayRateEntries.length > 0 && formatDayCount(dayCount), hasHours && `${formatHours(minutes)} h`]
    .filter(Boolean)
    .join(' and ');
}

/** Returns the billed time of `client`, and its amount in each currency. */
export function formatClientTotal(timesheet: Timesheet, client: string): string {
  const clientTotals = timesheet.totals.filter((total) => total.client === client);
  return [
    formatBilledQuantity(timesheet.entries.filter((entry) => entry.client === client)),
    ...sumAmountsByCurrency(clientTotals).map(({ amount, currency }) => formatMoney(amount, currency)),
  ]
    .filter(Boolean)
    .join(' · ');
}

/** Returns the minutes worked, grouped by `getGroupKey` and then by date. */
export function sumMinutesByDay<Key>(
  entries: TimesheetEntry[],
  getGroupKey: (entry: TimesheetEntry) => Key,
): Map<Key, Map<string, number>> {
  const minutesByGroup = new Map<Key, Map<string, number>>();
  for (const entry of entries) {
    const minutesByDate = minutesByGroup.get(getGroupKey(entry)) ?? new Map<string, number>();
    minutesByGroup.set(
      getGroupKey(entry),
      minutesByDate.set(entry.date, (minutesByDate.get(entry.date) ?? 0) + entry.minutes),
    );
  }
  return minutesByGroup;
}

/** Converts `minutes` to hours with two fraction digits. */
export const toChartHours = (minutes: number): number => Math.round(minutes / 0.6) / 100;

export const sumValues = (values: Iterable<number>): number =>
  [...values].reduce((total, value) => total + value, 0);

/** Returns the exact sum for each currency. */
export function sumAmountsByCurrency(
  totals: TimesheetTotal[],
): { currency: string | null; amount: string }[] {
  const nonZeroTotals = totals.filter(({ amount }) => Number(amount) !== 0);
  // If a correction cancels the only amount, the sum is zero and not unknown.
  const ratedTotals =
    nonZeroTotals.length > 0
      ? nonZeroTotals
      : totals.filter(({ currency, unratedMinutes }) => currency !== null && unratedMinutes === 0);
  return [...new Set(ratedTotals.map(({ currency }) => currency))].map((currency) => {
    const amounts = ratedTotals.filter((total) => total.currency === currency).map(({ amount }) => amount);
    return { currency, amount: sumAmounts(amounts) };
  });
}
