import { scheduleRefreshes } from '@calbus/calendars';
import { DueCalendarScan, enqueueDueRefreshes, type JobQueue } from '@calbus/jobs';
import { isolateFailures, type Runtime } from '@calbus/runtime';
import type { Database } from '@calbus/store';

const FAILED_ENQUEUE_DELAY_SECONDS = 3600;

/** A scan's reads take longer the more jobs are waiting, so the delay after it is proportional to their duration. */
const SCAN_DELAY_FACTOR = 20;
const MAX_SCAN_DELAY_MS = 1000;
/** Calendars can become due as fast as a scan advances, and only a new scan revisits those that it skipped. */
const MAX_SCAN_DURATION_MS = 2000;

/** The returned function enqueues as many due calendars as the scheduled lane admits. */
export function createDueRefreshStarter(
  db: Database,
  queue: JobQueue,
  runtime: Runtime,
): () => Promise<void> {
  let scan: DueCalendarScan | undefined;

  async function enqueueBatch(calendarIds: string[]): Promise<number> {
    const { claimedCount, getJobs } = await queue.runTransaction((transaction) =>
      enqueueDueRefreshes(transaction, runtime.tracing, calendarIds),
    );
    for (const job of getJobs()) queue.publishChange(job);
    return claimedCount;
  }

  async function postponeRefresh(calendarId: string, error: unknown): Promise<number> {
    runtime.logError('enqueue a refresh', error, { calendarId });
    await scheduleRefreshes(db, [calendarId], FAILED_ENQUEUE_DELAY_SECONDS);
    return 1;
  }

  return async () => {
    scan = new DueCalendarScan(db, runtime.settings, scan);
    const deadlineMs = performance.now() + MAX_SCAN_DURATION_MS;
    let readDurationMs = 0;
    while (!runtime.shutdownSignal.aborted && performance.now() < deadlineMs) {
      const startTimeMs = performance.now();
      const calendarIds = await scan.readBatch();
      readDurationMs += performance.now() - startTimeMs;
      const claimedCounts = await isolateFailures(calendarIds, enqueueBatch, postponeRefresh);
      // None are claimed at the end of the scan, or if another scheduler is ahead.
      if (!claimedCounts.some(Boolean))
        return runtime.sleepUnlessStopped(Math.min(readDurationMs * SCAN_DELAY_FACTOR, MAX_SCAN_DELAY_MS));
    }
  };
}
