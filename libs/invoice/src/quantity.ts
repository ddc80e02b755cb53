import { getCurrencyDecimals } from '@calbus/timesheet';
import {
  type Fraction,
  formatFraction,
  multiplyFractions,
  normalizeDecimal,
  parseAmount,
  parseFraction,
  roundFraction,
} from './decimal.ts';

/** A low price would otherwise allow 1.5 hours to be printed as 2. */
const MIN_QUANTITY_DECIMALS = 2;
/** A price of 0 allows any quantity, so this many decimals identify the second. */
const UNPRICED_QUANTITY_DECIMALS = 4;
/** Sufficient for a price of 12 integer digits in a currency of 4 decimals. */
const MAX_QUANTITY_DECIMALS = 18;

/** Returns `quantity` × `price`, rounded to the minor unit of `currency`. */
export function calculateLineAmount(quantity: Fraction, price: string, currency: string | null): bigint {
  return roundFraction(multiplyFractions(quantity, parseFraction(price)), getCurrencyDecimals(currency));
}

/**
 * Returns `exactQuantity` with the fewest decimals for which quantity × `price` rounds to `amount`. If `amount`
 * includes a rounding difference, so that no such decimals exist, it approximates `amount` ÷ `price` instead.
 */
export function formatQuantity(
  exactQuantity: Fraction,
  price: string,
  amount: string,
  currency: string | null,
): string {
  const { numerator, denominator } = parseFraction(price);
  if (numerator === 0n) return normalizeDecimal(formatFraction(exactQuantity, UNPRICED_QUANTITY_DECIMALS));
  const minorUnits = parseAmount(amount, currency);
  const impliedQuantity = multiplyFractions(parseFraction(amount), {
    numerator: denominator,
    denominator: numerator,
  });
  for (const candidate of [exactQuantity, impliedQuantity]) {
    for (let decimalPlaces = MIN_QUANTITY_DECIMALS; decimalPlaces <= MAX_QUANTITY_DECIMALS; decimalPlaces++) {
      const quantity = formatFraction(candidate, decimalPlaces);
      if (calculateLineAmount(parseFraction(quantity), price, currency) === minorUnits)
        return normalizeDecimal(quantity);
    }
  }
  throw new RangeError(`No quantity at price ${price} has the amount ${amount}.`);
}
