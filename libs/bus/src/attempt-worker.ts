import { ApiError, type AttemptOutcome, isUnavailableError, Lane } from '@calbus/protocol';
import { getElapsedSeconds } from '@calbus/runtime';
import { LRUCache } from 'lru-cache';
import { Attempt, AttemptError } from './attempt.ts';
import type { Bus } from './bus.ts';
import { waitForReconnect } from './connection.ts';
import { formatDispatchKey } from './dispatch-key.ts';
import { DeferralError } from './errors.ts';
import { QueueWorker, type QueueWorkerOptions } from './queue-worker.ts';
import { publishEvent, subscribeToTopic, topics } from './topics.ts';
import { publishOutcome, type WorkMessage } from './work-messages.ts';

const STAGE_BY_STEP = { fetch: 'fetching', parse: 'parsing' } as const;
const DISPATCH_ABORTED = new Error('The job was cancelled or requeued.');
const MAX_ABORTED_DISPATCHES = 20_000;

type AttemptStep = keyof typeof STAGE_BY_STEP;

/** The handler published the next command. The message keeps its slot until `slotRelease` resolves. */
export interface Forwarded {
  kind: 'forwarded';
  slotRelease: Promise<void>;
}

/** Undefined if the handler completed the job, or the dispatch is obsolete. */
export type AttemptResult = AttemptOutcome | Forwarded | undefined;

function toAttemptOutcome(error: unknown): AttemptOutcome | undefined {
  if (error instanceof DeferralError) return { kind: 'deferred', reason: error.reason };
  if (isUnavailableError(error)) return { kind: 'deferred', reason: 'outage' };
  const attemptError = error instanceof ApiError ? new AttemptError(error, false) : error;
  if (!(attemptError instanceof AttemptError)) return undefined;
  return {
    kind: 'failed',
    error: attemptError.error,
    transient: attemptError.isTransient,
    pauseSeconds: attemptError.pauseSeconds,
  };
}

/** Returns a worker for each lane, which runs `handleAttempt` for each command and publishes its outcome. */
export function createAttemptWorkers<S extends AttemptStep>(
  bus: Bus,
  options: QueueWorkerOptions<S>,
  handleAttempt: (attempt: Attempt, workMessage: WorkMessage<S>) => Promise<AttemptResult>,
): Map<Lane, QueueWorker<S>> {
  const { runtime } = bus;
  const { CALBUS_JOB_TIMEOUT_MS, CALBUS_DRAIN_MS } = runtime.settings;
  const stage = STAGE_BY_STEP[options.step];
  const controllersByDispatchKey = new Map<string, AbortController>();
  /** A command may arrive or start after its abort event. */
  const abortedDispatchKeys = new LRUCache<string, true>({ max: MAX_ABORTED_DISPATCHES });
  const timeoutMessage = `The sync took longer than ${CALBUS_JOB_TIMEOUT_MS / 1000} s (CALBUS_JOB_TIMEOUT_MS).`;
  const timeoutError = new AttemptError({ code: 'timeout', message: timeoutMessage }, true);

  function reportCrash(error: unknown, { job }: Attempt['dispatch']): AttemptOutcome {
    runtime.logError(options.step, error, { jobId: job.id, traceId: job.traceId });
    const message = `The ${runtime.name} crashed on this feed. Its log has the cause.`;
    return { kind: 'failed', error: { code: 'worker_crashed', message }, transient: true };
  }

  async function runAttempt(attempt: Attempt, workMessage: WorkMessage<S>): Promise<AttemptResult> {
    if (abortedDispatchKeys.has(attempt.dispatchKey)) return undefined;
    // This feed may have crashed the previous worker, so the job is requeued, which counts the lost worker.
    if (workMessage.isRedelivered) {
      const { job, epoch } = workMessage.command;
      publishEvent(bus, topics.dispatchAborted, { jobId: job.id, epoch });
      return { kind: 'deferred', reason: 'interrupted' };
    }
    if (runtime.shutdownSignal.aborted) return { kind: 'deferred', reason: 'draining' };
    try {
      return await handleAttempt(attempt, workMessage);
    } catch (error) {
      const cause = attempt.signal.aborted ? attempt.signal.reason : error;
      return cause === DISPATCH_ABORTED
        ? undefined
        : (toAttemptOutcome(cause) ?? reportCrash(cause, attempt.dispatch));
    }
  }

  async function handleMessage(workMessage: WorkMessage<S>): Promise<void> {
    const { command, span } = workMessage;
    const controller = new AbortController();
    const attempt = new Attempt(bus, stage, command, span, controller.signal);
    const deadlineTimer = setTimeout(
      () => controller.abort(timeoutError),
      CALBUS_JOB_TIMEOUT_MS - command.spentMs,
    );
    if (!workMessage.isRedelivered) controllersByDispatchKey.set(attempt.dispatchKey, controller);
    if (command.spentMs === 0) {
      const queuedSeconds = Math.max(Date.now() - command.dispatchTime, 0) / 1000;
      runtime.metrics.stageDuration.record(queuedSeconds, { stage: 'queued' });
    }
    const startTimeMs = performance.now();
    const result = await runAttempt(attempt, workMessage);
    runtime.metrics.stageDuration.record(getElapsedSeconds(startTimeMs), { stage });
    if (!workMessage.isRedelivered) controllersByDispatchKey.delete(attempt.dispatchKey);
    clearTimeout(deadlineTimer);
    attempt.cancelPendingProgress();
    span.end(result?.kind === 'failed' ? result.error : undefined);
    if (!result || result.kind === 'forwarded') return result?.slotRelease;
    // While disconnected, both the outcome and the ack would be dropped, and the job would count a lost
    // worker.
    await waitForReconnect(bus);
    publishOutcome(bus, { outcome: result, ...attempt.dispatch }, span.traceparent);
  }

  subscribeToTopic(bus, topics.dispatchAborted, {}, ({ jobId, epoch }) => {
    const dispatchKey = formatDispatchKey(jobId, epoch);
    abortedDispatchKeys.set(dispatchKey, true);
    controllersByDispatchKey.get(dispatchKey)?.abort(DISPATCH_ABORTED);
  });
  runtime.shutdownSignal.addEventListener('abort', () => {
    setTimeout(() => {
      for (const controller of controllersByDispatchKey.values())
        controller.abort(new DeferralError('draining'));
    }, CALBUS_DRAIN_MS).unref();
  });
  return new Map(
    Lane.options.map((lane) => {
      const worker = new QueueWorker(bus, options, handleMessage);
      runtime.slotPools.push({
        lane,
        size: options.slots,
        getActiveCount: () => worker.slotPool.activeCount,
      });
      return [lane, worker];
    }),
  );
}
