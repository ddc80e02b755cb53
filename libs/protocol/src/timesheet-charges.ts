import { z } from 'zod';
import { Amount, Decimal, LocalDate, Name } from './billing-values.ts';

export const NewCharge = z.strictObject({
  type: z.enum(['fixed_fee', 'expense', 'discount']),
  client: Name,
  date: LocalDate,
  title: Name,
  project: Name.nullable().default(null),
  quantity: Decimal.default('1'),
  price: Decimal.describe("Net unit price in the client's currency. That of a discount is deducted"),
});
export type NewCharge = z.infer<typeof NewCharge>;

export const Charge = NewCharge.extend({ id: z.string() }).meta({ id: 'Charge' });
export type Charge = z.infer<typeof Charge>;

export const TimesheetCharge = z
  .object({
    id: z.string().describe('Unique within a timesheet'),
    type: z.enum(['retainer', ...NewCharge.shape.type.options]),
    date: z.string(),
    client: z.string(),
    project: z.string().nullable(),
    title: z.string().nullable().describe("Null for a charge that follows from the client's terms"),
    quantity: z.string().describe('Negative if the charge reverses a locked retainer fee'),
    price: z.string().describe('Negative for a discount'),
    amount: Amount,
    currency: z.string().nullable(),
    locked: z.boolean(),
    chargeId: z.string().nullable().describe('The ID of the charge that you added, if it is one'),
    month: z.string().optional().describe("A retainer's month, such as 2026-03"),
    includedMinutes: z.number().optional().describe("A retainer's included time, without rollover"),
    rollover: z
      .boolean()
      .optional()
      .describe("Set if a retainer's month takes the previous month's unused time"),
    percent: z.string().optional().describe("The client's `discountPercent`, if it caused the charge"),
  })
  .meta({ id: 'TimesheetCharge' });
export type TimesheetCharge = z.infer<typeof TimesheetCharge>;

export const RetainerUsage = z
  .object({
    client: z.string(),
    month: z.string().describe('Such as 2026-03. The figures cover the whole month, whatever the period'),
    includedMinutes: z.number(),
    carriedMinutes: z.number().describe('Rolled over from earlier months'),
    usedMinutes: z.number().describe('Billed time, including overage'),
    overageMinutes: z.number(),
    days: z.array(z.object({ date: z.string(), minutes: z.number() })).describe('The days that have time'),
  })
  .meta({ id: 'RetainerUsage' });
export type RetainerUsage = z.infer<typeof RetainerUsage>;
