import { Button } from '@mantine/core';
import { useAction } from '../api/use-action.ts';
import { useCalendars } from '../api/use-calendars.ts';
import { useCanWrite } from '../sign-in/session.ts';
import { Notice } from '../ui/notice.tsx';
import { isSample, removeSample, SAMPLE_TOPICS } from './sample.ts';

export function SampleNotice() {
  const calendars = useCalendars().data ?? [];
  const sampleCalendar = calendars.find(isSample);
  const removeMutation = useAction(removeSample, { invalidatedTopics: SAMPLE_TOPICS });
  const canWrite = useCanWrite();
  if (!sampleCalendar) return null;
  const hasOtherCalendars = calendars.length > 1;
  return (
    <Notice
      action={
        canWrite && (
          <Button
            size="xs"
            variant="default"
            loading={removeMutation.isPending}
            onClick={() => removeMutation.mutate(sampleCalendar.id)}
          >
            Remove the sample
          </Button>
        )
      }
    >
      {hasOtherCalendars
        ? 'Beside a calendar of your own, the sample’s events count nowhere in your timesheet. Its rates stay until you remove it.'
        : `These are sample events and rates.${canWrite ? ' Try anything, then add your own calendar.' : ''}`}
    </Notice>
  );
}
