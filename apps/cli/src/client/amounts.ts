import { parseAmount, toAmountInput } from '@calbus/protocol/parse-amount';

/** Returns `text` as a decimal for the API, or throws an error that starts with `argumentName`. */
export function parseAmountArgument(argumentName: string, text: string, currency?: string | null): string {
  const amount = parseAmount(text, currency);
  if (amount) return amount;
  const [, integerPart, fractionPart] = /^(\d+)[.,](\d{3})$/.exec(text.trim()) ?? [];
  if (!fractionPart)
    throw new Error(`${argumentName} must be a number with no thousands separator, such as 1200 or 95.50.`);
  const decimal = toAmountInput(`${integerPart}.${fractionPart}`.replace(/0$/, ''));
  throw new Error(
    `${argumentName} "${text}" is ambiguous. Write ${BigInt(integerPart + fractionPart)} or ${decimal}.`,
  );
}
