// Imports nothing, so that the web app and the CLI do not load the schemas.

/**
 * Parses an amount that a user typed, with a decimal point or comma. Returns "" for blank `input`, and null for invalid
 * or ambiguous `input`. Three decimals, as in "1.200", are ambiguous unless the minor unit of `currency` has three.
 */
export function parseAmount(input: string, currency?: string | null): string | null {
  const text = input.trim();
  if (/^\d+\.\d{3}$/.test(text)) return currency && getFractionDigits(currency) === 3 ? text : null;
  return /^(\d+(,\d{1,2}|\.\d{1,6})?)?$/.test(text) ? text.replace(',', '.') : null;
}

const getFractionDigits = (currency: string): number | undefined =>
  new Intl.NumberFormat('en', { style: 'currency', currency }).resolvedOptions().maximumFractionDigits;

/** Returns the decimal `amount` in a form that `parseAmount` accepts in every currency. */
export const toAmountInput = (amount = ''): string =>
  amount.replace(/\.\d{3}$/, (fraction) => `${fraction}0`);
