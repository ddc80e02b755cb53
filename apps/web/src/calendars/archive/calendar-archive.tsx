import { Box, Button, Stack, Text } from '@mantine/core';
import { useDisclosure } from '@mantine/hooks';
import { useInfiniteQuery } from '@tanstack/react-query';
import { Archive } from 'lucide-react';
import { api } from '../../api/client.ts';
import { useCanWrite } from '../../sign-in/session.ts';
import { EmptyState } from '../../ui/empty-state.tsx';
import { QueryBoundary } from '../../ui/query-boundary.tsx';
import { ArchiveRow } from './archive-row.tsx';
import { DiscardPeriodForm } from './discard-period-form.tsx';

export function CalendarArchive({ calendarId }: { calendarId: string }) {
  const canWrite = useCanWrite();
  const [isDiscarding, discardForm] = useDisclosure();
  const archiveQuery = useInfiniteQuery({
    queryKey: ['history', calendarId, 'archive'],
    meta: { calendarIds: [calendarId] },
    queryFn: ({ pageParam, signal }) =>
      api.listArchive({ calendarId, limit: 50, cursor: pageParam }, { signal }),
    initialPageParam: undefined as string | undefined,
    getNextPageParam: ({ next }) => next,
    // The API orders by day only.
    select: ({ pages }) => pages.flatMap(({ items }) => items).sort((a, b) => b.start.localeCompare(a.start)),
  });
  return (
    <QueryBoundary query={archiveQuery}>
      {(items) =>
        items.length === 0 && !archiveQuery.hasNextPage ? (
          <EmptyState Icon={Archive} title="The archive is empty">
            Some feeds list only the last few months. Past events that leave this one are kept here.
          </EmptyState>
        ) : (
          <Stack gap="sm">
            <Text c="dimmed">
              These past events have left the feed. <b>Archived</b> ones stay in your schedule. <b>Removed</b>{' '}
              ones may have been deleted, so they are hidden. If one was billable, Review in its month’s
              timesheet can restore its hours.
            </Text>
            {canWrite && !isDiscarding && (
              <Button size="xs" variant="default" mr="auto" onClick={discardForm.open}>
                Discard a period or all
              </Button>
            )}
            {isDiscarding && <DiscardPeriodForm calendarId={calendarId} onClose={discardForm.close} />}
            <Box component="ul" aria-label="Archive" m={0} p={0}>
              {items.map((item) => (
                <ArchiveRow key={item.id} calendarId={calendarId} item={item} />
              ))}
            </Box>
            {archiveQuery.hasNextPage && (
              <Button
                variant="default"
                loading={archiveQuery.isFetchingNextPage}
                onClick={() => archiveQuery.fetchNextPage()}
              >
                Show earlier events
              </Button>
            )}
          </Stack>
        )
      }
    </QueryBoundary>
  );
}
