import type {
  LockDifference,
  TimesheetCharge,
  TimesheetClient,
  TimesheetEntry,
  TimesheetTotal,
} from '@calbus/protocol';
import { containsDate } from '../local-days.ts';
import { assignAmounts } from '../pricing.ts';
import { negateCharge } from '../terms/charges.ts';
import { createDiscounts, createPercentLookup, isPercentDiscount } from '../terms/discounts.ts';
import { mergeFees } from '../terms/retainer-fees.ts';
import { calculateTotals } from '../totals.ts';
import type { LockIndex } from './lock-index.ts';

/** What the locked days of a period hold. */
export interface LockedDays {
  entries: TimesheetEntry[];
  charges: TimesheetCharge[];
  /** The retainer fees that the current settings give for these days. */
  currentFees: TimesheetCharge[];
}

function negateEntry(entry: TimesheetEntry): TimesheetEntry {
  const { minutes, billedMinutes, billedDays, includedMinutes } = entry;
  return {
    ...entry,
    minutes: -minutes,
    billedMinutes: -billedMinutes,
    billedDays: billedDays && -billedDays,
    includedMinutes: includedMinutes && -includedMinutes,
  };
}

const isCarriedFee = ({ month, date }: TimesheetCharge): boolean =>
  month !== undefined && date !== `${month}-01`;

/** False if the day of `fee` is open, or was locked without it because an older lock had already billed it. */
export function isComparableFee({ client, date, month }: TimesheetCharge, lockIndex: LockIndex): boolean {
  const locks = lockIndex.listLocks(client).map(({ lock }) => lock);
  const dayIndex = locks.findIndex((lock) => containsDate(lock, date));
  const feeIndex = locks.findLastIndex(({ charges }) => charges?.some((charge) => charge.month === month));
  return dayIndex !== -1 && (feeIndex === -1 || feeIndex >= dayIndex);
}

/** Returns the current totals minus the locked ones. Each amount is the exact change of a rounded total. */
export function calculateDifferenceTotals(
  differences: LockDifference[],
  { entries, charges, currentFees }: LockedDays,
  clients: TimesheetClient[],
  lockIndex: LockIndex,
): TimesheetTotal[] {
  const changedEntries = differences.flatMap(({ before, after }) => [
    ...(before ? [negateEntry(before)] : []),
    ...(after ? [{ ...after }] : []),
  ]);
  assignAmounts(changedEntries, entries);

  const ownCharges = charges.filter((charge) => !isCarriedFee(charge) && !isPercentDiscount(charge));
  const fees = [...ownCharges.filter(({ type }) => type === 'retainer').map(negateCharge), ...currentFees];
  const changedFees = [...Map.groupBy(fees, ({ client, month }) => `${month}${client}`).values()].flatMap(
    mergeFees,
  );

  const lockedItems = [...entries.filter(({ correction }) => !correction), ...ownCharges];
  const changedItems = [...changedEntries, ...changedFees];
  const discounts = [
    ...createDiscounts(lockedItems, createPercentLookup(clients, lockIndex)).map(negateCharge),
    ...createDiscounts([...lockedItems, ...changedItems], createPercentLookup(clients)),
  ];
  const changedDiscounts = [...Map.groupBy(discounts, ({ id, price }) => `${id} ${price}`).values()]
    .filter((equalDiscounts) => equalDiscounts.length === 1)
    .flat();
  return calculateTotals([...changedItems, ...changedDiscounts]);
}
