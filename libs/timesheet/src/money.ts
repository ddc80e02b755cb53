import { code as findCurrency } from 'currency-codes';

const RATE_DECIMAL_PLACES = 6;
const SECONDS_PER_HOUR = 3600n;

/** Returns the ISO 4217 decimal places of `currency`, or 2 if it is unset or unknown. */
export function getCurrencyDecimals(currency: string | null | undefined): number {
  return (currency ? findCurrency(currency)?.digits : undefined) ?? 2;
}

/** `parseFixedPoint('12.5', 2)` returns `1250n`. */
export function parseFixedPoint(decimal: string, decimalPlaces: number): bigint {
  const [integerPart = '', fractionPart = ''] = decimal.split('.');
  return BigInt(integerPart + fractionPart.padEnd(decimalPlaces, '0'));
}

export function formatFixedPoint(scaledValue: bigint, decimalPlaces: number): string {
  if (scaledValue < 0n) return `-${formatFixedPoint(-scaledValue, decimalPlaces)}`;
  const digits = scaledValue.toString().padStart(decimalPlaces + 1, '0');
  return decimalPlaces === 0 ? digits : `${digits.slice(0, -decimalPlaces)}.${digits.slice(-decimalPlaces)}`;
}

/** Parses a rate, a price, a quantity or a percentage, which have at most 6 decimal places. */
export const parseRate = (decimal: string): bigint => parseFixedPoint(decimal, RATE_DECIMAL_PLACES);

/** Rounds half away from zero. `denominator` must be positive. */
export function divideRounded(numerator: bigint, denominator: bigint): bigint {
  if (numerator < 0n) return -divideRounded(-numerator, denominator);
  return (2n * numerator + denominator) / (2n * denominator);
}

/** Returns `rate` × `quantity` / `quantityScale` in minor units. `rate` is a result of `parseRate`. */
export function multiplyRate(
  rate: bigint,
  quantity: bigint,
  quantityScale: bigint,
  decimalPlaces: number,
): bigint {
  return divideRounded(rate * quantity, quantityScale * 10n ** BigInt(RATE_DECIMAL_PLACES - decimalPlaces));
}

/** Returns the price of `seconds` at the hourly `rate` in minor units. */
export const calculateMinorUnits = (seconds: number, rate: bigint, decimalPlaces: number): bigint =>
  multiplyRate(rate, BigInt(seconds), SECONDS_PER_HOUR, decimalPlaces);

/** Returns `quantity` × `price` in minor units. */
export const multiplyDecimals = (quantity: string, price: string, decimalPlaces: number): bigint =>
  multiplyRate(parseRate(price), parseRate(quantity), parseRate('1'), decimalPlaces);

/** Returns `percent` % of `minorUnits`. */
export const calculatePercentage = (minorUnits: bigint, percent: string): bigint =>
  divideRounded(minorUnits * parseRate(percent), parseRate('100'));

export function negateDecimal(decimal: string): string {
  if (decimal.startsWith('-')) return decimal.slice(1);
  return /[1-9]/.test(decimal) ? `-${decimal}` : decimal;
}
