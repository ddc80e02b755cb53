import { createUploadGoneError } from '@calbus/calendars';
import type { JobRow } from '@calbus/jobs';
import { type Database, getOwnedRow } from '@calbus/store';

/**
 * Returns the job whose file was refused as `suddenly_empty`, if that is why an uploaded calendar is failing. The
 * calendar itself still references its previous file.
 */
export async function findRefusedUploadJob(
  db: Database,
  userId: string,
  calendarId: string,
): Promise<JobRow | undefined> {
  const calendar = await getOwnedRow(db, 'calendars', 'calendar', userId, calendarId);
  if (!calendar.upload_id || calendar.last_error?.code !== 'suddenly_empty') return undefined;
  const lastJob = await db
    .selectFrom('jobs')
    .selectAll()
    .where('calendar_id', '=', calendarId)
    .where('state', '<>', 'cancelled')
    .orderBy('position', 'desc')
    .limit(1)
    .executeTakeFirst();
  // The file is pruned with its job.
  if (!lastJob) throw createUploadGoneError();
  return lastJob.state === 'failed' && lastJob.upload_id ? lastJob : undefined;
}
