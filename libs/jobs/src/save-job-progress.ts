import type { Job } from '@calbus/protocol';
import { type Database, PREPARED_SQL_PREFIX } from '@calbus/store';
import { sql } from 'kysely';
import { IS_UNFINISHED_SQL } from './job-conditions.ts';
import { toProgressColumns } from './progress-columns.ts';

/** Skips locked jobs, because the lock's holder is writing a newer state. */
export async function saveJobProgress(db: Database, jobs: Job[]): Promise<void> {
  const updates = jobs.map((job) => ({
    id: job.id,
    state: job.state,
    seq: job.seq,
    message: job.message,
    ...toProgressColumns(job),
  }));
  await sql`${PREPARED_SQL_PREFIX}
    with locked as (
      select id from jobs where id = any(${jobs.map(({ id }) => id)}) and ${IS_UNFINISHED_SQL} for no key update skip locked
    )
    update jobs j set state = progress.state, seq = progress.seq, message = progress.message, bytes = progress.bytes,
      total_bytes = progress.total_bytes, events = progress.events, fetch_started_at = progress.fetch_started_at,
      parse_started_at = progress.parse_started_at
    from json_populate_recordset(null::jobs, ${JSON.stringify(updates)}) progress
    where j.id = any(array(select id from locked)) and j.id = progress.id and j.seq < progress.seq
  `.execute(db);
}
