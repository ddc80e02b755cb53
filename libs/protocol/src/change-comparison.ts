import { z } from 'zod';
import { Occurrence } from './occurrence.ts';

export const MAX_COMPARED_OCCURRENCES = 10_000;
export const MAX_EFFECT_OCCURRENCES = 1000;
export const MAX_COMPARED_CHANGES = 100;

const TimeSpan = Occurrence.pick({ start: true, end: true, allDay: true });

export const EventDetails = Occurrence.pick({
  summary: true,
  description: true,
  location: true,
  url: true,
  conferences: true,
  categories: true,
  status: true,
  class: true,
  showAs: true,
  organizer: true,
  attendees: true,
})
  .partial()
  .meta({ id: 'EventDetails' });
export type EventDetails = z.infer<typeof EventDetails>;

const EditedFields = z.object({ before: EventDetails, after: EventDetails });
export type EditedFields = z.infer<typeof EditedFields>;

const ChangeEffect = z
  .object({
    type: z.enum(['moved', 'edited', 'cancelled', 'restored', 'removed', 'added']),
    count: z.int().nullable().describe('Number of affected occurrences. Null if they have no known end'),
    occurrences: z
      .array(z.object({ before: TimeSpan.nullable(), after: TimeSpan.nullable() }))
      .describe(`The first ${MAX_EFFECT_OCCURRENCES}, or the first few if \`count\` is null`),
    fields: EditedFields.nullable().describe('For `edited`, the values of the fields that differ'),
  })
  .meta({ id: 'ChangeEffect' });
export type ChangeEffect = z.infer<typeof ChangeEffect>;

export const ChangeComparison = z.object({
  effects: z.array(ChangeEffect),
  complete: z.boolean().describe('False if the series is too large for all its occurrences to be compared'),
  splitFrom: z
    .string()
    .nullable()
    .describe(
      'For an added series, the UID of the updated series that it continues and that has its effects',
    ),
});
export type ChangeComparison = z.infer<typeof ChangeComparison>;
