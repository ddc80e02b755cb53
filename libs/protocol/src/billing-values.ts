import { z } from 'zod';
import { Label } from './values.ts';

export const LocalDate = z.iso
  .date({ error: 'must be a date, such as 2026-03-01', abort: true })
  .refine((date) => date >= '1900' && date < '9000', 'must be between the years 1900 and 9000');

/** A client name, project name or match value, with surrounding whitespace trimmed. */
export const Name = z.string().trim().pipe(Label);

export const Currency = z
  .string()
  .toUpperCase()
  .refine(
    (code) => Intl.supportedValuesOf('currency').includes(code),
    'must be a currency code, such as EUR',
  );

function createDecimalSchema(pattern: RegExp, message: string) {
  return z
    .union([z.string(), z.number().transform(String)], message)
    .pipe(z.string().regex(pattern, message));
}

/** A non-negative decimal in a request. */
export const Decimal = createDecimalSchema(
  /^\d{1,12}(\.\d{1,6})?$/,
  'must be an amount with a decimal point and no separators, such as "1200.50"',
);

export const Percentage = createDecimalSchema(
  /^(\d{1,2}(\.\d{1,3})?|100)$/,
  'must be a percentage from 0 to 100, such as "19" or "8.1"',
);

/** An amount in a response. */
export const Amount = z.string().describe("Decimal string, rounded to the currency's minor unit");

export const areDistinct = (keys: unknown[]): boolean => new Set(keys).size === keys.length;
