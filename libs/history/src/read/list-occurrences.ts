import { type Occurrence as ExpandedOccurrence, getOccurrenceSortKey } from '@calbus/ical';
import type { OperationInput } from '@calbus/protocol';
import type { Database } from '@calbus/store';
import { z } from 'zod';
import { decodeCursor, encodeCursor } from '../cursor.ts';
import { loadCalendarSnapshots } from './calendar-snapshots.ts';
import { PageWriter } from './page-writer.ts';
import { parseQueryWindow, readWindow, toApiError } from './window-reader.ts';

const OccurrenceCursor = z.tuple([z.int().min(-1e14).max(3e14), z.int(), z.string(), z.string(), z.int()]);

/** Returns a page of occurrences as UTF-8 JSON. */
export async function listOccurrences(
  db: Database,
  userId: string,
  input: OperationInput<'listOccurrences'>,
): Promise<Uint8Array> {
  const { calendar, asOf, q, cursor, limit } = input;
  const window = parseQueryWindow(input);
  const after = cursor ? decodeCursor(cursor, OccurrenceCursor) : undefined;
  const snapshots = await loadCalendarSnapshots(db, userId, calendar, asOf);
  const page = new PageWriter();
  let lastOccurrence: ExpandedOccurrence | undefined;
  try {
    for await (const slice of readWindow(db, {
      snapshots,
      window,
      q,
      after,
      sliceEventCount: Math.max(limit, 200),
    }))
      for (const occurrence of slice) {
        if (lastOccurrence && page.isFull(limit))
          return page.finish(encodeCursor(getOccurrenceSortKey(lastOccurrence)));
        page.add(occurrence);
        lastOccurrence = occurrence;
      }
  } catch (error) {
    throw toApiError(error);
  }
  return page.finish(null);
}
