import { type Bus, publishEvent, topics } from '@calbus/bus';
import { recordJobMetrics } from './record-job-metrics.ts';
import type { JobRow } from './tables.ts';
import { toJob } from './to-job.ts';

export type ChangedJob = JobRow & {
  hasHealthChanged?: boolean;
  /** The job that was waiting for this one to end. */
  successorId?: string;
};

/** The span gets its end time in advance, because no process runs during the delay. */
function traceRetryDelay(bus: Bus, { state, traceparent, attempt, not_before }: ChangedJob): void {
  if (state !== 'retrying' || !traceparent) return;
  bus.runtime.tracing
    .startSpan('wait to retry', traceparent, { attributes: { 'calbus.job.attempt': attempt } })
    .end(undefined, Math.max(not_before.getTime(), Date.now()));
}

/** Publishes a committed change of a job. Every change but the initial insert is also logged and counted. */
export function publishJobUpdate(
  bus: Bus,
  row: ChangedJob,
  traceparent = row.traceparent ?? undefined,
): void {
  const job = toJob(row);
  publishEvent(bus, topics.jobProgress, { userId: row.user_id, job }, traceparent);
  if (row.hasHealthChanged)
    publishEvent(bus, topics.calendarHealth, { userId: row.user_id, calendarId: row.calendar_id });
  if (job.seq === 0) return;
  traceRetryDelay(bus, row);
  recordJobMetrics(bus.runtime, row);
  const { id: jobId, calendarId, traceId, attempt, error } = job;
  bus.runtime.log.info({ jobId, calendarId, traceId, attempt, code: error?.code }, `job ${job.state}`);
}
