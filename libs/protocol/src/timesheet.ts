import { z } from 'zod';
import { Amount, LocalDate } from './billing-values.ts';
import { RetainerUsage, TimesheetCharge } from './timesheet-charges.ts';
import { Adjustment, OccurrenceRef } from './timesheet-edits.ts';
import { ReviewItem } from './timesheet-review.ts';
import { Instant } from './values.ts';

export const Period = z.strictObject({
  from: LocalDate.describe("First day, in the timesheet's time zone"),
  to: LocalDate.describe('Day after the last day (exclusive)'),
});
export type Period = z.infer<typeof Period>;

export const ExportFormat = z.enum(['csv', 'xlsx', 'pdf']);
export type ExportFormat = z.infer<typeof ExportFormat>;

export const TimesheetEntry = z
  .object({
    id: z.string().describe('Unique within a timesheet, and stable across requests'),
    date: z.string(),
    start: Instant.nullable().describe('Clipped to the day. Null when all-day or manual'),
    end: Instant.nullable(),
    title: z.string().describe('Title without the assignment tags'),
    client: z.string().nullable().describe('Null when unassigned'),
    project: z.string().nullable(),
    billable: z.boolean(),
    minutes: z.number().describe('Duration before rounding, excluding `overlapMinutes`'),
    overlapMinutes: z
      .number()
      .describe('Minutes allocated to overlapping entries, or already billed in a locked period'),
    billedMinutes: z.number(),
    rate: z.string().nullable().describe('Hourly rate, or day rate if `billedDays` is set'),
    billedDays: z
      .number()
      .optional()
      .describe("Set at a day rate: what the entry adds to its day's total of half a day or one day"),
    includedMinutes: z
      .number()
      .optional()
      .describe('Set under a retainer: the part of `billedMinutes` that it includes, which has no amount'),
    amount: Amount.nullable().describe('Null without a rate'),
    currency: z.string().nullable(),
    flags: z.array(
      z.enum([
        'all_day',
        'manual',
        'adjusted',
        'archived',
        'no_rate',
        'locked',
        'private',
        'correction',
        'already_billed',
      ]),
    ),
    occurrence: OccurrenceRef.nullable().describe(
      'Pass it unchanged to `adjustOccurrence` to adjust the entry',
    ),
    adjustment: Adjustment.nullable(),
    manualEntryId: z.string().nullable(),
    correction: z
      .object({
        reviewId: z
          .string()
          .optional()
          .describe(
            'Unset if the entry follows from another correction, or reverses one whose lock was removed',
          ),
        lockId: z.string().describe('The lock of the corrected day'),
        date: z.string().describe('Date of the corrected work'),
        discountPercent: z.string().optional().describe('That of the lock `lockId`'),
      })
      .optional()
      .describe(
        'Set if the entry carries a difference from a locked period. Its minutes and amount may be negative',
      ),
  })
  .meta({ id: 'TimesheetEntry' });
export type TimesheetEntry = z.infer<typeof TimesheetEntry>;

const totalFields = { minutes: z.number(), billedMinutes: z.number(), amount: Amount };

export const TimesheetTotal = z
  .object({
    client: z.string().nullable().describe('Null for unassigned time'),
    ...totalFields,
    currency: z.string().nullable(),
    unratedMinutes: z.number().describe('Billed minutes that have no rate, and so are not in `amount`'),
    projects: z.array(z.object({ project: z.string().nullable(), ...totalFields })),
  })
  .meta({ id: 'TimesheetTotal' });
export type TimesheetTotal = z.infer<typeof TimesheetTotal>;

const OverlapParticipant = z
  .object({ entryId: z.string(), client: z.string(), title: z.string() })
  .nullable()
  .describe('Null if the timesheet is filtered by client and the entry belongs to another client');

export const TimesheetConflict = z
  .object({
    date: z.string(),
    start: Instant.nullable().describe('Null if the loser is an all-day event'),
    end: Instant.nullable(),
    minutes: z.number(),
    winner: OverlapParticipant,
    loser: OverlapParticipant,
  })
  .meta({ id: 'TimesheetConflict' });
export type TimesheetConflict = z.infer<typeof TimesheetConflict>;

