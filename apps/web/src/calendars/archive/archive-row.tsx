import type { ArchiveItem } from '@calbus/protocol';
import { Anchor, Badge, Box, Group, Stack, Text } from '@mantine/core';
import { useDisclosure } from '@mantine/hooks';
import { Trash2 } from 'lucide-react';
import { Temporal } from 'temporal-polyfill';
import { Link } from 'wouter';
import { getStartOfMonth } from '../../format/dates.ts';
import { formatCount } from '../../format/numbers.ts';
import { BROWSER_TIME_ZONE, formatDate, formatTimeSpan } from '../../format/times.ts';
import { useCanWrite } from '../../sign-in/session.ts';
import { IconButton } from '../../ui/icon-button.tsx';
import { DiscardConfirmation } from './discard-confirmation.tsx';
import { useDiscardArchived } from './use-discard-archived.ts';

/** `start` is an instant or a date. */
const toLocalDate = (start: string): string =>
  start.includes('T')
    ? Temporal.Instant.from(start).toZonedDateTimeISO(BROWSER_TIME_ZONE).toPlainDate().toString()
    : start;

function formatItemTimes(item: ArchiveItem): string {
  const { start, lastStart, occurrenceCount } = item;
  if (occurrenceCount === 1) return formatTimeSpan(item);
  return `${formatCount(occurrenceCount)} times, from ${formatDate(toLocalDate(start))} to ${formatDate(toLocalDate(lastStart))}`;
}

export function ArchiveRow({ calendarId, item }: { calendarId: string; item: ArchiveItem }) {
  const canWrite = useCanWrite();
  const [isConfirming, confirmation] = useDisclosure();
  const discardMutation = useDiscardArchived(calendarId);
  const title = item.summary || 'Untitled';
  const firstDate = toLocalDate(item.start);
  const [href, linkLabel] =
    item.state === 'removed'
      ? [
          `/app/timesheet?from=${getStartOfMonth(firstDate)}`,
          canWrite ? 'Restore in the timesheet' : 'View the timesheet',
        ]
      : [`/app/schedule?date=${firstDate}&calendars=${calendarId}`, 'View in the schedule'];
  return (
    <Stack component="li" gap="xs" py="xs" className="archive-item">
      <Group wrap="nowrap" gap="xs" align="flex-start">
        <Box flex={1}>
          <Text fw={500} className="wrapped-text">
            {title}
          </Text>
          <Text size="xs" c="dimmed">
            {formatItemTimes(item)}
          </Text>
          <Anchor component={Link} href={href} size="xs">
            {linkLabel}
          </Anchor>
        </Box>
        <Badge mt={4} color={item.state === 'removed' ? 'gray' : undefined}>
          {item.state === 'removed' ? 'Removed' : 'Archived'}
        </Badge>
        {canWrite && (
          <IconButton label={`Discard ${title}`} onClick={confirmation.toggle}>
            <Trash2 />
          </IconButton>
        )}
      </Group>
      {isConfirming && (
        <form
          onSubmit={(event) => {
            event.preventDefault();
            discardMutation.mutate({ item: item.id });
          }}
        >
          <DiscardConfirmation
            submitLabel="Discard"
            isPending={discardMutation.isPending}
            onCancel={confirmation.close}
          />
        </form>
      )}
    </Stack>
  );
}
