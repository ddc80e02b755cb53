import type { Job } from '@calbus/client';
import { Button, type ButtonProps, Flex } from '@mantine/core';
import { ExternalLink } from 'lucide-react';
import { api } from '../api/client.ts';
import { useAction } from '../api/use-action.ts';
import { useRunningJob } from '../live/live-store.ts';
import { useCanWrite, useIdentity } from '../sign-in/session.ts';

/** A hidden button keeps its position, so that no other action ever appears under the pointer. */
const getSlotProps = (isVisible: boolean): ButtonProps => ({
  size: 'compact-xs',
  h: 26,
  px: 'xs',
  variant: 'default',
  style: { visibility: isVisible ? undefined : 'hidden' },
});

export function JobActions({ job, isSuperseded }: { job: Job; isSuperseded: boolean }) {
  const { id: jobId, calendarId, running, state, traceId } = job;
  const jaegerUrl = useIdentity()?.jaegerUrl;
  const canWrite = useCanWrite();
  const isCalendarSyncing = useRunningJob(calendarId) !== undefined;
  const cancelMutation = useAction(() => api.cancelJob({ jobId }), { invalidatedTopics: ['jobs'] });
  const retryMutation = useAction(() => api.retryJob({ jobId }), { invalidatedTopics: ['jobs'] });
  const canRetry = (state === 'failed' || state === 'cancelled') && !isSuperseded && !isCalendarSyncing;
  return (
    <Flex gap={4} justify="flex-end" direction={{ base: 'column', sm: 'row' }}>
      {canWrite && (
        <>
          <Button
            {...getSlotProps(running)}
            loading={cancelMutation.isPending}
            onClick={() => cancelMutation.mutate()}
          >
            Cancel
          </Button>
          <Button
            {...getSlotProps(canRetry)}
            loading={retryMutation.isPending}
            onClick={() => retryMutation.mutate()}
          >
            Retry
          </Button>
        </>
      )}
      {jaegerUrl && (
        <Button
          {...getSlotProps(traceId !== null)}
          component="a"
          href={`${jaegerUrl}/trace/${traceId}`}
          target="_blank"
          rel="noreferrer"
          variant="subtle"
          rightSection={<ExternalLink size={13} />}
        >
          Trace
        </Button>
      )}
    </Flex>
  );
}
