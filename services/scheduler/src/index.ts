import { connectBus, publishEvent, topics } from '@calbus/bus';
import { pruneUploads } from '@calbus/calendars';
import { pruneHistory } from '@calbus/history/retention';
import {
  compactJobCounts,
  JobQueue,
  listReadyJobIds,
  listWidePauses,
  pruneEndedJobs,
  pruneHostPauses,
} from '@calbus/jobs';
import type { ServiceEntryPoint } from '@calbus/runtime';
import { connectDatabase } from '@calbus/store';
import { createAckedMessageSweeper } from './acked-message-sweeper.ts';
import { BusReconciler } from './bus-reconciler.ts';
import { discardOrphanedBodies } from './discard-orphaned-bodies.ts';
import { checkPendingWork, type PendingWork } from './pending-work.ts';
import { createDueRefreshStarter } from './start-due-refreshes.ts';

const POLL_INTERVAL_MS = 200;
/** Added to the poll interval. The sum is no longer than the shortest retry delay, so no retry starts late. */
const IDLE_DELAY_MS = 700;
const READY_JOBS_PER_BATCH = 500;
const LOSS_SEARCH_INTERVAL_MS = 2000;
const LOSS_RESOLUTION_INTERVAL_MS = 500;
const PAUSE_PUBLISH_INTERVAL_MS = 2000;
const BUS_CLEANUP_INTERVAL_MS = 10_000;
const PRUNE_INTERVAL_MS = 600_000;

/** Runs the time-driven tasks. Each is safe to run in many processes concurrently. */
export const start: ServiceEntryPoint = async (runtime) => {
  const { settings, shutdownSignal } = runtime;
  const db = await connectDatabase(runtime);
  const bus = await connectBus(runtime);
  const queue = new JobQueue(db, bus);

  let pendingWork: PendingWork = { hasUnfinishedJobs: true, hasDueCalendars: true };
  runtime.runPeriodicTask(POLL_INTERVAL_MS, 'dispatch ready jobs', async () => {
    pendingWork = await checkPendingWork(db);
    if (!pendingWork.hasUnfinishedJobs) return runtime.sleepUnlessStopped(IDLE_DELAY_MS);
    while (bus.isConnected && !shutdownSignal.aborted) {
      const jobIds = await listReadyJobIds(db, READY_JOBS_PER_BATCH);
      await Promise.all(jobIds.map(queue.dispatchJob));
      if (jobIds.length < READY_JOBS_PER_BATCH) return;
    }
  });
  const startDueRefreshes = createDueRefreshStarter(db, queue, runtime);
  runtime.runPeriodicTask(POLL_INTERVAL_MS, 'start due refreshes', async () => {
    if (pendingWork.hasDueCalendars) await startDueRefreshes();
  });

  /** Skips `runTask` while the queue is empty. */
  function runQueueTask(intervalMs: number, taskName: string, runTask: () => Promise<void>): void {
    runtime.runPeriodicTask(intervalMs, taskName, async () => pendingWork.hasUnfinishedJobs && runTask());
  }

  const reconciler = new BusReconciler(db, bus, queue);
  runQueueTask(LOSS_SEARCH_INTERVAL_MS, 'find lost jobs', () => reconciler.findSuspectedLosses());
  runQueueTask(LOSS_RESOLUTION_INTERVAL_MS, 'requeue lost jobs', () => reconciler.resolveSuspectedLosses());
  runQueueTask(PAUSE_PUBLISH_INTERVAL_MS, 'publish host pauses', async () => {
    for (const pause of await listWidePauses(db)) publishEvent(bus, topics.hostPaused, pause);
  });
  runtime.runPeriodicTask(
    BUS_CLEANUP_INTERVAL_MS,
    'delete acknowledged messages',
    createAckedMessageSweeper(bus),
  );
  runtime.runPeriodicTask(BUS_CLEANUP_INTERVAL_MS, 'discard orphaned bodies', () =>
    discardOrphanedBodies(db, bus),
  );

  const pruneTasks = {
    'prune jobs': () => pruneEndedJobs(db, settings.CALBUS_JOB_RETENTION_DAYS, shutdownSignal),
    'compact job counts': () => compactJobCounts(db),
    'prune host pauses': () => pruneHostPauses(db),
    'prune uploads': () => pruneUploads(db),
    'prune history': () => pruneHistory(db, { abortSignal: shutdownSignal }),
  };
  for (const [taskName, runTask] of Object.entries(pruneTasks))
    runtime.runPeriodicTask(PRUNE_INTERVAL_MS, taskName, runTask);
  return {};
};
