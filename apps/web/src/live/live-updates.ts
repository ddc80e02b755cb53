import type { Calendar, Job } from '@calbus/client';
import type { Query } from '@tanstack/react-query';
import { api } from '../api/client.ts';
import {
  clearSession,
  invalidateMatchingQueries,
  invalidateTopics,
  type QueryTopic,
  queryClient,
} from '../api/query-client.ts';
import { createBatcher } from './batcher.ts';
import { emitJobEnd, updateLiveState } from './live-store.ts';
import { refetchCalendars } from './refetch-calendars.ts';
import { TOPICS_BY_RESOURCE } from './resource-topics.ts';

/** A timesheet lists stale calendars and a published feed its unsynced ones, so both depend on the sync status. */
function hasSyncStatusChanged({ calendarId, state }: Job): boolean {
  const calendar = queryClient.getQueryData<Calendar[]>(['calendars'])?.find(({ id }) => id === calendarId);
  return !calendar?.lastSuccessAt || Boolean(calendar.lastError) !== (state === 'failed');
}

/** An event query lists its calendars in `meta.calendarIds`. Without that list it depends on all calendars. */
function isDependentOnCalendars(calendarIds: string[], { queryKey: [topic], meta }: Query): boolean {
  if (topic !== 'occurrences' && topic !== 'history') return false;
  const queryCalendarIds = meta?.calendarIds as string[] | undefined;
  return queryCalendarIds?.some((id) => calendarIds.includes(id)) ?? true;
}

/**
 * Updates the query cache from socket events, throttled so that a burst of syncs cannot raise the refetch rate.
 * Returns a function that unsubscribes.
 */
export function subscribeToLiveUpdates(): () => void {
  const socket = api.connect({ maxRetryMs: 3000 });
  const runningJobs = new Map<string, Job>();
  const publishRunningJobs = createBatcher<void>(150, () =>
    updateLiveState({ runningJobs: new Map(runningJobs) }),
  );
  // One batcher per topic, so that a slow timesheet does not delay other queries.
  const batchersByTopic = new Map<QueryTopic, () => void>();
  function enqueueTopicInvalidation(...topics: QueryTopic[]): void {
    for (const topic of topics) {
      const enqueue = batchersByTopic.get(topic) ?? createBatcher<void>(1000, () => invalidateTopics(topic));
      batchersByTopic.set(topic, enqueue);
      enqueue();
    }
  }
  const enqueueEventInvalidation = createBatcher<string>(1000, (ids) =>
    invalidateMatchingQueries((query) => isDependentOnCalendars(ids, query)),
  );
  const enqueueCalendarRefetch = createBatcher<string>(500, async (calendarIds) => {
    await refetchCalendars(calendarIds);
    publishRunningJobs();
  });

  socket.on('progress', ({ job }) => {
    enqueueTopicInvalidation('jobs');
    if (job.running) {
      runningJobs.set(job.calendarId, job);
      return publishRunningJobs();
    }
    if (runningJobs.get(job.calendarId)?.id === job.id) runningJobs.delete(job.calendarId);
    emitJobEnd(job);
    if (hasSyncStatusChanged(job)) enqueueTopicInvalidation('timesheet', 'feeds');
    enqueueCalendarRefetch(job.calendarId);
  });
  socket.on('calendarChanged', ({ calendarId }) => {
    enqueueEventInvalidation(calendarId);
    enqueueTopicInvalidation('timesheet');
  });
  socket.on('resourcesChanged', ({ resources }) =>
    enqueueTopicInvalidation(...new Set(resources.flatMap((resource) => TOPICS_BY_RESOURCE[resource] ?? []))),
  );
  socket.on('state', ({ state, error }) => {
    updateLiveState({ socketState: state });
    if (error?.status === 401) clearSession();
  });

  // Events that occurred before the subscription was established are not delivered.
  const invalidateAllQueries = () => void invalidateMatchingQueries(() => true);
  socket.on('resumed', invalidateAllQueries);
  let retryTimer: ReturnType<typeof setTimeout>;
  function subscribeWithRetry(): void {
    Promise.all([socket.subscribeToAll(), socket.subscribeToResources()]).then(invalidateAllQueries, () => {
      if (socket.state !== 'closed') retryTimer = setTimeout(subscribeWithRetry, 2000);
    });
  }
  subscribeWithRetry();

  return () => {
    clearTimeout(retryTimer);
    socket.close();
    updateLiveState({ socketState: 'connecting', runningJobs: new Map() });
  };
}
