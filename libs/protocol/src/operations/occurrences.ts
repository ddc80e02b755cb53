import { z } from 'zod';
import { Occurrence, SearchDirection, WindowQuery } from '../occurrence.ts';
import { createOptionalNumberSchema, createPageSchema, createPaginationFields } from '../values.ts';
import type { Operations } from './operation.ts';

const SearchText = z.string().max(500);

export const occurrenceOperations = {
  listOccurrences: {
    summary: 'List the occurrences in a window, ordered by start time',
    method: 'GET',
    path: '/v1/occurrences',
    access: 'read',
    input: WindowQuery.extend({
      q: SearchText.optional().describe(
        'Text that the summary, description or location must contain. Case is ignored, and accents are not',
      ),
      asOf: createOptionalNumberSchema(z.coerce.number<number>().int().min(0)).describe(
        'Calendar version to query. Requires exactly one calendar',
      ),
      ...createPaginationFields(1000),
    }),
    output: createPageSchema(Occurrence),
  },
  searchOccurrences: {
    summary: 'Search all time, and list the nearest occurrences of each match',
    method: 'GET',
    path: '/v1/occurrences/search',
    access: 'read',
    input: WindowQuery.pick({ tz: true, calendar: true }).extend({
      q: SearchText.regex(/\S/, 'must contain a word to search for').describe(
        'Words that must all be in the summary, description or location, in any order, case and accents. Double quotes enclose a phrase',
      ),
      at: WindowQuery.shape.from
        .optional()
        .describe(
          'The ISO 8601 time or date that divides past from future starts. Defaults to the current time',
        ),
      direction: SearchDirection.optional().describe(
        '`future` is earliest first, and `past` is latest first. Defaults to both, in that order',
      ),
      uid: z
        .string()
        .max(10_000)
        .optional()
        .describe('List every matching occurrence of this series, instead of the nearest of each series'),
      ...createPaginationFields(100),
    }),
    output: createPageSchema(Occurrence),
  },
} as const satisfies Operations;
