import { Button } from '@mantine/core';
import { api } from '../api/client.ts';
import { useAction } from '../api/use-action.ts';

/** Clears the error of a refused file, by syncing the calendar's previous source again. */
export function KeepEventsButton({ calendarId, onKept }: { calendarId: string; onKept?(): void }) {
  const refreshMutation = useAction(() => api.refreshCalendar({ calendarId }), { onSuccess: onKept });
  return (
    <Button
      size="xs"
      variant="default"
      loading={refreshMutation.isPending}
      onClick={() => refreshMutation.mutate()}
    >
      Keep the current events
    </Button>
  );
}
