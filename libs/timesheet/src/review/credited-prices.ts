import {
  DEFAULT_HALF_DAY_MINUTES,
  type LockWithLineItems,
  type TimesheetCharge,
  type TimesheetClient,
} from '@calbus/protocol';
import type { CalculationContext } from '../calculation-context.ts';
import { containsDate } from '../local-days.ts';
import { LockIndex } from '../locks/lock-index.ts';
import { parseRate } from '../money.ts';
import { negateCharge } from '../terms/charges.ts';
import { describeFees, mergeFees } from '../terms/retainer-fees.ts';
import { type BilledItem, isEntry } from '../totals.ts';

function* listFeeChanges(creditedCharges: TimesheetCharge[], charges: TimesheetCharge[]): Generator<string> {
  for (const month of new Set([...creditedCharges, ...charges].flatMap((charge) => charge.month ?? []))) {
    const isOfMonth = (charge: TimesheetCharge): boolean => charge.month === month;
    const [creditedFees, fees] = [creditedCharges.filter(isOfMonth), charges.filter(isOfMonth)];
    if (mergeFees([...creditedFees.map(negateCharge), ...fees]).length > 0)
      yield `${describeFees(creditedFees)}, now ${describeFees(fees)}`;
  }
}

function* listTermChanges(
  { lock }: LockWithLineItems,
  terms: Partial<TimesheetClient>,
  items: BilledItem[],
): Generator<string> {
  const [creditedPercent, percent] = [lock.discountPercent ?? '0', terms.discountPercent ?? '0'];
  if (items.length > 0 && parseRate(creditedPercent) !== parseRate(percent))
    yield `a discount of ${creditedPercent}%, now ${percent}%`;
  const [creditedMinutes, minutes] = [lock, terms].map(
    ({ halfDayMinutes }) => halfDayMinutes ?? DEFAULT_HALF_DAY_MINUTES,
  );
  if (creditedMinutes !== minutes && items.some((item) => isEntry(item) && item.billedDays))
    yield `half a day of ${creditedMinutes} minutes, now ${minutes}`;
}

/**
 * Asks if the open days of a credited invoice have other terms than it had. Unlike rates, these terms have no start
 * date, so they may have been changed only for later periods. `openItems` are those of the period.
 */
export function reviewCreditedPrices(
  creditedLocks: LockWithLineItems[],
  openItems: BilledItem[],
  lockIndex: LockIndex,
  { reviewList, nameNormalizer, settings, period }: CalculationContext,
): void {
  const creditedIndex = new LockIndex(creditedLocks, nameNormalizer);
  for (const credited of creditedIndex.locks) {
    const { id, client, from, to, charges = [] } = credited.lock;
    // A day that was credited several times is compared with its latest invoice.
    const isCompared = ({ date }: BilledItem): boolean =>
      containsDate(period, date) &&
      creditedIndex.findLock(client, date)?.id === id &&
      !lockIndex.findLock(client, date);
    const items = openItems.filter((item) => item.client === client && isCompared(item));
    const changes = new Set([
      ...listFeeChanges(
        charges.filter(isCompared),
        items.flatMap((item) => (isEntry(item) ? [] : item)),
      ),
      ...listTermChanges(credited, settings.clients.find(({ name }) => name === client) ?? {}, items),
    ]);
    for (const change of changes) {
      reviewList.addQuestion({
        id: reviewList.createId('price', [id, change]),
        code: 'price_changed',
        client,
        isCounted: true,
        detail: `The credited invoice of ${client} from ${from} until ${to} had ${change}.`,
      });
    }
  }
}
