import type { CalendarChange } from '@calbus/protocol';
import { Button, Stack, Text } from '@mantine/core';
import { useInfiniteQuery } from '@tanstack/react-query';
import { api } from '../api/client.ts';
import { BROWSER_TIME_ZONE, formatDateTime } from '../format/times.ts';
import { QueryBoundary } from '../ui/query-boundary.tsx';
import { ChangeItem } from './change-item.tsx';
import { describeChanges } from './describe-change.ts';

function groupByVersion(changes: CalendarChange[]): CalendarChange[][] {
  const changesByVersion = new Map<number, CalendarChange[]>();
  for (const change of changes)
    changesByVersion.set(change.version, [...(changesByVersion.get(change.version) ?? []), change]);
  return [...changesByVersion.values()];
}

export function CalendarHistory({ calendarId }: { calendarId: string }) {
  const historyQuery = useInfiniteQuery({
    queryKey: ['history', calendarId],
    meta: { calendarIds: [calendarId] },
    queryFn: ({ pageParam, signal }) =>
      api.listCalendarChanges(
        { calendarId, limit: 50, cursor: pageParam, tz: BROWSER_TIME_ZONE, compare: true },
        { signal },
      ),
    initialPageParam: undefined as string | undefined,
    getNextPageParam: ({ next }) => next,
    select: ({ pages }) => groupByVersion(pages.flatMap(({ items }) => items)),
  });
  return (
    <QueryBoundary query={historyQuery}>
      {(versions) => (
        <Stack gap="lg">
          {versions.length === 0 && (
            <Text c="dimmed">Nothing yet. What moves, appears or goes will be listed here.</Text>
          )}
          {versions.map((changes) => {
            const { version, at: changedAt } = changes[0] as CalendarChange;
            return (
              <Stack key={version} gap="xs">
                <Text size="xs" fw={600} c="dimmed">
                  {formatDateTime(changedAt)} · {version === 1 ? 'First sync' : `Version ${version}`}
                </Text>
                {describeChanges(changes).map((description, index) => (
                  // `index` is the key because a version's changes are immutable and may have no UID.
                  <ChangeItem key={index} description={description} />
                ))}
              </Stack>
            );
          })}
          {historyQuery.hasNextPage && (
            <Button
              variant="default"
              loading={historyQuery.isFetchingNextPage}
              onClick={() => historyQuery.fetchNextPage()}
            >
              Show earlier changes
            </Button>
          )}
        </Stack>
      )}
    </QueryBoundary>
  );
}
