import { foldCase, type TimesheetClient, type TimesheetEntry } from '@calbus/protocol';
import { containsDate } from './local-days.ts';
import {
  calculateMinorUnits,
  formatFixedPoint,
  getCurrencyDecimals,
  multiplyRate,
  parseRate,
} from './money.ts';
import { compareText, toWholeSeconds, type WorkItem } from './work-item.ts';

export interface Price extends Pick<TimesheetEntry, 'rate' | 'currency'> {
  isDaily: boolean;
}

export type PriceLookup = (
  work: Pick<WorkItem, 'client' | 'project'>,
  date: string,
) => Price & { isProjectRate: boolean };

export const hasRetainerOn = ({ retainer }: Partial<TimesheetClient>, date: string): boolean =>
  retainer !== undefined && containsDate({ from: retainer.from, to: retainer.to ?? '9999' }, date);

export function createPriceLookup(clients: TimesheetClient[]): PriceLookup {
  const termsByClient = new Map(
    clients.map((client) => {
      const ratesNewestFirst = client.rates.toSorted((a, b) => compareText(b.from ?? '', a.from ?? ''));
      const ratesByProject = Map.groupBy(ratesNewestFirst, ({ project }) => project && foldCase(project));
      return [
        client.name as string | null,
        { client, ratesByProject, hasProjectRates: client.rates.some(({ project }) => project) },
      ];
    }),
  );
  return ({ client, project }, date) => {
    const terms = termsByClient.get(client);
    const findRate = (projectKey?: string) =>
      terms?.ratesByProject.get(projectKey)?.find(({ from = '' }) => from <= date);
    const projectRate = project !== null && terms?.hasProjectRates ? findRate(foldCase(project)) : undefined;
    const { hourly = null, daily } = projectRate ?? findRate() ?? {};
    const isProjectRate = projectRate !== undefined;
    // A retainer replaces the general day rate, which would bill its included time a second time.
    const isDaily = daily !== undefined && (isProjectRate || !hasRetainerOn(terms?.client ?? {}, date));
    return {
      rate: isDaily ? daily : hourly,
      currency: terms?.client.currency ?? null,
      isDaily,
      isProjectRate,
    };
  };
}

export const getEntryPrice = ({ rate, currency, billedDays }: TimesheetEntry): Price => ({
  rate,
  currency,
  isDaily: billedDays !== undefined,
});

/** Equal for "100" and "100.00". */
export const getPriceKey = ({ rate, currency, isDaily }: Price): string =>
  `${rate && parseRate(rate)} ${currency} ${isDaily}`;

/** Returns the day of the entry's work, which for a correction is not the day on which it is billed. */
export const getWorkDate = ({ correction, date }: TimesheetEntry): string => correction?.date ?? date;

/** Time that a retainer included needed no rate when it was locked, so without one it has the current rate. */
export function getLockedPrice(entry: TimesheetEntry, getPrice: PriceLookup): Price {
  const isIncludedWithoutRate = entry.rate === null && entry.includedMinutes === entry.billedMinutes;
  const currentPrice = isIncludedWithoutRate && getPrice(entry, getWorkDate(entry));
  return currentPrice && !currentPrice.isDaily ? currentPrice : getEntryPrice(entry);
}

/** Returns the billed seconds that no retainer includes. */
export const getChargeableSeconds = ({ billedMinutes, includedMinutes = 0 }: TimesheetEntry): number =>
  toWholeSeconds(billedMinutes) - toWholeSeconds(includedMinutes);

/**
 * Sets each entry's `amount` to the increase in the rounded running total of its client, project, rate and unit, so
 * that a total is rounded once. The running totals start from `lockedEntries`, which are not changed.
 */
export function assignAmounts(entries: TimesheetEntry[], lockedEntries: TimesheetEntry[] = []): void {
  /** `quantity` is in seconds, or in half days at a day rate. */
  const totals = new Map<string, { quantity: number; minorUnits: bigint; decimalPlaces: number }>();

  function addToTotal(entry: TimesheetEntry): string | null {
    const { client, project, rate, currency, billedDays } = entry;
    if (rate === null) {
      const isIncluded = entry.includedMinutes === entry.billedMinutes;
      return isIncluded ? formatFixedPoint(0n, getCurrencyDecimals(currency)) : null;
    }
    const parsedRate = parseRate(rate);
    const isDaily = billedDays !== undefined;
    const total = totals.getOrInsertComputed(
      `${client}\n${project}\n${parsedRate}\n${currency}\n${isDaily}`,
      () => ({ quantity: 0, minorUnits: 0n, decimalPlaces: getCurrencyDecimals(currency) }),
    );
    const previousMinorUnits = total.minorUnits;
    total.quantity += isDaily ? billedDays * 2 : getChargeableSeconds(entry);
    total.minorUnits = isDaily
      ? multiplyRate(parsedRate, BigInt(total.quantity), 2n, total.decimalPlaces)
      : calculateMinorUnits(total.quantity, parsedRate, total.decimalPlaces);
    return formatFixedPoint(total.minorUnits - previousMinorUnits, total.decimalPlaces);
  }

  for (const entry of lockedEntries) addToTotal(entry);
  for (const entry of entries) entry.amount = addToTotal(entry);
}
