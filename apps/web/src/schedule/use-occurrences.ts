import { CalbusError, type Occurrence, type Params } from '@calbus/client';
import { useInfiniteQuery, useQuery } from '@tanstack/react-query';
import { api } from '../api/client.ts';
import { invalidateTopics } from '../api/query-client.ts';
import { BROWSER_TIME_ZONE } from '../format/times.ts';

/** Bounds pagination, which a recurrence rule such as FREQ=SECONDLY would make effectively endless. */
export const MAX_OCCURRENCES = 20_000;

const SEARCH_PAGE_SIZE = 20;

interface OccurrenceFilter {
  from: string;
  to: string;
  calendar?: string[];
}

/** If a filtered calendar was deleted, refetches the calendar list, from which the screen learns that. */
async function rethrowAfterCalendarCheck(error: unknown): Promise<never> {
  if (error instanceof CalbusError && error.code === 'calendar_not_found')
    await invalidateTopics('calendars');
  throw error;
}

async function fetchOccurrences(filter: OccurrenceFilter, signal: AbortSignal) {
  const items: Occurrence[] = [];
  const params = { ...filter, tz: BROWSER_TIME_ZONE, limit: 5000 };
  for await (const page of api.pages('listOccurrences', params, { signal })) {
    items.push(...page.items);
    if (page.next && items.length >= MAX_OCCURRENCES) return { items, isTruncated: true };
  }
  return { items, isTruncated: false };
}

export function useOccurrences(filter: OccurrenceFilter) {
  return useQuery({
    queryKey: ['occurrences', filter],
    meta: { calendarIds: filter.calendar },
    // Deep-comparing thousands of occurrences with the previous response costs more than re-rendering.
    structuralSharing: false,
    queryFn: ({ signal }) => fetchOccurrences(filter, signal).catch(rethrowAfterCalendarCheck),
  });
}

export type SearchFilter = Pick<Params<'searchOccurrences'>, 'q' | 'at' | 'direction' | 'uid'> & {
  calendar?: string[];
};

export function useSearchResults(filter: SearchFilter) {
  return useInfiniteQuery({
    queryKey: ['occurrences', 'search', filter],
    meta: { calendarIds: filter.calendar },
    queryFn: ({ pageParam: cursor, signal }) =>
      api
        .searchOccurrences({ ...filter, tz: BROWSER_TIME_ZONE, limit: SEARCH_PAGE_SIZE, cursor }, { signal })
        .catch(rethrowAfterCalendarCheck),
    initialPageParam: undefined as string | undefined,
    getNextPageParam: ({ next }) => next,
    select: ({ pages }) => pages.flatMap(({ items }) => items),
  });
}
