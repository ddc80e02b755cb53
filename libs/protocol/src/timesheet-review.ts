import { z } from 'zod';
import { OccurrenceRef } from './timesheet-edits.ts';

export const ReviewDecision = z
  .enum(['count', 'skip'])
  .describe('`count` bills the time or carries the difference forward, and `skip` does not');
export type ReviewDecision = z.infer<typeof ReviewDecision>;

export const ReviewCode = z.enum([
  'lock_difference',
  'retainer_due',
  'lock_balance',
  'unbilled_item',
  'price_changed',
  'vanished_time',
  'outdated_copy',
  'orphaned_adjustment',
  'unclear_attendance',
  'unlisted_tag',
  'ambiguous_client',
  'long_event',
  'future_time',
  'no_rate',
  'stale_calendar',
  'invalid_time_zone',
  'retainer_changed',
  'removed_time',
  'unanswered_invitation',
  'tentative_invitation',
  'declined_one_to_one',
  'excluded_overlap',
]);
export type ReviewCode = z.infer<typeof ReviewCode>;

export const ReviewItem = z
  .object({
    id: z.string().describe('The same in every period, until the facts in question change'),
    code: ReviewCode,
    message: z.string(),
    client: z.string().nullable().describe('Null if the item may concern any client'),
    blocking: z.boolean().describe('While it is open, locking requires `acknowledge`'),
    decision: ReviewDecision.nullable().describe('Null while the item is open'),
    counted: z.boolean().describe('Whether the totals currently include the time in question'),
    minutes: z.number().nullable().describe('The time in question. Negative for time that was overbilled'),
    date: z.string().nullable(),
    title: z.string().nullable(),
    occurrence: OccurrenceRef.nullable(),
    manualEntryId: z.string().optional().describe('Set for the `lock_difference` of a manual entry'),
    calendarId: z.string().nullable(),
    lockId: z.string().nullable(),
  })
  .meta({ id: 'ReviewItem' });
export type ReviewItem = z.infer<typeof ReviewItem>;
