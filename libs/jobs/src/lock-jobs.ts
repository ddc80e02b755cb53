import type { CalendarRow } from '@calbus/calendars';
import {
  type Database,
  PREPARED_SQL_PREFIX,
  parseDateColumns,
  queryRowsAsJson,
  toAnyUuidSql,
  toJsonAggregate,
} from '@calbus/store';
import { sql } from 'kysely';
import { IS_UNFINISHED_SQL } from './job-conditions.ts';
import type { JobRow } from './tables.ts';

export interface LockedRows {
  calendars: CalendarRow[];
  /** All unfinished jobs of `calendars`. */
  jobs: JobRow[];
}

/** Locks the calendars of those of `jobIds` that are unfinished, and the calendars' jobs. */
export async function lockJobs(trx: Database, jobIds: string[]): Promise<LockedRows> {
  const calendarIds = sql`array(select calendar_id from jobs where id = ${toAnyUuidSql(jobIds)} and ${IS_UNFINISHED_SQL})`;
  const getCalendars = await queryRowsAsJson<CalendarRow>(
    trx,
    sql`select * from calendars where id = any(${calendarIds}) order by id for no key update`,
  );
  // A separate statement, so that its snapshot includes jobs that were admitted during the wait for the locks.
  const { rows } = await sql<{ jobs: JobRow[] }>`${PREPARED_SQL_PREFIX}
    with job as (select * from jobs where calendar_id = any(${calendarIds}) and ended_at is null for no key update)
    select ${toJsonAggregate('job')} as jobs
  `.execute(trx);
  return { calendars: getCalendars(), jobs: parseDateColumns(rows[0]?.jobs ?? []) };
}
