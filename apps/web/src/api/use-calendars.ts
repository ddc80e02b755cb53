import type { Calendar } from '@calbus/client';
import { useQuery } from '@tanstack/react-query';
import { api } from './client.ts';

const calendarsQueryOptions = {
  queryKey: ['calendars'],
  queryFn: ({ signal }: { signal: AbortSignal }) => api.all('listCalendars', { limit: 5000 }, { signal }),
  // Socket events update this query, so it rarely needs a refetch.
  staleTime: 5 * 60_000,
};

export const useCalendars = () => useQuery(calendarsQueryOptions);

const indexNamesById = (calendars: Calendar[]): Record<string, string> =>
  Object.fromEntries(calendars.map(({ id, name }) => [id, name]));

const EMPTY_NAMES: Record<string, string> = {};

/** Returns calendar names by ID, in creation order. A sync that changes no name causes no re-render. */
export const useCalendarNames = () =>
  useQuery({ ...calendarsQueryOptions, select: indexNamesById }).data ?? EMPTY_NAMES;
