import { type Database, PREPARED_SQL_PREFIX } from '@calbus/store';
import { sql } from 'kysely';
import { dispatchJobs } from './dispatch-jobs.ts';
import { lockJobs } from './lock-jobs.ts';
import type { QueueTransaction } from './queue-transaction.ts';

/** Returns undispatched jobs that have no predecessor and whose delay has elapsed, oldest first. */
export async function listReadyJobIds(db: Database, limit: number): Promise<string[]> {
  const { rows } = await sql<{ id: string }>`${PREPARED_SQL_PREFIX}
    select id from jobs
    where ended_at is null and dispatched_at is null and predecessor_id is null and not_before <= now()
    order by not_before limit ${limit}
  `.execute(db);
  return rows.map(({ id }) => id);
}

/** Dispatches those of `jobIds` that no other process has dispatched meanwhile. */
export async function dispatchReadyJobs(transaction: QueueTransaction, jobIds: string[]): Promise<void> {
  const { jobs } = await lockJobs(transaction.trx, jobIds);
  const readyJobs = jobs.filter((job) => !job.dispatched_at && !job.predecessor_id);
  await dispatchJobs(
    transaction,
    readyJobs.sort((a, b) => a.position - b.position),
  );
}
