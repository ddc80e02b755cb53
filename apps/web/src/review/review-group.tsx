import type { ReviewItem, Timesheet } from '@calbus/protocol';
import { Badge, Box, Button, Group, Text, Title } from '@mantine/core';
import { useDisclosure } from '@mantine/hooks';
import { formatCount, formatPlural } from '../format/numbers.ts';
import { usePagination } from '../ui/use-pagination.tsx';
import { DecisionButtons, type DecisionHandler } from './decision-buttons.tsx';
import { ReviewRow } from './review-row.tsx';
import { REVIEW_TEXTS } from './review-texts.ts';

const COLLAPSED_ROW_COUNT = 3;
const PAGE_SIZE = 25;

interface Props {
  timesheet: Timesheet;
  /** All have the same `code`. */
  items: [ReviewItem, ...ReviewItem[]];
  pendingIds: Set<string>;
  onDecide: DecisionHandler;
}

export function ReviewGroup({ timesheet, items, pendingIds, onDecide }: Props) {
  const [{ code, blocking, decision }] = items;
  const { heading, explanation } = REVIEW_TEXTS[code];
  const [isExpanded, { toggle: toggleExpanded }] = useDisclosure();
  const { pageRows, paginationControls } = usePagination(items, PAGE_SIZE);
  const visibleItems = isExpanded ? pageRows : items.slice(0, COLLAPSED_ROW_COUNT);
  const expandLabel = isExpanded ? 'Show fewer' : `Show all ${formatCount(items.length)}`;
  return (
    <Box role="group" aria-label={heading} className="review-group">
      <Group gap="xs" px="md" py="sm" className="review-group-header">
        <Box flex="1 1 320px" miw={0}>
          <Group gap="xs">
            <Title order={3} fz="sm" tabIndex={-1}>
              {heading}
            </Title>
            <Badge size="sm" color={blocking && !decision ? 'yellow' : 'gray'}>
              {formatCount(items.length)}
              {!decision && (blocking ? ' to settle' : ' optional')}
            </Badge>
          </Group>
          {!decision && (
            <Text size="xs" c="dimmed">
              {explanation}
            </Text>
          )}
        </Box>
        {items.length > 1 && (
          <Group gap="xs">
            <DecisionButtons
              items={items}
              scope="bulk"
              subject={`${heading}, ${formatPlural(items.length, 'item')}`}
              onDecide={onDecide}
            />
          </Group>
        )}
      </Group>
      <Box component="ul" m={0} p={0}>
        {visibleItems.map((item) => (
          <ReviewRow
            key={item.id}
            timesheet={timesheet}
            item={item}
            isPending={pendingIds.has(item.id)}
            onDecide={onDecide}
          />
        ))}
      </Box>
      {isExpanded && paginationControls}
      {items.length > COLLAPSED_ROW_COUNT && (
        <Button
          size="compact-xs"
          h={24}
          mx={9}
          mb="xs"
          variant="subtle"
          aria-label={`${expandLabel}: ${heading}`}
          aria-expanded={isExpanded}
          onClick={toggleExpanded}
        >
          {expandLabel}
        </Button>
      )}
    </Box>
  );
}
