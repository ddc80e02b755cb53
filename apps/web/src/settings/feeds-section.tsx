import type { PublishedFeed } from '@calbus/protocol';
import { Badge, Text } from '@mantine/core';
import { Rss } from 'lucide-react';
import { api } from '../api/client.ts';
import { formatPlural } from '../format/numbers.ts';
import { AddButton } from '../ui/add-button.tsx';
import { EmptyState } from '../ui/empty-state.tsx';
import type { Column } from '../ui/paged-table.tsx';
import { RelativeTime } from '../ui/relative-time.tsx';
import { RemoveButton } from '../ui/remove-button.tsx';
import { DetailsLink } from './details-link.tsx';
import { EditButton } from './edit-button.tsx';
import { FeedDetails } from './feed-details.tsx';
import { FeedForm } from './feed-form.tsx';
import { getUnavailableReason } from './feed-status.ts';
import { ListSection } from './list-section.tsx';
import { FEEDS } from './list-sources.ts';
import { ListedItem } from './listed-item.tsx';

const COLUMNS: Column<PublishedFeed>[] = [
  {
    title: 'Feed',
    kind: 'wide',
    renderCell: (feed) => (
      <>
        <DetailsLink
          name={feed.name}
          details={
            <ListedItem source={FEEDS} id={feed.id}>
              {(row) => <FeedDetails feed={row} />}
            </ListedItem>
          }
        />
        <Text size="xs" c="dimmed">
          {formatPlural(feed.calendars.length, 'calendar') + (feed.q ? `, only “${feed.q}”` : '')}
        </Text>
        <Text size="xs" c="red">
          {getUnavailableReason(feed)}
        </Text>
      </>
    ),
  },
  {
    title: 'Shows',
    renderCell: ({ details }) => (
      <Badge color={details ? 'yellow' : 'gray'}>{details ? 'Details' : 'Busy times'}</Badge>
    ),
  },
  {
    title: 'Published',
    isHiddenOnMobile: true,
    renderCell: ({ createdAt }) => <RelativeTime instant={createdAt} />,
  },
  {
    title: 'Actions',
    kind: 'actions',
    renderCell: (feed) => (
      <>
        <EditButton name={feed.name} form={<FeedForm feed={feed} />} />
        <RemoveButton
          actionLabel="Revoke"
          name={feed.name}
          confirmMessage="Its link stops working at once."
          removeItem={() => api.revokePublishedFeed({ feedId: feed.id })}
          invalidatedTopics={['feeds']}
        />
      </>
    ),
  },
];

export function FeedsSection() {
  return (
    <ListSection
      title="Published feeds"
      description="Several calendars as one, at a secret link."
      addButton={<AddButton label="Publish a feed" form={<FeedForm />} />}
      source={FEEDS}
      columns={COLUMNS}
      emptyState={
        <EmptyState Icon={Rss} title="Nothing is published">
          Let a client see when you are busy, without showing them with what.
        </EmptyState>
      }
    />
  );
}
