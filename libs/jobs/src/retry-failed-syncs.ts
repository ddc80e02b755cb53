import { scheduleRefreshes } from '@calbus/calendars';
import type { Database } from '@calbus/store';
import { sql } from 'kysely';
import { dispatchJobs } from './dispatch-jobs.ts';
import type { JobQueue } from './job-queue.ts';
import { createJobSpec } from './job-spec.ts';
import { LaneCapacity } from './lane-capacity.ts';
import type { QueueTransaction } from './queue-transaction.ts';
import type { JobRow } from './tables.ts';

/** Bounds how long the calendars stay locked. */
const JOBS_PER_TRANSACTION = 1000;

type FailedSync = Pick<JobRow, 'calendar_id' | 'force' | 'accept_empty' | 'upload_id'> & {
  last_position: number;
  is_upload: boolean;
  has_options: boolean;
};

/**
 * Returns the failing calendars that have no unfinished job. The options are those of the last job only if it failed:
 * a cancelled upload must not be retried, and an earlier one is superseded. Uploads and jobs with options sort first,
 * because a scheduled refresh cannot repeat them.
 */
async function listFailedSyncs(db: Database, userId: string): Promise<FailedSync[]> {
  const { rows } = await sql<FailedSync>`
    select c.id as calendar_id, coalesce(last.position, 0) as last_position, failed.upload_id,
      failed.force is true as force, failed.accept_empty is true as accept_empty,
      coalesce(failed.upload_id, c.upload_id) is not null as is_upload,
      (failed.force or failed.accept_empty) is true as has_options
    from calendars c
      left join lateral (select * from jobs where calendar_id = c.id order by position desc limit 1) last on true
      left join lateral (select last.* where last.state = 'failed') failed on true
    where c.user_id = ${userId} and c.failures > 0
      and (select true from jobs where calendar_id = c.id and ended_at is null limit 1) is null
    order by is_upload desc, has_options desc, c.position
  `.execute(db);
  return rows;
}

/** Removes from `failedSyncs` as many as the lane has capacity for, and enqueues them. */
async function enqueueRetryBatch(
  transaction: QueueTransaction,
  userId: string,
  failedSyncs: FailedSync[],
): Promise<{ batchSize: number; getJobs: () => JobRow[] }> {
  const { trx, settings } = transaction;
  const maxCount = Math.min(failedSyncs.length, JOBS_PER_TRANSACTION);
  const capacity = await LaneCapacity.load(trx, settings.CALBUS_QUEUE_CAPACITY, Array(maxCount).fill(userId));
  let batchSize = 0;
  for (; batchSize < maxCount && capacity.hasCapacity(userId); batchSize++) capacity.reserveSlot(userId);
  const batch = failedSyncs.splice(0, batchSize);
  const calendarIds = sql`${batch.map(({ calendar_id }) => calendar_id)}::uuid[]`;
  await sql`select from calendars where id = any(${calendarIds}) order by id for no key update`.execute(trx);
  const { rows } = await sql<{ id: string; position: number }>`
    select c.id, coalesce((select max(position) from jobs where calendar_id = c.id), 0) as position
    from unnest(${calendarIds}) c (id)
  `.execute(trx);
  const lastPositionById = new Map(rows.map(({ id, position }) => [id, position]));
  const specs = batch
    .filter(({ calendar_id, last_position }) => lastPositionById.get(calendar_id) === last_position)
    .map(({ calendar_id, force, accept_empty, upload_id }) =>
      createJobSpec({ user_id: userId, lane: 'manual', calendar_id, force, accept_empty, upload_id }),
    );
  return { batchSize, getJobs: await dispatchJobs(transaction, specs) };
}

/** Enqueues the first batch and marks the other calendars due, so that retries do not fill the manual lane. */
export async function retryFailedSyncs(
  db: Database,
  queue: JobQueue,
  userId: string,
): Promise<{ retried: number; left: number }> {
  const failedSyncs = await listFailedSyncs(db, userId);
  const totalCount = failedSyncs.length;
  for (let shouldContinue = totalCount > 0; shouldContinue;) {
    const { batchSize, getJobs } = await queue.runTransaction((transaction) =>
      enqueueRetryBatch(transaction, userId, failedSyncs),
    );
    for (const job of getJobs()) queue.publishChange(job);
    const [nextSync] = failedSyncs;
    shouldContinue =
      batchSize === JOBS_PER_TRANSACTION && Boolean(nextSync?.is_upload || nextSync?.has_options);
  }

  const schedulableIds = failedSyncs
    .filter(({ is_upload }) => !is_upload)
    .map(({ calendar_id }) => calendar_id);
  await scheduleRefreshes(db, schedulableIds, 0);
  const skippedCount = failedSyncs.length - schedulableIds.length;
  return { retried: totalCount - skippedCount, left: skippedCount };
}
