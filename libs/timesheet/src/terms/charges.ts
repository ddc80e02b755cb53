import type { Charge, TimesheetCharge, TimesheetLock } from '@calbus/protocol';
import type { CalculationContext } from '../calculation-context.ts';
import { getLockedEntryId, type LockIndex } from '../locks/lock-index.ts';
import {
  formatFixedPoint,
  getCurrencyDecimals,
  multiplyDecimals,
  negateDecimal,
  parseRate,
} from '../money.ts';

type ChargeFields = Omit<TimesheetCharge, 'amount' | 'locked'>;

/** Returns an open charge whose `amount` is `quantity` × `price`. */
export function createCharge(fields: ChargeFields): TimesheetCharge {
  const decimalPlaces = getCurrencyDecimals(fields.currency);
  const minorUnits = multiplyDecimals(fields.quantity, fields.price, decimalPlaces);
  return { ...fields, amount: formatFixedPoint(minorUnits, decimalPlaces), locked: false };
}

export const negateCharge = (charge: TimesheetCharge): TimesheetCharge =>
  createCharge({ ...charge, quantity: negateDecimal(charge.quantity) });

export const getLockedCharges = (lock: TimesheetLock): TimesheetCharge[] =>
  (lock.charges ?? []).map((charge) => ({
    ...charge,
    id: getLockedEntryId(lock, charge.id),
    client: lock.client,
  }));

/** Returns the user's fixed fees, expenses and discounts that no lock holds. */
export function listOpenCharges(
  charges: Charge[],
  lockIndex: LockIndex,
  { settings, nameNormalizer }: CalculationContext,
): TimesheetCharge[] {
  const lockedIds = new Set(
    lockIndex.locks.flatMap(({ lock }) => lock.charges ?? []).map(({ chargeId }) => chargeId),
  );
  const currencyByClient = new Map(settings.clients.map(({ name, currency }) => [name, currency]));
  return charges
    .filter(({ id }) => !lockedIds.has(id))
    .map((charge) => {
      const { id, type, date, project, price } = charge;
      const client = nameNormalizer.normalizeClient(charge.client) as string;
      return createCharge({
        ...charge,
        // The day is locked only if the charge's client has since become an alias of another.
        date: lockIndex.findOpenDate(client, date),
        client,
        project: nameNormalizer.normalizeProject(client, project),
        price: type === 'discount' && parseRate(price) > 0n ? `-${price}` : price,
        currency: currencyByClient.get(client) ?? null,
        chargeId: id,
      });
    });
}
