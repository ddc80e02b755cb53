import type { Period, Suggestions } from '@calbus/protocol';
import { useQuery } from '@tanstack/react-query';
import { api } from '../api/client.ts';
import { queryClient } from '../api/query-client.ts';

const QUERY_KEY = ['timesheet', 'suggestions'];

/** Disabled while the timesheet is filtered by `client`, because it then shows no unassigned time. */
export const useSuggestions = ({ from, to }: Period, client: string | null | undefined) =>
  useQuery({
    queryKey: [...QUERY_KEY, { from, to }],
    queryFn: ({ signal }) => api.listSuggestions({ from, to }, { signal }),
    enabled: !client,
    meta: { isDeferred: true },
  });

/** Hides an accepted suggestion until the list is refetched. A response in flight may still list it. */
export async function removeCachedSuggestion(id: string): Promise<void> {
  await queryClient.cancelQueries({ queryKey: QUERY_KEY });
  queryClient.setQueriesData<Suggestions>(
    { queryKey: QUERY_KEY },
    (data) => data && { ...data, items: data.items.filter((item) => item.id !== id) },
  );
}
