// Amounts are decimal strings. Those of one currency have the same number of fraction digits.

export const countFractionDigits = (amount: string): number => amount.split('.')[1]?.length ?? 0;

const toMinorUnits = (amount: string): bigint => BigInt(amount.replace('.', ''));

export const isPositiveAmount = (amount: string): boolean => toMinorUnits(amount) > 0n;
export const isNegativeAmount = (amount: string): boolean => toMinorUnits(amount) < 0n;
export const getAbsoluteAmount = (amount: string): string => amount.replace('-', '');

/** Returns the exact sum of `amounts`, which are in one currency. */
export function sumAmounts(amounts: string[]): string {
  const fractionDigits = countFractionDigits(amounts[0] ?? '0');
  const minorUnits = amounts.reduce((total, amount) => total + toMinorUnits(amount), 0n);
  const digits = getAbsoluteAmount(String(minorUnits)).padStart(fractionDigits + 1, '0');
  const absoluteAmount = fractionDigits
    ? `${digits.slice(0, -fractionDigits)}.${digits.slice(-fractionDigits)}`
    : digits;
  return minorUnits < 0n ? `-${absoluteAmount}` : absoluteAmount;
}
