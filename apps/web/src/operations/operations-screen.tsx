import { Button } from '@mantine/core';
import { notifications } from '@mantine/notifications';
import { RotateCcw } from 'lucide-react';
import { api } from '../api/client.ts';
import { useAction } from '../api/use-action.ts';
import { formatPlural } from '../format/numbers.ts';
import { useCanWrite } from '../sign-in/session.ts';
import { Page } from '../ui/page.tsx';
import { JobsSection } from './jobs-section.tsx';
import { StatusCards } from './status-cards.tsx';

export default function OperationsScreen() {
  const canWrite = useCanWrite();
  const retryAllMutation = useAction(() => api.retryFailedJobs(), {
    invalidatedTopics: ['jobs'],
    onSuccess({ retried: retriedCount, left: remainingCount }) {
      const summary =
        retriedCount + remainingCount === 0
          ? 'No calendar is failing.'
          : `Syncing ${formatPlural(retriedCount, 'calendar')} again.`;
      notifications.show({
        message:
          remainingCount > 0 ? `${summary} The queue had no capacity for ${remainingCount} more.` : summary,
      });
    },
  });
  return (
    <Page
      title="Operations"
      description="The queue and its workers, as they are now."
      actions={
        canWrite && (
          <Button
            variant="default"
            leftSection={<RotateCcw />}
            loading={retryAllMutation.isPending}
            onClick={() => retryAllMutation.mutate()}
          >
            Retry all failed
          </Button>
        )
      }
    >
      <StatusCards />
      <JobsSection />
    </Page>
  );
}
