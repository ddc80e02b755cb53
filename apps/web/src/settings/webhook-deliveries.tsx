import type { DeliveryState, Webhook } from '@calbus/protocol';
import { Button, Group, SegmentedControl, Stack, Text } from '@mantine/core';
import { keepPreviousData, useQuery } from '@tanstack/react-query';
import { Send } from 'lucide-react';
import { useState } from 'react';
import { api } from '../api/client.ts';
import { useAction } from '../api/use-action.ts';
import { useCanWrite } from '../sign-in/session.ts';
import { EmptyState } from '../ui/empty-state.tsx';
import { Notice } from '../ui/notice.tsx';
import { QueryBoundary } from '../ui/query-boundary.tsx';
import { DELIVERY_PAGE_SIZE, DeliveriesTable } from './deliveries-table.tsx';

const FILTERS: Record<string, DeliveryState | undefined> = {
  All: undefined,
  Waiting: 'pending',
  Delivered: 'delivered',
  Failed: 'failed',
};

export function WebhookDeliveries({ webhook }: { webhook: Webhook }) {
  const { id: webhookId, paused } = webhook;
  const canSend = useCanWrite() && !paused;
  // `cursors` has the cursor of each page after the first, up to the displayed one.
  const [{ filter, cursors }, setView] = useState({ filter: 'All', cursors: [] as string[] });
  const params = { webhookId, state: FILTERS[filter], cursor: cursors.at(-1), limit: DELIVERY_PAGE_SIZE };
  const deliveriesQuery = useQuery({
    queryKey: ['webhooks', params],
    queryFn: ({ signal }) => api.listDeliveries(params, { signal }),
    placeholderData: keepPreviousData,
  });
  const testMutation = useAction(() => api.testWebhook({ webhookId }), {
    invalidatedTopics: ['webhooks'],
    onSuccess: () => setView({ filter: 'All', cursors: [] }),
  });
  const { data, isPlaceholderData } = deliveriesQuery;
  const nextCursor = isPlaceholderData ? null : data?.next;
  const emptyState =
    filter === 'All' && cursors.length === 0 ? (
      <EmptyState Icon={Send} title="Nothing has been sent">
        Messages appear here as your calendars change.
      </EmptyState>
    ) : (
      <EmptyState Icon={Send} title="No such deliveries">
        Choose another filter or page.
      </EmptyState>
    );
  return (
    <Stack>
      {paused && <Notice color="gray">This webhook is paused. Its messages wait until it is resumed.</Notice>}
      <Group justify="space-between" gap="xs">
        <SegmentedControl
          aria-label="Show"
          size="xs"
          data={Object.keys(FILTERS)}
          value={filter}
          onChange={(value) => setView({ filter: value, cursors: [] })}
        />
        {canSend && (
          <Button size="xs" loading={testMutation.isPending} onClick={() => testMutation.mutate()}>
            Send a test
          </Button>
        )}
      </Group>
      <QueryBoundary query={deliveriesQuery}>
        {({ items }) => (
          <DeliveriesTable
            // Another page replaces the rows even under the pointer.
            key={isPlaceholderData ? undefined : JSON.stringify(params)}
            deliveries={items}
            webhook={webhook}
            canSend={canSend}
            emptyState={emptyState}
          />
        )}
      </QueryBoundary>
      {(cursors.length > 0 || data?.next) && (
        <Group justify="flex-end" gap="xs">
          <Text c="dimmed" mr="auto">
            Page {cursors.length + 1}
          </Text>
          <Button
            size="xs"
            variant="default"
            disabled={cursors.length === 0}
            onClick={() => setView({ filter, cursors: cursors.slice(0, -1) })}
          >
            Newer
          </Button>
          <Button
            size="xs"
            variant="default"
            disabled={!isPlaceholderData && !nextCursor}
            // Unlike `disabled`, this keeps the focus while a page loads.
            aria-disabled={isPlaceholderData}
            onClick={() => nextCursor && setView({ filter, cursors: [...cursors, nextCursor] })}
          >
            Older
          </Button>
        </Group>
      )}
    </Stack>
  );
}
