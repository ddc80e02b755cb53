import { calculateJobSeq, type Job, type JobDispatch, type JobError } from '@calbus/protocol';
import type { Span } from '@calbus/runtime';
import type { Bus } from './bus.ts';
import { formatDispatchKey } from './dispatch-key.ts';
import { publishEvent, topics } from './topics.ts';

const PROGRESS_INTERVAL_MS = 50;
/** Under load most attempts outlast the interval. Subscribers must still see a state that lasts 200 ms. */
const FIRST_SCHEDULED_PROGRESS_DELAY_MS = 150;

/** An attempt failed because of the feed or its host. The job is retried if `isTransient` is true. */
export class AttemptError extends Error {
  override name = 'AttemptError';
  readonly error: JobError;
  readonly isTransient: boolean;
  readonly pauseSeconds: number | undefined;

  constructor({ code, message, reason }: JobError, isTransient: boolean, pauseSeconds?: number) {
    super(message);
    this.error = { code, message, ...(reason && { reason }) };
    this.isTransient = isTransient;
    this.pauseSeconds = pauseSeconds;
  }
}

/** A worker's execution of one dispatch of a job. */
export class Attempt {
  readonly dispatchKey: string;
  readonly span: Span;
  /** Aborts at the deadline, on cancellation, and CALBUS_DRAIN_MS after shutdown starts. */
  readonly signal: AbortSignal;
  readonly #bus: Bus;
  readonly #stage: 'fetching' | 'parsing';
  readonly #dispatch: JobDispatch;
  readonly #startTimeMs = performance.now();
  #job: Job;
  #updateCount = 0;
  #progressTimer: NodeJS.Timeout | undefined;

  constructor(
    bus: Bus,
    stage: 'fetching' | 'parsing',
    dispatch: JobDispatch,
    span: Span,
    signal: AbortSignal,
  ) {
    this.dispatchKey = formatDispatchKey(dispatch.job.id, dispatch.epoch);
    this.span = span;
    this.signal = signal;
    this.#bus = bus;
    this.#stage = stage;
    this.#dispatch = dispatch;
    this.#job = dispatch.job;
  }

  /**
   * The dispatch for the next step, with the current job state and this step's duration added to `spentMs`.
   */
  get dispatch(): JobDispatch {
    const { userId, epoch, dispatchTime, isBulk, acceptEmpty } = this.#dispatch;
    const spentMs = this.#dispatch.spentMs + performance.now() - this.#startTimeMs;
    return { job: this.#job, userId, epoch, dispatchTime, isBulk, acceptEmpty, spentMs };
  }

  /**
   * Applies `changes` to the job and publishes it after a short delay, unless the attempt ends first.
   */
  updateProgress(changes: Partial<Job>): void {
    this.#job = { ...this.#job, ...changes, state: this.#stage };
    this.#progressTimer ??= setTimeout(() => {
      this.#progressTimer = undefined;
      this.publishProgress();
      publishEvent(this.#bus, topics.longRunningJobProgress, this.#job);
    }, this.#getProgressDelayMs());
  }

  #getProgressDelayMs(): number {
    const isDelayed =
      this.#job.lane === 'scheduled' &&
      performance.now() - this.#startTimeMs < FIRST_SCHEDULED_PROGRESS_DELAY_MS;
    return isDelayed ? FIRST_SCHEDULED_PROGRESS_DELAY_MS : PROGRESS_INTERVAL_MS;
  }

  publishProgress(): void {
    const { userId, epoch } = this.#dispatch;
    // Only the state transition is traced. A span per counter update would dominate a long download's trace.
    const traceparent = this.#updateCount === 0 ? this.span.traceparent : undefined;
    this.#job = { ...this.#job, seq: calculateJobSeq(epoch, this.#stage, this.#updateCount++) };
    publishEvent(this.#bus, topics.jobProgress, { userId, job: this.#job }, traceparent);
  }

  cancelPendingProgress(): void {
    clearTimeout(this.#progressTimer);
    this.#progressTimer = undefined;
  }
}
