import type { Webhook } from '@calbus/protocol';
import { Text } from '@mantine/core';
import { List, Pause, Play, Webhook as WebhookIcon } from 'lucide-react';
import { api } from '../api/client.ts';
import { useAction } from '../api/use-action.ts';
import { useCanWrite } from '../sign-in/session.ts';
import { AddButton } from '../ui/add-button.tsx';
import { openDialog } from '../ui/dialog-form.tsx';
import { EmptyState } from '../ui/empty-state.tsx';
import { IconButton } from '../ui/icon-button.tsx';
import type { Column } from '../ui/paged-table.tsx';
import { RelativeTime } from '../ui/relative-time.tsx';
import { RemoveButton } from '../ui/remove-button.tsx';
import { DetailsLink } from './details-link.tsx';
import { EditButton } from './edit-button.tsx';
import { ListSection } from './list-section.tsx';
import { WEBHOOKS } from './list-sources.ts';
import { ListedItem } from './listed-item.tsx';
import { WebhookDeliveries } from './webhook-deliveries.tsx';
import { WebhookDetails } from './webhook-details.tsx';
import { WebhookForm } from './webhook-form.tsx';
import { getWebhookName, getWebhookProblem, WebhookStatus } from './webhook-status.tsx';

function WebhookActions({ webhook }: { webhook: Webhook }) {
  const { id: webhookId, paused } = webhook;
  const canWrite = useCanWrite();
  const togglePauseMutation = useAction(() => api.updateWebhook({ webhookId, paused: !paused }), {
    invalidatedTopics: ['webhooks'],
  });
  const name = getWebhookName(webhook);
  const deliveries = (
    <ListedItem source={WEBHOOKS} id={webhookId}>
      {(row) => <WebhookDeliveries webhook={row} />}
    </ListedItem>
  );
  return (
    <>
      <IconButton
        label={`Deliveries to ${name}`}
        onClick={() => openDialog(`Deliveries to ${name}`, deliveries, 800)}
      >
        <List />
      </IconButton>
      <EditButton name={name} form={<WebhookForm webhook={webhook} />} />
      {canWrite && (
        <IconButton
          label={`${paused ? 'Resume' : 'Pause'} ${name}`}
          loading={togglePauseMutation.isPending}
          onClick={() => togglePauseMutation.mutate()}
        >
          {paused ? <Play /> : <Pause />}
        </IconButton>
      )}
      <RemoveButton
        actionLabel="Delete"
        name={name}
        confirmMessage="Messages that are still waiting will not be sent."
        removeItem={() => api.deleteWebhook({ webhookId })}
        invalidatedTopics={['webhooks']}
      />
    </>
  );
}

const COLUMNS: Column<Webhook>[] = [
  {
    title: 'Webhook',
    kind: 'wide',
    renderCell: (webhook) => (
      <>
        <DetailsLink
          name={getWebhookName(webhook)}
          details={
            <ListedItem source={WEBHOOKS} id={webhook.id}>
              {(row) => <WebhookDetails webhook={row} />}
            </ListedItem>
          }
        />
        <Text size="xs" c="dimmed">
          {getWebhookProblem(webhook) ?? (webhook.name && webhook.url)}
        </Text>
      </>
    ),
  },
  { title: 'Status', renderCell: (webhook) => <WebhookStatus webhook={webhook} /> },
  {
    title: 'Last delivered',
    isHiddenOnMobile: true,
    renderCell: ({ lastSuccessAt }) => (lastSuccessAt ? <RelativeTime instant={lastSuccessAt} /> : 'Never'),
  },
  { title: 'Actions', kind: 'actions', renderCell: (webhook) => <WebhookActions webhook={webhook} /> },
];

export function WebhooksSection() {
  return (
    <ListSection
      title="Webhooks"
      description="Signed messages about what changed, retried until they arrive."
      addButton={<AddButton label="Add a webhook" form={<WebhookForm />} />}
      source={WEBHOOKS}
      columns={COLUMNS}
      emptyState={
        <EmptyState Icon={WebhookIcon} title="No webhooks yet">
          Add a URL, and calbus notifies it of each event that is added, changed or removed.
        </EmptyState>
      }
    />
  );
}
