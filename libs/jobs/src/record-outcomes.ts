import type { AttemptOutcome, AttemptOutcomeReport, HostPause } from '@calbus/protocol';
import type { Database } from '@calbus/store';
import { completeJobs } from './complete-jobs.ts';
import { dispatchJobs } from './dispatch-jobs.ts';
import { createHostPausedError, isLongPause, pauseFeed, widenPause } from './host-pauses.ts';
import type { JobCompletion } from './job-completion.ts';
import { lockJobs } from './lock-jobs.ts';
import type { QueueTransaction } from './queue-transaction.ts';
import { type RequeueRequest, requeueJobs } from './requeue-jobs.ts';

const RETRY_DELAYS_SECONDS = [1, 3, 5];
const RETRY_JITTER_RATIO = 0.1;

/** A feed may cause its own interruptions. Five lost workers or twenty outages reach this score and fail the job. */
const MAX_INTERRUPTION_SCORE = 20;

const WORKER_LOST_ERROR = {
  code: 'worker_lost',
  message: 'Workers repeatedly crashed, timed out or lost their connections while running this job.',
};

type DeferralReason = Extract<AttemptOutcome, { kind: 'deferred' }>['reason'];

const DEFERRAL_POLICIES: Record<
  DeferralReason,
  Pick<RequeueRequest, 'message' | 'delaySeconds' | 'interruptionScore'>
> = {
  draining: { message: 'Queued again, as its worker is stopping' },
  lost: { message: 'Queued again, as the bus lost it' },
  unpublished: { message: 'Queued again, as the bus did not accept it', delaySeconds: 1 },
  paused: { message: 'Queued again, as its host is paused' },
  interrupted: { message: 'Queued again, as its worker stopped responding', interruptionScore: 4 },
  outage: {
    message: 'Queued again, as the bus or the database was down',
    delaySeconds: 1,
    interruptionScore: 1,
  },
  bus_full: { message: 'Queued again, as the bus is full', delaySeconds: 2 },
};

export function createDeferralRequeue(jobId: string, epoch: number, reason: DeferralReason): RequeueRequest {
  const { delaySeconds = 0, ...policy } = DEFERRAL_POLICIES[reason];
  // Jitter, so that downloads that filled the bus together do not retry together.
  return { jobId, epoch, state: 'queued', ...policy, delaySeconds: delaySeconds * (0.5 + Math.random()) };
}

export type Transition = JobCompletion | RequeueRequest;

/** Also saves the pause that a 429 asks for, and calls `onPause` if that covers more than this feed. */
export async function resolveTransition(
  db: Database,
  { job, epoch, outcome }: AttemptOutcomeReport,
  onPause: (pause: HostPause) => void,
): Promise<Transition> {
  if (outcome.kind === 'deferred') return createDeferralRequeue(job.id, epoch, outcome.reason);
  const dispatch = { jobId: job.id, epoch };
  if (outcome.kind === 'unchanged')
    return { reportedJob: job, state: 'done', fetchMetadata: outcome.receipt, ...dispatch };

  const failure = { ...dispatch, reportedJob: job, state: 'failed', error: outcome.error } as const;
  const retryDelaySeconds = outcome.transient ? RETRY_DELAYS_SECONDS[job.attempt - 1] : undefined;
  if (outcome.pauseSeconds !== undefined) {
    const pause = await pauseFeed(db, dispatch, outcome.pauseSeconds || (retryDelaySeconds ?? 1));
    if (pause) (await widenPause(db, pause.host, pause.userId)).forEach(onPause);
    if (pause && isLongPause(pause.until))
      return { ...failure, error: { ...outcome.error, message: createHostPausedError(pause.until).message } };
  }
  if (retryDelaySeconds === undefined) return failure;
  return {
    ...dispatch,
    state: 'retrying',
    message: `${outcome.error.message} Trying again.`,
    attempt: job.attempt + 1,
    delaySeconds: retryDelaySeconds * (1 - RETRY_JITTER_RATIO * Math.random()),
  };
}

/** Completes or requeues jobs, and dispatches the requeued ones that have no delay. */
export async function applyTransitions(
  transaction: QueueTransaction,
  transitions: Transition[],
): Promise<void> {
  const requeueRequests = transitions.filter((transition) => 'message' in transition);
  const completions = transitions.filter(
    (transition): transition is JobCompletion => !('message' in transition),
  );
  if (requeueRequests.length > 0)
    await lockJobs(
      transaction.trx,
      transitions.map(({ jobId }) => jobId),
    );
  const { exhausted = [], requeued = [] } = Object.groupBy(
    await requeueJobs(transaction, requeueRequests),
    (job) => (job.interruption_score >= MAX_INTERRUPTION_SCORE ? 'exhausted' : 'requeued'),
  );
  for (const { id } of exhausted) completions.push({ jobId: id, state: 'failed', error: WORKER_LOST_ERROR });
  const delayedJobIds = new Set(
    requeueRequests.filter(({ delaySeconds }) => delaySeconds).map(({ jobId }) => jobId),
  );
  await dispatchJobs(
    transaction,
    requeued.filter(({ id }) => !delayedJobIds.has(id)),
  );
  transaction.changedJobs.push(...(await completeJobs(transaction.trx, completions)));
}
