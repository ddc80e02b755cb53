import type { Calendar } from '@calbus/client';
import { api } from '../api/client.ts';
import { invalidateTopics, queryClient } from '../api/query-client.ts';

const MAX_INDIVIDUAL_FETCHES = 8;

/**
 * Refetches only `calendarIds` where possible. With many calendars, syncs end continuously, and refetching the
 * whole list each time is too expensive.
 */
export async function refetchCalendars(calendarIds: string[]): Promise<void> {
  const listState = queryClient.getQueryState<Calendar[]>(['calendars']);
  const cachedIds = new Set(listState?.data?.map(({ id }) => id));
  // The response to an in-flight list request may predate the end of these syncs.
  if (
    listState?.fetchStatus !== 'idle' ||
    calendarIds.length > MAX_INDIVIDUAL_FETCHES ||
    !calendarIds.every((id) => cachedIds.has(id))
  ) {
    return invalidateTopics('calendars');
  }
  try {
    const responses = await Promise.all(calendarIds.map((calendarId) => api.getCalendar({ calendarId })));
    const fetchedById = new Map(responses.map(({ calendar }) => [calendar.id, calendar]));
    queryClient.setQueryData<Calendar[]>(['calendars'], (calendars) =>
      calendars?.map((calendar) => fetchedById.get(calendar.id) ?? calendar),
    );
  } catch {
    await invalidateTopics('calendars');
  }
}
