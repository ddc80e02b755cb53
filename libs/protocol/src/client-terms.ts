import { z } from 'zod';
import { areDistinct, Currency, Decimal, LocalDate, Name, Percentage } from './billing-values.ts';
import { foldCase } from './text-matching.ts';

export const DEFAULT_HALF_DAY_MINUTES = 240;

export const Rate = z
  .strictObject({
    from: LocalDate.optional().describe(
      'First day on which the rate applies. If omitted, the rate has no start date',
    ),
    project: Name.optional().describe("Applies only to this project, instead of the client's general rate"),
    hourly: Decimal.optional().describe('Hourly rate. With neither it nor `daily`, time has no rate'),
    daily: Decimal.optional().describe('Day rate'),
  })
  .refine(({ hourly, daily }) => !(hourly && daily), 'must have `hourly` or `daily`, and not both');
export type Rate = z.infer<typeof Rate>;

export const Rounding = z.strictObject({
  minutes: z.int().min(1).max(1440).default(1),
  mode: z.enum(['up', 'nearest', 'down']).default('up'),
  per: z.enum(['entry', 'day']).default('entry').describe('`entry` rounds once per occurrence'),
});
export type Rounding = z.infer<typeof Rounding>;

const MonthStart = LocalDate.refine(
  (date) => date.endsWith('-01'),
  'must be the first day of a month. Bill part of a month as a fixed fee',
);

export const Retainer = z
  .strictObject({
    from: MonthStart.describe('First day of the first month'),
    to: MonthStart.optional().describe('Day after the last month (exclusive)'),
    monthly: Decimal.describe('Due each calendar month, used or not'),
    includedMinutes: z.int().min(0).max(44_640).describe('Time past this is billed at the hourly rate'),
    rollover: z.boolean().optional().describe("Adds a month's unused time to the next month"),
  })
  .refine(({ from, to }) => !to || to > from, { path: ['to'], error: 'must be after `from`' });
export type Retainer = z.infer<typeof Retainer>;

export const clientTermFields = {
  currency: Currency.optional(),
  rates: z
    .array(Rate)
    .max(1000)
    .refine(
      (rates) => areDistinct(rates.map(({ from, project }) => `${from} ${foldCase(project ?? '')}`)),
      'must not contain two rates with the same start date',
    )
    .default([]),
  rounding: Rounding.optional(),
  halfDayMinutes: z
    .int()
    .min(0)
    .max(1440)
    .optional()
    .describe(
      `At a day rate, a day with up to this much time is half a day. Default ${DEFAULT_HALF_DAY_MINUTES}`,
    ),
  retainer: Retainer.optional(),
  discountPercent: Percentage.optional().describe('Deducted from everything except expenses'),
};