export const LeftOut = z
  .object({
    reason: z.enum([
      'declined',
      'cancelled',
      'excluded',
      'duplicate',
      'all_day',
      'skipped',
      'working_location',
    ]),
    date: z.string().describe('First day of the occurrence within the period'),
    start: z.string(),
    end: z.string(),
    title: z.string(),
    client: z.string().nullable(),
    occurrence: OccurrenceRef,
    adjustment: Adjustment.nullable(),
  })
  .meta({ id: 'LeftOut' });
export type LeftOut = z.infer<typeof LeftOut>;

export const StaleCalendar = z
  .object({
    calendarId: z.string(),
    name: z.string(),
    reason: z.enum(['never_synced', 'failing', 'outdated']),
    lastSuccessAt: Instant.nullable(),
  })
  .meta({ id: 'StaleCalendar' });
export type StaleCalendar = z.infer<typeof StaleCalendar>;

export const TimesheetLock = z
  .object({
    id: z.string(),
    client: z.string(),
    ...Period.shape,
    timeZone: z.string(),
    note: z.string().nullable(),
    total: TimesheetTotal.describe('Total of the entire locked period'),
    otherTotals: z
      .array(TimesheetTotal)
      .optional()
      .describe('Totals of corrections that are in another currency than `total`'),
    charges: z.array(TimesheetCharge).optional().describe('The charges at lock time, which `total` includes'),
    halfDayMinutes: z.number().optional().describe("The client's setting at lock time"),
    discountPercent: z.string().optional().describe("The client's setting at lock time"),
    carriedMinutes: z
      .record(z.string(), z.number())
      .optional()
      .describe("By month, the time that the client's retainer had rolled over at lock time"),
    invoiceId: z.string().optional().describe('Set if an invoice bills the period'),
    lockedAt: Instant,
  })
  .meta({ id: 'TimesheetLock' });
export type TimesheetLock = z.infer<typeof TimesheetLock>;

/** A snapshot of an entry at lock time, with the time intervals that it billed. */
export interface LockedLineItem {
  entry: TimesheetEntry;
  spans: [startSecond: number, endSecond: number][];
}

export interface LockWithLineItems {
  lock: TimesheetLock;
  lines: LockedLineItem[];
}

export const LockDifference = z
  .object({
    lockId: z.string(),
    type: z.enum(['added', 'changed', 'removed']),
    date: z.string(),
    before: TimesheetEntry.nullable().describe('The entry at lock time'),
    after: TimesheetEntry.nullable().describe('The entry as calculated without the lock'),
    movedTo: TimesheetEntry.pick({ date: true, start: true, end: true, client: true })
      .optional()
      .describe('Set if a `removed` entry is now outside the lock: on another day, or for another client'),
  })
  .meta({ id: 'LockDifference' });
export type LockDifference = z.infer<typeof LockDifference>;

export const Timesheet = z
  .object({
    ...Period.shape,
    timeZone: z.string(),
    author: z.string().nullable(),
    client: z.string().nullable().describe('The client filter of the request'),
    review: z.array(ReviewItem).describe('Open questions about the totals, blocking ones first'),
    settledReview: z.array(ReviewItem).describe('Review items that have a decision'),
    entries: z.array(TimesheetEntry).describe('One per occurrence and day, in chronological order'),
    charges: z.array(TimesheetCharge).describe('Retainers, fixed fees, expenses and discounts'),
    totals: z
      .array(TimesheetTotal)
      .describe('Entries plus charges, one per client and currency; unassigned time comes last'),
    retainers: z.array(RetainerUsage).describe('One per client and month that the period touches'),
    conflicts: z.array(TimesheetConflict),
    leftOut: z.array(LeftOut),
    staleCalendars: z.array(StaleCalendar),
    locks: z.array(TimesheetLock).describe('Locks that overlap the period'),
    differences: z.array(LockDifference).describe('Changes to locked days since they were locked'),
    differenceTotals: z
      .array(TimesheetTotal)
      .describe(
        'The net of `differences`, retainer fees and discounts for each client and currency: current minus locked',
      ),
  })
  .meta({ id: 'Timesheet' });
export type Timesheet = z.infer<typeof Timesheet>;
