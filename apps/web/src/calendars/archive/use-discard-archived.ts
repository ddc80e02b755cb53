import type { ArchiveFilter } from '@calbus/protocol';
import { notifications } from '@mantine/notifications';
import { api } from '../../api/client.ts';
import { useAction } from '../../api/use-action.ts';
import { formatPlural } from '../../format/numbers.ts';

export const useDiscardArchived = (calendarId: string, onDiscarded?: () => void) =>
  useAction((filter: ArchiveFilter) => api.discardArchived({ calendarId, ...filter }), {
    invalidatedTopics: ['history', 'occurrences', 'timesheet'],
    onSuccess({ discarded }) {
      const message =
        discarded > 0
          ? `Discarded ${formatPlural(discarded, 'event')}.`
          : 'Nothing was discarded, because the archive has no such event.';
      notifications.show({ message });
      onDiscarded?.();
    },
  });
