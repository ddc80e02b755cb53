import { ApiError, createNotFoundError } from '@calbus/protocol';
import { dispatchJobs } from './dispatch-jobs.ts';
import { createJobSpec } from './job-spec.ts';
import { loadAdmissionState, type UnfinishedJob } from './load-admission-state.ts';
import type { QueueTransaction } from './queue-transaction.ts';
import { type RequeueRequest, requeueJobs } from './requeue-jobs.ts';
import type { SyncRequest } from './sync-request.ts';
import type { JobRow } from './tables.ts';

/** `full`: the lane has no capacity. `locked`: another transaction holds the calendar or its user's feed set. */
type Rejection = Error | 'full' | 'locked';

export type AdmissionResult = JobRow | Rejection;

function createManualJob(request: SyncRequest, predecessor: UnfinishedJob | undefined): UnfinishedJob {
  const spec = createJobSpec({
    user_id: request.userId,
    calendar_id: request.calendarId,
    lane: 'manual',
    predecessor_id: predecessor?.id ?? null,
    traceparent: request.traceparent ?? null,
  });
  return { ...spec, epoch: 0, queue: null, stream_seq: null };
}

/**
 * Assigns each request a job that will fetch the feed no earlier than now. A request merges into an undispatched
 * job, restarts a scheduled or outdated one, or else queues a successor. Call the returned function after the commit.
 */
export async function admitSyncRequests(
  transaction: QueueTransaction,
  requests: SyncRequest[],
): Promise<() => AdmissionResult[]> {
  const { jobsByCalendarId, userIdByCalendarId, lockedIds, capacity } = await loadAdmissionState(
    transaction,
    requests,
  );
  const modifiedJobs = new Set<UnfinishedJob>();
  const restarts: RequeueRequest[] = [];

  function restartJob(job: UnfinishedJob): void {
    restarts.push({ jobId: job.id, epoch: job.epoch, state: 'queued', message: 'Queued', attempt: 1 });
    if (job.queue) transaction.abortedDispatches.push({ ...job });
    Object.assign(job, { queue: null, not_before: null, attempt: 1 });
  }

  function mergeRequest(job: UnfinishedJob, request: SyncRequest): void {
    job.lane = 'manual';
    job.force ||= request.force ?? false;
    job.accept_empty ||= request.acceptEmpty ?? false;
    if (request.uploadId !== undefined) job.upload_id = request.uploadId;
    modifiedJobs.add(job);
  }

  async function assignJob(request: SyncRequest): Promise<UnfinishedJob | Rejection> {
    const { userId, calendarId, calendarState } = request;
    if (request.signal.aborted) return 'full';
    if (calendarState !== 'new') {
      if (userIdByCalendarId[calendarId] !== userId) return createNotFoundError('calendar');
      if (!lockedIds.has(calendarId)) return 'locked';
    }
    if (calendarState && !lockedIds.has(userId)) return 'locked';
    const calendarJobs = jobsByCalendarId.getOrInsert(calendarId, []);
    const lastJob = calendarJobs.at(-1);
    const outdatedJobs = calendarJobs.filter(
      (job) => calendarState === 'changed' || (job === lastJob && job.lane === 'scheduled'),
    );
    const canMerge = lastJob && (!lastJob.queue || outdatedJobs.length > 0);
    if (!canMerge && !capacity.hasCapacity(userId)) return 'full';
    await request.onAdmit?.(transaction.trx);
    const job = canMerge ? lastJob : createManualJob(request, lastJob);
    if (!canMerge) {
      capacity.reserveSlot(userId);
      calendarJobs.push(job);
    }
    for (const outdatedJob of outdatedJobs) {
      restartJob(outdatedJob);
      mergeRequest(outdatedJob, request);
    }
    mergeRequest(job, request);
    return job;
  }

  const assignments: (UnfinishedJob | Rejection)[] = [];
  for (const request of requests) {
    assignments.push(
      await assignJob(request).catch((error) =>
        error instanceof ApiError && error.status !== 503 ? error : Promise.reject(error),
      ),
    );
  }
  await requeueJobs(transaction, restarts);
  const getSavedRows = await dispatchJobs(transaction, [...modifiedJobs]);
  return () => {
    const rowById = new Map(getSavedRows().map((row) => [row.id, row]));
    return assignments.map((assignment) =>
      typeof assignment === 'string' || assignment instanceof Error
        ? assignment
        : (rowById.get(assignment.id) ?? createNotFoundError('calendar')),
    );
  };
}
