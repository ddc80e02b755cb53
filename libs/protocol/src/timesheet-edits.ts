import { z } from 'zod';
import { LocalDate, Name } from './billing-values.ts';
import { Id } from './values.ts';

const DailyMinutes = z.int().min(0).max(1440);

const OccurrenceTime = z
  .union([z.iso.datetime({ precision: 0 }), z.iso.date()], 'must be a UTC time or a date')
  .refine((time) => time >= '1900' && time < '9000', 'must be between the years 1900 and 9000');

/** Unknown keys are stripped, so a full `Occurrence` is valid input. */
export const OccurrenceRef = z
  .object({
    id: Id.optional().describe(
      'Stays the same when the occurrence or its series is moved, split or given a new UID',
    ),
    calendarId: Id,
    uid: z.string().nullable(),
    recurrenceId: z.string().max(40).nullable(),
    start: OccurrenceTime,
    end: z.string().max(40).optional(),
    summary: z.string().nullable(),
  })
  .meta({ id: 'OccurrenceRef' });
export type OccurrenceRef = z.infer<typeof OccurrenceRef>;

/** Returns a key that is equal for duplicates of one occurrence in different calendars. */
export function getOccurrenceKey({
  uid,
  start,
  summary,
}: Pick<OccurrenceRef, 'uid' | 'start' | 'summary'>): string {
  return uid === null ? `${start}#${summary ?? ''}` : `${start}/${uid}`;
}

export const Adjustment = z
  .strictObject({
    excluded: z
      .boolean()
      .describe('False includes the occurrence even if it is declined, cancelled or excluded by a rule'),
    client: Name.nullable().describe('Null marks the occurrence as unassigned'),
    project: Name.nullable(),
    billable: z.boolean(),
    title: Name,
    minutes: DailyMinutes.describe('Actual duration. For an all-day event, the duration per day'),
  })
  .partial()
  .meta({ id: 'Adjustment' });
export type Adjustment = z.infer<typeof Adjustment>;

export const AdjustedOccurrence = z.strictObject({ occurrence: OccurrenceRef, adjustment: Adjustment });
export type AdjustedOccurrence = z.infer<typeof AdjustedOccurrence>;

export const NewManualEntry = z.strictObject({
  date: LocalDate,
  minutes: DailyMinutes.min(1),
  title: Name.nullable().default(null),
  client: Name.nullable().default(null),
  project: Name.nullable().default(null),
  billable: z.boolean().default(true),
});
export type NewManualEntry = z.infer<typeof NewManualEntry>;

export const ManualEntry = NewManualEntry.extend({ id: z.string() }).meta({ id: 'ManualEntry' });
export type ManualEntry = z.infer<typeof ManualEntry>;
