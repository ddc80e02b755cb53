import { Modal, Text } from '@mantine/core';
import { QueryBoundary } from '../ui/query-boundary.tsx';
import { getOccurrenceTitle, OccurrenceDetails } from './occurrence-details.tsx';
import { useSelectedOccurrence } from './use-selected-occurrence.ts';

export function OccurrenceDialog({ getDayHref }: { getDayHref: ((date: string) => string) | undefined }) {
  const { isSelected, query, clearSelection } = useSelectedOccurrence();
  return (
    <Modal
      opened={isSelected}
      onClose={clearSelection}
      title={query.data ? getOccurrenceTitle(query.data) : 'Event'}
      size={540}
      // The content is gone as soon as the selection is cleared.
      transitionProps={{ exitDuration: 0 }}
    >
      <QueryBoundary query={query}>
        {(occurrence) =>
          occurrence ? (
            <OccurrenceDetails occurrence={occurrence} getDayHref={getDayHref} />
          ) : (
            <Text>This event is no longer at that time. It was moved, cancelled or deleted.</Text>
          )
        }
      </QueryBoundary>
    </Modal>
  );
}
