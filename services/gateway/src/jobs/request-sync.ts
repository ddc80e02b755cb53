import { type SyncRequest, toJob } from '@calbus/jobs';
import { createUnavailableError, type Job } from '@calbus/protocol';
import { getElapsedSeconds } from '@calbus/runtime';
import type { Call } from '../commands/command.ts';
import type { Context } from '../context.ts';

/**
 * Enqueues a sync. The caller must not await anything else before it replies, because the reply must reach a
 * socket before the job's first progress event.
 */
export async function requestSync(
  { queue, health, jobEvents, runtime }: Context,
  { userId, signal, traceparent }: Call,
  request: Omit<SyncRequest, keyof Call>,
): Promise<Job> {
  if (!health.isBusUp) throw createUnavailableError('bus');
  jobEvents.ensureSubscription(userId);
  const startTime = performance.now();
  try {
    const job = toJob(await queue.enqueueSync({ userId, signal, traceparent, ...request }));
    // The caller's next request may arrive before the relay's first event.
    setImmediate(() => jobEvents.handleAdmission({ userId, job }, traceparent));
    return job;
  } finally {
    runtime.metrics.enqueueWaitDuration.record(getElapsedSeconds(startTime));
  }
}
