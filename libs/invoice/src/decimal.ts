import { divideRounded, formatFixedPoint, getCurrencyDecimals, parseFixedPoint } from '@calbus/timesheet';

/** An exact rational number. `denominator` is positive. */
export interface Fraction {
  numerator: bigint;
  denominator: bigint;
}

/** Ignores trailing zeros. */
export const countDecimals = (decimal: string): number =>
  decimal.split('.')[1]?.replace(/0+$/, '').length ?? 0;

export function parseFraction(decimal: string): Fraction {
  const decimalPlaces = decimal.split('.')[1]?.length ?? 0;
  return { numerator: parseFixedPoint(decimal, decimalPlaces), denominator: 10n ** BigInt(decimalPlaces) };
}

export function multiplyFractions(a: Fraction, b: Fraction): Fraction {
  return { numerator: a.numerator * b.numerator, denominator: a.denominator * b.denominator };
}

/** Returns the value in units of 10^-`decimalPlaces`, rounded half away from zero. */
export function roundFraction({ numerator, denominator }: Fraction, decimalPlaces: number): bigint {
  return divideRounded(numerator * 10n ** BigInt(decimalPlaces), denominator);
}

export const formatFraction = (value: Fraction, decimalPlaces: number): string =>
  formatFixedPoint(roundFraction(value, decimalPlaces), decimalPlaces);

/** Removes leading zeros, and trailing zeros past `minDecimalPlaces`. */
export function normalizeDecimal(decimal: string, minDecimalPlaces = 0): string {
  return formatFraction(parseFraction(decimal), Math.max(minDecimalPlaces, countDecimals(decimal)));
}

/** Returns `amount` in the minor unit of `currency`. */
export const parseAmount = (amount: string, currency: string | null): bigint =>
  roundFraction(parseFraction(amount), getCurrencyDecimals(currency));

export const formatAmount = (minorUnits: bigint, currency: string | null): string =>
  formatFixedPoint(minorUnits, getCurrencyDecimals(currency));

/** Returns the sum in the minor unit of `currency`. */
export const sumAmounts = (amounts: string[], currency: string | null): bigint =>
  amounts.reduce((sum, amount) => sum + parseAmount(amount, currency), 0n);
