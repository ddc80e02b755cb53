import type { TimesheetCharge, TimesheetEntry, TimesheetTotal } from '@calbus/protocol';
import { formatFixedPoint, getCurrencyDecimals, parseFixedPoint } from './money.ts';
import { getChargeableSeconds } from './pricing.ts';
import { toWholeSeconds } from './work-item.ts';

export type BilledItem = TimesheetEntry | TimesheetCharge;

export const isEntry = (item: BilledItem): item is TimesheetEntry => 'flags' in item;

export const sumMinorUnits = (items: BilledItem[], decimalPlaces: number): bigint =>
  items.reduce((sum, { amount }) => (amount ? sum + parseFixedPoint(amount, decimalPlaces) : sum), 0n);

function sumMinutes(items: BilledItem[], getSeconds: (entry: TimesheetEntry) => number): number {
  return items.reduce((seconds, item) => (isEntry(item) ? seconds + getSeconds(item) : seconds), 0) / 60;
}

export function sumItems(items: BilledItem[], decimalPlaces: number) {
  return {
    minutes: sumMinutes(items, ({ minutes }) => toWholeSeconds(minutes)),
    billedMinutes: sumMinutes(items, ({ billedMinutes }) => toWholeSeconds(billedMinutes)),
    amount: formatFixedPoint(sumMinorUnits(items, decimalPlaces), decimalPlaces),
  };
}

/** Sorts alphabetically, with null last. */
export function compareNames(a: string | null, b: string | null): number {
  return a === null || b === null ? Number(a === null) - Number(b === null) : a.localeCompare(b, 'en');
}

function groupAndSortItems(items: BilledItem[], field: 'client' | 'project' | 'currency') {
  return [...Map.groupBy(items, (item) => item[field])].sort(([a], [b]) => compareNames(a, b));
}

const getUnratedSeconds = (entry: TimesheetEntry): number =>
  entry.rate === null ? getChargeableSeconds(entry) : 0;

/**
 * Returns one total per client and currency: the exact sum of its entries and charges, with no further rounding.
 * A client has two totals if its currency changed after a lock.
 */
export function calculateTotals(items: BilledItem[]): TimesheetTotal[] {
  return groupAndSortItems(items, 'client').flatMap(([client, clientItems]) =>
    groupAndSortItems(clientItems, 'currency').map(([currency, currencyItems]) => {
      const decimalPlaces = getCurrencyDecimals(currency);
      return {
        client,
        ...sumItems(currencyItems, decimalPlaces),
        currency,
        unratedMinutes: sumMinutes(currencyItems, getUnratedSeconds),
        projects: groupAndSortItems(currencyItems, 'project').map(([project, projectItems]) => ({
          project,
          ...sumItems(projectItems, decimalPlaces),
        })),
      };
    }),
  );
}
