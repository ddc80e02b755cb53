import { z } from 'zod';
import { WindowQuery } from '../occurrence.ts';
import { createOptionalNumberSchema, Instant, PageLimit } from '../values.ts';
import { occurrenceOperations } from './occurrences.ts';
import type { Operations } from './operation.ts';

const Spans = z.array(z.object({ start: Instant, end: Instant }));

export const freeBusyOperations = {
  getFreeBusy: {
    summary: 'Get the merged busy intervals of calendars',
    method: 'GET',
    path: '/v1/freebusy',
    access: 'read',
    input: WindowQuery.extend({
      ...occurrenceOperations.listOccurrences.input.pick({ q: true, asOf: true }).shape,
      limit: PageLimit.optional().describe(
        'Ignored, and accepted for compatibility with occurrence queries. The response is never paginated',
      ),
      maxAge: createOptionalNumberSchema(z.coerce.number<number>().min(0)).describe(
        'Fail if a calendar last synced more than this many seconds ago',
      ),
    }),
    output: z.object({
      busy: Spans.describe('Merged, and clipped to the window. Includes tentative time'),
      tentative: Spans.describe('The parts of `busy` in which every event is tentative'),
      calendars: z.array(
        z.object({
          id: z.string(),
          lastSuccessAt: Instant,
          unreadableEvents: z
            .int()
            .describe('Number of events in the feed whose time is unknown and may be busy'),
        }),
      ),
    }),
  },
} as const satisfies Operations;
