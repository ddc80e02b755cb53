import { z } from 'zod';

export const ArchiveItem = z
  .object({
    id: z.string().describe('Changes when some of the occurrences are discarded or return to the feed'),
    state: z
      .enum(['archived', 'removed'])
      .describe(
        '`archived` occurrences are still listed. `removed` ones can only be restored in a timesheet',
      ),
    uid: z.string().nullable(),
    summary: z.string().nullable(),
    start: z.string().describe('Of the first occurrence, like `end` and `allDay`'),
    end: z.string(),
    allDay: z.boolean(),
    lastStart: z.string().describe('Start of the last occurrence'),
    occurrenceCount: z.int().describe('At most 10,000'),
  })
  .describe('The past occurrences that one series lost in one sync')
  .meta({ id: 'ArchiveItem' });
export type ArchiveItem = z.infer<typeof ArchiveItem>;
