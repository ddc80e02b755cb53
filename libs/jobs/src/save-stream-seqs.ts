import { type Database, PREPARED_SQL_PREFIX, toAnyUuidSql } from '@calbus/store';
import { sql } from 'kysely';
import { IS_UNFINISHED_SQL } from './job-conditions.ts';
import type { AbortedDispatch } from './queue-transaction.ts';

/**
 * Saves the sequence numbers of published commands, so that a cancellation can delete them. Returns the dispatches
 * whose job was locked, and those that were aborted before their number was saved.
 */
export async function saveStreamSeqs(
  db: Database,
  dispatches: AbortedDispatch[],
): Promise<Partial<Record<'locked' | 'aborted', AbortedDispatch[]>>> {
  const { rows } = await sql<AbortedDispatch & { status: 'locked' | 'aborted' }>`${PREPARED_SQL_PREFIX}
    with dispatch as (
      select * from json_to_recordset(${JSON.stringify(dispatches)}) as (id uuid, epoch int, queue text, stream_seq bigint)
    ), locked as (
      select id from jobs where id = ${toAnyUuidSql(dispatches.map(({ id }) => id))} and ${IS_UNFINISHED_SQL}
      for no key update skip locked
    ), saved as (
      update jobs j set stream_seq = dispatch.stream_seq from dispatch
      where j.id = any(array(select id from locked)) and j.id = dispatch.id and j.epoch = dispatch.epoch
      returning j.id, j.epoch
    )
    select dispatch.*, case when j.epoch = dispatch.epoch and j.ended_at is null then 'locked' else 'aborted' end as status
    from dispatch left join lateral (select epoch, state, ended_at from jobs where id = dispatch.id limit 1) j on true
    where coalesce(j.state not in ('done', 'failed') or j.epoch <> dispatch.epoch, true)
      and (dispatch.id, dispatch.epoch) not in (select id, epoch from saved)
  `.execute(db);
  return Object.groupBy(rows, ({ status }) => status);
}
