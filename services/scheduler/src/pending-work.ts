import { buildLaneCountQuery } from '@calbus/jobs';
import { type Database, PREPARED_SQL_PREFIX } from '@calbus/store';
import { sql } from 'kysely';

export interface PendingWork {
  hasUnfinishedJobs: boolean;
  hasDueCalendars: boolean;
}

/** The only frequent query of an idle scheduler. */
export async function checkPendingWork(db: Database): Promise<PendingWork> {
  const { rows } = await sql<PendingWork>`${PREPARED_SQL_PREFIX}
    select ${buildLaneCountQuery('manual')} + ${buildLaneCountQuery('scheduled')} > 0 as "hasUnfinishedJobs",
      (select true from calendars where next_refresh_at <= now() order by next_refresh_at limit 1) is not null
        as "hasDueCalendars"
  `.execute(db);
  return rows[0] as PendingWork;
}
