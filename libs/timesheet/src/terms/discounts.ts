import type { LockWithLineItems, TimesheetCharge, TimesheetClient } from '@calbus/protocol';
import type { LockIndex } from '../locks/lock-index.ts';
import { calculatePercentage, formatFixedPoint, getCurrencyDecimals, parseRate } from '../money.ts';
import { getWorkDate } from '../pricing.ts';
import { type BilledItem, isEntry, sumMinorUnits } from '../totals.ts';
import { createCharge } from './charges.ts';

export type PercentLookup = (item: BilledItem) => string | undefined;

/** With `lockIndex`, a correction has the `discountPercent` with which its day was locked. */
export function createPercentLookup(clients: TimesheetClient[], lockIndex?: LockIndex): PercentLookup {
  const hasDiscount = ({ discountPercent }: { discountPercent?: string | undefined }) => discountPercent;
  const usesDiscount = ({ lock }: LockWithLineItems) =>
    hasDiscount(lock) || lock.charges?.some(isPercentDiscount);
  if (!clients.some(hasDiscount) && !lockIndex?.locks.some(usesDiscount)) return () => undefined;
  const percentByClient = new Map<string | null, string | undefined>(
    clients.map(({ name, discountPercent }) => [name, discountPercent]),
  );
  return (item) => {
    if (isEntry(item) && lockIndex?.isOrphanedCorrection(item)) return item.correction?.discountPercent;
    const date = isEntry(item) ? getWorkDate(item) : item.month ? `${item.month}-01` : item.date;
    const lock = lockIndex?.findLock(item.client, date);
    return lock ? lock.discountPercent : percentByClient.get(item.client);
  };
}

export const isPercentDiscount = (item: BilledItem): boolean => !isEntry(item) && item.percent !== undefined;

/** Returns one discount per client, currency and percentage, dated like the last of the `items` that it reduces. */
export function createDiscounts(items: BilledItem[], getPercent: PercentLookup): TimesheetCharge[] {
  const discountedItems = items.filter(
    (item) => item.amount !== null && (isEntry(item) || item.type !== 'expense') && getPercent(item),
  );
  const itemsById = Map.groupBy(
    discountedItems,
    (item) => `discount/${item.client}/${item.currency}/${parseRate(getPercent(item) as string)}`,
  );
  return [...itemsById].flatMap(([id, group]) => {
    const lastItem = group.reduce((a, b) => (b.date > a.date ? b : a));
    const { date, client, currency } = lastItem;
    const percent = getPercent(lastItem) as string;
    const decimalPlaces = getCurrencyDecimals(currency);
    const minorUnits = calculatePercentage(sumMinorUnits(group, decimalPlaces), percent);
    if (minorUnits === 0n) return [];
    return createCharge({
      id,
      type: 'discount',
      date,
      client: client as string,
      project: null,
      title: null,
      quantity: '1',
      price: formatFixedPoint(-minorUnits, decimalPlaces),
      currency,
      chargeId: null,
      percent,
    });
  });
}
