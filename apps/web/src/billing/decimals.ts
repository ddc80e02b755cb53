import { parseAmount } from '@calbus/protocol/parse-amount';

export function validateAmount(label: string, input: string, currency?: string | null): string | null {
  const amount = parseAmount(input, currency);
  if (amount === null) return `${label} is not an amount. Write it like 1200 or 95.50`;
  return /^\d{13}/.test(amount) ? `${label} is limited to 12 digits` : null;
}

/** Accepts a decimal point or comma, and a percent sign. Returns "" for blank `input`, and null if it is invalid. */
export function parsePercentage(input: string): string | null {
  const text = input.replace(/%\s*$/, '').trim().replace(',', '.');
  return /^(\d{1,2}(\.\d{1,3})?|100)?$/.test(text) ? text : null;
}

export const validatePercentage = (label: string, input: string): string | null =>
  parsePercentage(input) === null ? `${label} must be from 0 to 100, such as 19 or 8.1` : null;

/** Accepts blank `input`. */
export function validateInteger(label: string, input: string, min: number, max: number): string | null {
  const text = input.trim();
  return !text || (/^\d+$/.test(text) && Number(text) >= min && Number(text) <= max)
    ? null
    : `${label} must be a whole number from ${min} to ${max}`;
}
