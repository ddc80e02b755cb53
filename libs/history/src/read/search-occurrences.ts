import {
  type CalendarEvent,
  compareOccurrences,
  DAY_MS,
  hashEventContent,
  isRecurring,
  type Occurrence,
  type Series,
  type TimeWindow,
} from '@calbus/ical';
import type { OperationInput, SearchDirection } from '@calbus/protocol';
import type { Database } from '@calbus/store';
import { z } from 'zod';
import { decodeCursor, encodeCursor } from '../cursor.ts';
import { toEpochDay } from '../event-rows.ts';
import { takeItems } from '../sequence-search.ts';
import { type CalendarSnapshot, loadCalendarSnapshots } from './calendar-snapshots.ts';
import { expandBackward, expandForward } from './expand-directed.ts';
import { loadSlice, toSources } from './load-slice.ts';
import { PageWriter } from './page-writer.ts';
import { createWordSearch, filterOccurrences, filterSeries, type TextSearch } from './search.ts';
import { findSliceBoundaryDay } from './select-events.ts';
import { MAX_EVENTS_PER_SLICE, parseQueryWindow } from './window-reader.ts';

/** The instant of `at`, so that its default does not advance between pages, and the number of results to skip. */
const SearchCursor = z.tuple([z.int().min(-1e14).max(3e14), z.int().min(0).max(1_000_000)]);

/** Encloses the years 1 to 9999 in every zone. */
const ALL_TIME = { from: Date.parse('0000-12-30'), to: Date.parse('+010000-01-03') };

const FIRST_SLICE_EVENT_COUNT = 1000;

interface SearchQuery {
  snapshots: CalendarSnapshot[];
  search: TextSearch;
  at: number;
  tz: string;
  uid: string | undefined;
}

/** Returns a page of search results as UTF-8 JSON. */
export async function searchOccurrences(
  db: Database,
  userId: string,
  { q, at: atText, direction, uid, tz, calendar, cursor, limit }: OperationInput<'searchOccurrences'>,
): Promise<Uint8Array> {
  const [at, skipCount] = cursor
    ? decodeCursor(cursor, SearchCursor)
    : [atText ? parseQueryWindow({ from: atText, to: atText, tz }).from : Date.now(), 0];
  const snapshots = await loadCalendarSnapshots(db, userId, calendar);
  // The schema rejects a blank `q`.
  const query = { snapshots, search: createWordSearch(q), at, tz, uid };
  const maxCount = skipCount + limit + 1;
  let results: Occurrence[] = [];
  for (const searchedDirection of direction ? [direction] : (['future', 'past'] as const))
    if (results.length < maxCount)
      results = results.concat(await findResults(db, query, searchedDirection, maxCount - results.length));

  const page = new PageWriter();
  for (const occurrence of results.slice(skipCount)) {
    if (page.isFull(limit)) return page.finish(encodeCursor([at, skipCount + page.occurrenceCount]));
    page.add(occurrence);
  }
  return page.finish(null);
}

/** Returns up to `maxCount` results, nearest to `query.at` first. */
async function findResults(
  db: Database,
  query: SearchQuery,
  direction: SearchDirection,
  maxCount: number,
): Promise<Occurrence[]> {
  const { snapshots, search, uid } = query;
  const [expandSource, sortSign] = direction === 'future' ? [expandForward, 1] : [expandBackward, -1];
  const results: Occurrence[] = [];
  const listedSeriesKeys = new Set<string>();
  for await (const window of generateSliceWindows(db, query, direction)) {
    const slices = await loadSlice(db, snapshots, window, { searchPatterns: search.patterns });
    const candidates: { occurrence: Occurrence; seriesKey: string | undefined }[] = [];
    for (const source of slices.flatMap(toSources))
      for (const series of source.series) {
        const [matchingSeries] = uid === undefined || uid === series.uid ? filterSeries(series, search) : [];
        if (!matchingSeries) continue;
        const seriesKey = uid === undefined ? getRecurringSeriesKey(source.id, series) : undefined;
        if (seriesKey && listedSeriesKeys.has(seriesKey)) continue;
        const occurrences = expandSource({ ...source, series: [matchingSeries] }, window);
        for (const occurrence of takeItems(filterOccurrences(occurrences, search), seriesKey ? 1 : maxCount))
          candidates.push({ occurrence, seriesKey });
      }
    candidates.sort((a, b) => sortSign * compareOccurrences(a.occurrence, b.occurrence));
    for (const { occurrence, seriesKey } of candidates) {
      // A series can have several candidates, since each of its archived parts is a separate source.
      if (seriesKey && listedSeriesKeys.has(seriesKey)) continue;
      if (seriesKey) listedSeriesKeys.add(seriesKey);
      if (results.push(occurrence) === maxCount) return results;
    }
  }
  return results;
}

/** Returns undefined if `series` does not recur. */
function getRecurringSeriesKey(calendarId: string, { uid, masters, overrides }: Series): string | undefined {
  const recurringEvent: CalendarEvent | undefined = masters.find(isRecurring) ?? overrides[0];
  return recurringEvent && `${calendarId} ${uid ?? hashEventContent(recurringEvent)}`;
}

/** Yields adjacent windows of growing size that lead away from `at`, so that a frequent term loads few rows. */
async function* generateSliceWindows(
  db: Database,
  { snapshots, at, tz }: SearchQuery,
  direction: SearchDirection,
): AsyncGenerator<TimeWindow> {
  let { from, to } = direction === 'future' ? { ...ALL_TIME, from: at } : { ...ALL_TIME, to: at };
  for (let eventCount = FIRST_SLICE_EVENT_COUNT; from < to && snapshots.length > 0;) {
    const [firstDay, lastDay] = [toEpochDay(from) + 1, toEpochDay(to) - 1];
    const day = await findSliceBoundaryDay(db, snapshots, firstDay, lastDay, eventCount, direction);
    if (day === null) return yield { from, to, tz };
    const boundary = day * DAY_MS;
    yield direction === 'future' ? { from, to: boundary, tz } : { from: boundary, to, tz };
    if (direction === 'future') from = boundary;
    else to = boundary;
    eventCount = Math.min(eventCount * 4, MAX_EVENTS_PER_SLICE);
  }
}
