import type { Database } from '@calbus/store';
import { sql } from 'kysely';
import type { QueueTransaction } from './queue-transaction.ts';
import { applyTransitions, createDeferralRequeue } from './record-outcomes.ts';

const REQUEUE_BATCH_SIZE = 500;

export interface OldestDispatch {
  queue: string;
  dispatchedAt: Date;
  now: Date;
}

/** Returns the oldest unfinished dispatch of up to `limit` queues after `afterQueue`, with one index lookup each. */
export async function listOldestDispatches(
  db: Database,
  afterQueue: string,
  limit: number,
): Promise<OldestDispatch[]> {
  const { rows } = await sql<OldestDispatch>`
    with recursive oldest (queue, dispatched_at) as (
      select ${afterQueue}::text, null::timestamptz
      union all
      select next.* from oldest, lateral (
        select queue, dispatched_at from jobs where queue > oldest.queue order by queue, dispatched_at limit 1
      ) next
    )
    select queue, dispatched_at as "dispatchedAt", now() from oldest offset 1 limit ${limit}
  `.execute(db);
  return rows;
}

/** Requeues one batch of the jobs that were dispatched to `queue` before `cutoff`, and returns its size. */
export async function requeueLostJobs(
  transaction: QueueTransaction,
  queue: string,
  cutoff: Date,
): Promise<number> {
  const lostJobs = await transaction.trx
    .selectFrom('jobs')
    .select(['id', 'epoch', 'queue', 'stream_seq'])
    .where('queue', '=', queue)
    .where('dispatched_at', '<', cutoff)
    .orderBy('dispatched_at')
    .limit(REQUEUE_BATCH_SIZE)
    .execute();
  transaction.abortedDispatches.push(...lostJobs);
  await applyTransitions(
    transaction,
    lostJobs.map(({ id, epoch }) => createDeferralRequeue(id, epoch, 'lost')),
  );
  return lostJobs.length;
}
