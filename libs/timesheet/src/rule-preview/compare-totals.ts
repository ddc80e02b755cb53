import type { EntryTotal, TotalChange } from '@calbus/protocol';
import { getMonth } from '../local-days.ts';
import { formatFixedPoint, getCurrencyDecimals, parseFixedPoint } from '../money.ts';
import { assignAmounts } from '../pricing.ts';
import { createDiscounts, isPercentDiscount, type PercentLookup } from '../terms/discounts.ts';
import { type BilledItem, compareNames, isEntry, sumItems } from '../totals.ts';
import { toWholeSeconds } from '../work-item.ts';

const getTotalKey = ({ client, currency }: BilledItem): string => JSON.stringify([client, currency]);

const isLocked = (item: BilledItem): boolean => (isEntry(item) ? item.flags.includes('locked') : item.locked);

/** Groups `items` by month, with the amounts and the discount that the timesheet of that month has. */
function groupAndPriceByMonth(items: BilledItem[], getPercent: PercentLookup): Map<string, BilledItem[]> {
  const itemsByMonth = Map.groupBy(
    items.filter((item) => isLocked(item) || !isPercentDiscount(item)),
    ({ date }) => getMonth(date),
  );
  for (const monthItems of itemsByMonth.values()) {
    const openItems = monthItems.filter((item) => !isLocked(item));
    assignAmounts(openItems.filter(isEntry), monthItems.filter(isEntry).filter(isLocked));
    monthItems.push(...createDiscounts(openItems, getPercent));
  }
  return itemsByMonth;
}

function compareItems(beforeItems: BilledItem[], afterItems: BilledItem[], decimals: number) {
  const toTotal = (items: BilledItem[]): EntryTotal => ({
    entryCount: items.filter(isEntry).length,
    ...sumItems(items, decimals),
  });
  const [before, after] = [toTotal(beforeItems), toTotal(afterItems)];
  const subtractMinutes = (field: 'minutes' | 'billedMinutes'): number =>
    (toWholeSeconds(after[field]) - toWholeSeconds(before[field])) / 60;
  const minorUnits = parseFixedPoint(after.amount, decimals) - parseFixedPoint(before.amount, decimals);
  const difference: EntryTotal = {
    entryCount: after.entryCount - before.entryCount,
    minutes: subtractMinutes('minutes'),
    billedMinutes: subtractMinutes('billedMinutes'),
    amount: formatFixedPoint(minorUnits, decimals),
  };
  return { before, after, difference };
}

const hasDifference = ({ difference }: { difference: EntryTotal }): boolean =>
  Object.values(difference).some((value) => Number(value) !== 0);

/** Returns the totals that differ, in the order of `calculateTotals`. Overwrites the entries' `amount`. */
export function compareTotals(
  beforeItems: BilledItem[],
  afterItems: BilledItem[],
  getPercent: PercentLookup,
): TotalChange[] {
  const beforeByKey = Map.groupBy(beforeItems, getTotalKey);
  const afterByKey = Map.groupBy(afterItems, getTotalKey);

  function compareTotal(key: string): TotalChange {
    const [before, after] = [beforeByKey.get(key) ?? [], afterByKey.get(key) ?? []];
    const { client, currency } = (before[0] ?? after[0]) as BilledItem;
    const decimals = getCurrencyDecimals(currency);
    const [beforeByMonth, afterByMonth] = [
      groupAndPriceByMonth(before, getPercent),
      groupAndPriceByMonth(after, getPercent),
    ];
    const months = [...new Set([...beforeByMonth.keys(), ...afterByMonth.keys()])].sort().map((month) => ({
      month,
      ...compareItems(beforeByMonth.get(month) ?? [], afterByMonth.get(month) ?? [], decimals),
    }));
    const remainingIds = new Set(after.map(({ id }) => id));
    return {
      client,
      currency,
      ...compareItems([...beforeByMonth.values()].flat(), [...afterByMonth.values()].flat(), decimals),
      removedEntryCount: before.filter((item) => isEntry(item) && !remainingIds.has(item.id)).length,
      months: months.filter(hasDifference),
    };
  }

  return [...new Set([...beforeByKey.keys(), ...afterByKey.keys()])]
    .map(compareTotal)
    .filter(({ months, removedEntryCount }) => months.length > 0 || removedEntryCount > 0)
    .sort((a, b) => compareNames(a.client, b.client) || compareNames(a.currency, b.currency));
}
