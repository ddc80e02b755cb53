import { buildFeedSetTryLock } from '@calbus/calendars';
import {
  PREPARED_SQL_PREFIX,
  parseDateColumns,
  queryRowsAsJson,
  toAnyUuidSql,
  toArraySubquery,
  toJsonAggregate,
} from '@calbus/store';
import { sql } from 'kysely';
import type { JobSpec } from './job-spec.ts';
import { buildManualJobCountsQuery, LaneCapacity, type ManualJobCounts } from './lane-capacity.ts';
import type { AbortedDispatch, QueueTransaction } from './queue-transaction.ts';
import type { SyncRequest } from './sync-request.ts';

export type UnfinishedJob = JobSpec & AbortedDispatch;

export interface AdmissionState {
  /** The unfinished jobs of the locked calendars, oldest first. */
  jobsByCalendarId: Map<string, UnfinishedJob[]>;
  userIdByCalendarId: Record<string, string>;
  /** The IDs of the calendars that are locked, and of the users whose feed set is. */
  lockedIds: Set<string>;
  capacity: LaneCapacity;
}

/** Waits for no calendar and no user, because a batch has the requests of many users. */
export async function loadAdmissionState(
  { trx, settings }: QueueTransaction,
  requests: SyncRequest[],
): Promise<AdmissionState> {
  const isRequested = toAnyUuidSql(requests.map(({ calendarId }) => calendarId));
  const writerIds = new Set(
    requests.filter(({ calendarState }) => calendarState).map(({ userId }) => userId),
  );
  const getLockedRows = await queryRowsAsJson<{ id: string }>(
    trx,
    sql`
      with calendar as (select id from calendars where id = ${isRequested} for no key update skip locked)
      select id from calendar union all
      select id from unnest(${toArraySubquery([...writerIds], 'uuid')}) id where ${buildFeedSetTryLock(sql`id`)}`,
  );
  const userIds = requests.map(({ userId }) => userId);
  type Row = { jobs: UnfinishedJob[]; owners: Record<string, string> | null; counts: ManualJobCounts };
  // A separate statement, so that its snapshot is newer than the locks.
  const { rows } = await sql<Row>`${PREPARED_SQL_PREFIX}
    with calendar as (
      select id from calendars where id = ${isRequested} for no key update skip locked
    ), job as (
      select id, user_id, calendar_id, lane, force, accept_empty, upload_id, predecessor_id, traceparent, attempt,
        not_before, epoch, queue, stream_seq
      from jobs where calendar_id = any(array(select id from calendar)) and ended_at is null
      order by position + 0 for no key update
    )
    select ${toJsonAggregate('job')} as jobs,
      (select json_object_agg(id, user_id) from calendars where id = ${isRequested}) as owners,
      ${buildManualJobCountsQuery(settings.CALBUS_QUEUE_CAPACITY, userIds)} as counts
  `.execute(trx);
  const { jobs, owners, counts } = rows[0] as Row;
  return {
    jobsByCalendarId: Map.groupBy(parseDateColumns(jobs), ({ calendar_id }) => calendar_id),
    userIdByCalendarId: owners ?? {},
    lockedIds: new Set(getLockedRows().map(({ id }) => id)),
    capacity: new LaneCapacity(settings.CALBUS_QUEUE_CAPACITY, counts),
  };
}
