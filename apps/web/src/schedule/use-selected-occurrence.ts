import type { Occurrence } from '@calbus/client';
import { useQuery } from '@tanstack/react-query';
import { useCallback } from 'react';
import { useSearchParams } from 'wouter';
import { api } from '../api/client.ts';
import { getErrorStatus, queryClient } from '../api/query-client.ts';
import { BROWSER_TIME_ZONE } from '../format/times.ts';

// The selected occurrence is a URL parameter, so that Back closes its dialog and a link opens it.
const PARAM_NAME = 'event';

/** The state of a history entry that `useSelectOccurrence` pushed. */
const PUSHED_ENTRY_STATE = 'occurrence-dialog';

const getOccurrenceKey = ({ calendarId, start, recurrenceId, uid, summary }: Occurrence): string =>
  [calendarId, start, recurrenceId === start ? '' : recurrenceId, (uid ?? summary)?.slice(0, 200)]
    .join('_')
    // A lone surrogate does not survive in a URL.
    .replace(/\p{Cs}/gu, '');

const getQueryKey = (occurrenceKey: string | null) => ['occurrences', 'selected', occurrenceKey];

/** Resolves to null if no occurrence has `occurrenceKey`. */
async function fetchOccurrence(occurrenceKey: string, signal: AbortSignal): Promise<Occurrence | null> {
  const [calendar = '', start = ''] = occurrenceKey.split('_');
  const to = start.includes('T') ? start.replace('Z', '.001Z') : `${start}T12:00`;
  const params = { calendar, from: start, to, tz: BROWSER_TIME_ZONE };
  try {
    for await (const occurrence of api.items('listOccurrences', params, { signal }))
      if (getOccurrenceKey(occurrence) === occurrenceKey) return occurrence;
  } catch (error) {
    // The key is malformed, or its calendar was deleted.
    if (![400, 404].includes(getErrorStatus(error) ?? 0)) throw error;
  }
  return null;
}

/** Returns a stable function that selects an occurrence. */
export function useSelectOccurrence(): (occurrence: Occurrence) => void {
  const [, setParams] = useSearchParams();
  return useCallback(
    (occurrence) => {
      const occurrenceKey = getOccurrenceKey(occurrence);
      queryClient.setQueryData(getQueryKey(occurrenceKey), occurrence);
      const params = new URLSearchParams(location.search);
      if (params.has(PARAM_NAME)) return;
      params.set(PARAM_NAME, occurrenceKey);
      setParams(params, { state: PUSHED_ENTRY_STATE });
    },
    [setParams],
  );
}

export function useSelectedOccurrence() {
  const [params, setParams] = useSearchParams();
  const occurrenceKey = params.get(PARAM_NAME);
  const query = useQuery({
    queryKey: getQueryKey(occurrenceKey),
    enabled: occurrenceKey !== null,
    queryFn: ({ signal }) => fetchOccurrence(occurrenceKey as string, signal),
  });

  function clearSelection(): void {
    if (!new URLSearchParams(location.search).has(PARAM_NAME)) return;
    if (history.state === PUSHED_ENTRY_STATE) {
      // `back` is asynchronous. Without the state, a second call cannot go back again.
      history.replaceState(null, '');
      history.back();
    } else
      setParams(
        [...params].filter(([name]) => name !== PARAM_NAME),
        { replace: true },
      );
  }

  return { isSelected: occurrenceKey !== null, query, clearSelection };
}
