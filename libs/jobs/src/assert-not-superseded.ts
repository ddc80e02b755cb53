import { ApiError } from '@calbus/protocol';
import type { Database } from '@calbus/store';
import { sql } from 'kysely';
import type { JobRow } from './tables.ts';

/**
 * Throws if repeating `job` could replace newer data. That concerns an upload and `accept_empty`, once a later job of
 * the calendar has succeeded or still may. Any other retry is just a refresh.
 */
export async function assertNotSuperseded(db: Database, job: JobRow): Promise<void> {
  if (!job.upload_id && !job.accept_empty) return;
  const { rows } = await sql`
    select from jobs
    where calendar_id = ${job.calendar_id} and position > ${job.position} and state not in ('failed', 'cancelled')
    limit 1
  `.execute(db);
  if (rows.length === 0) return;
  const message =
    'The calendar has been synced since this job. Upload the file or refresh the calendar instead.';
  throw new ApiError(409, 'job_superseded', message);
}
