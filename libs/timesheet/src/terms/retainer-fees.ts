import type { Retainer, TimesheetCharge } from '@calbus/protocol';
import type { CalculationContext } from '../calculation-context.ts';
import { containsDate, listMonths } from '../local-days.ts';
import type { LockIndex } from '../locks/lock-index.ts';
import { parseRate } from '../money.ts';
import { hasRetainerOn } from '../pricing.ts';
import { createCharge, negateCharge } from './charges.ts';
import { type Contract, MAX_ROLLOVER_MONTHS } from './contracts.ts';

/** The fee that sets each month's included time and rollover. A month without a retainer has none. */
export type FeesByMonth = Map<string, TimesheetCharge | undefined>;

export interface ResolvedFees {
  /** The fees that are due and not locked. */
  openFees: TimesheetCharge[];
  feesByMonth: FeesByMonth;
  /** As `feesByMonth` would be if no question about a fee was counted. */
  uncorrectedFeesByMonth: FeesByMonth;
}

function createFee({ client, terms }: Contract, month: string): TimesheetCharge {
  const { monthly, includedMinutes, rollover } = terms.retainer as Retainer;
  return createCharge({
    id: `retainer/${client}/${month}`,
    type: 'retainer',
    date: `${month}-01`,
    client,
    project: null,
    title: null,
    quantity: '1',
    price: monthly,
    currency: terms.currency ?? null,
    chargeId: null,
    month,
    includedMinutes,
    ...(rollover && { rollover }),
  });
}

/** Returns the fees that the current settings give, whatever is locked. */
export function getCurrentFees(contract: Contract): FeesByMonth {
  const months = contract.retainerMonths.filter((month) => hasRetainerOn(contract.terms, `${month}-01`));
  return new Map(months.map((month) => [month, createFee(contract, month)]));
}

/** Returns the fees before `date` of the months outside `retainerMonths`, which no lock touches. */
export function listEarlierFees(contract: Contract, date: string): TimesheetCharge[] {
  const { from = date, to = date } = contract.terms.retainer ?? {};
  return listMonths({ from, to: to < date ? to : date })
    .slice(-MAX_ROLLOVER_MONTHS)
    .filter(
      (month) => hasRetainerOn(contract.terms, `${month}-01`) && !contract.retainerMonths.includes(month),
    )
    .map((month) => ({ ...createFee(contract, month), id: `retainer/${contract.client}/${month}/0` }));
}

const getFeeKey = ({ price, currency, includedMinutes, rollover = false }: TimesheetCharge): string =>
  `${parseRate(price)} ${currency} ${includedMinutes} ${rollover}`;

/** Merges the `fees` of one month that have equal terms, and omits those that cancel out. */
export function mergeFees(fees: TimesheetCharge[]): TimesheetCharge[] {
  return [...Map.groupBy(fees, getFeeKey).values()].flatMap((group) => {
    const quantity = group.reduce((sum, fee) => sum + Number(fee.quantity), 0);
    return quantity === 0 ? [] : createCharge({ ...(group[0] as TimesheetCharge), quantity: `${quantity}` });
  });
}

export function describeFees(fees: TimesheetCharge[]): string {
  const descriptions = fees.map(({ amount, currency, includedMinutes, rollover }) =>
    [amount, currency, `for ${includedMinutes} minutes`, rollover && 'with rollover']
      .filter(Boolean)
      .join(' '),
  );
  return descriptions.join(' and ') || 'no retainer';
}

/**
 * Once its first day or its fee is locked, a month keeps its locked retainer, unless the user counts the question about
 * the difference.
 */
export function resolveRetainerFees(
  contract: Contract,
  lockIndex: LockIndex,
  { reviewList, nameNormalizer, period }: CalculationContext,
): ResolvedFees {
  const { client, retainerMonths, lockedFeesByMonth } = contract;
  const feesByMonth = getCurrentFees(contract);
  const uncorrectedFeesByMonth = new Map(feesByMonth);
  const openFees: TimesheetCharge[] = [];
  for (const month of retainerMonths) {
    const currentFee = feesByMonth.get(month);
    const dueFees = currentFee ? [currentFee] : [];
    const lockedFees = lockedFeesByMonth.get(month) ?? [];
    const billedFees = mergeFees(lockedFees);
    const unbilledFees = mergeFees([...billedFees.map(negateCharge), ...dueFees]);
    if (unbilledFees.length === 0) continue;

    const firstDate = `${month}-01`;
    const [billedFee] = billedFees;
    const isBilledOnce = billedFees.length === 1 && billedFee?.quantity === '1';
    const lockedDate = isBilledOnce && !lockIndex.findLock(client, firstDate) ? billedFee.date : firstDate;
    const date = lockIndex.findOpenDate(client, lockedDate);
    const lock = lockIndex.findLock(client, lockedDate);
    if (lock) {
      const facts = [
        nameNormalizer.getClientKey(client),
        month,
        unbilledFees.map(getFeeKey),
        lockedFees.length,
        lock.id,
      ];
      const id = reviewList.createId('retainer', facts);
      const isCounted = reviewList.isCounted(id, false);
      const isPendingDue = !isBilledOnce && !reviewList.decisions.has(id) && firstDate < period.to;
      const isListed =
        isPendingDue ||
        containsDate(period, firstDate) ||
        containsDate(period, lockedDate) ||
        (isCounted && containsDate(period, date));
      reviewList.addQuestion({
        id,
        code: isBilledOnce ? 'retainer_changed' : 'retainer_due',
        client,
        isCounted,
        dates: isListed ? [firstDate] : [],
        lockId: lock.id,
        detail: `For ${month}, ${client} was billed ${describeFees(billedFees)}, and the settings now give ${describeFees(dueFees)}. Count it to correct the fee and the month's included time on ${date}.`,
      });
      const lockedFee = billedFees.findLast(({ quantity }) => Number(quantity) > 0);
      uncorrectedFeesByMonth.set(month, lockedFee);
      if (!isCounted) {
        feesByMonth.set(month, lockedFee);
        continue;
      }
    }
    for (const [index, fee] of unbilledFees.entries())
      openFees.push({ ...fee, id: `retainer/${client}/${month}/${index}`, client, date });
  }
  return { openFees, feesByMonth, uncorrectedFeesByMonth };
}
