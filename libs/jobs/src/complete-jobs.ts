import { CalendarUpdateBatch } from '@calbus/calendars';
import { buildBulkUpdate, type Database, PIPELINED_SQL_PREFIX } from '@calbus/store';
import { sql } from 'kysely';
import { applyJobCompletion, type JobCompletion } from './job-completion.ts';
import { lockJobs } from './lock-jobs.ts';
import { PROGRESS_COLUMNS } from './progress-columns.ts';
import type { ChangedJob } from './publish-job-update.ts';

const COMPLETION_COLUMNS = [
  ...PROGRESS_COLUMNS,
  'state',
  'seq',
  'message',
  'result',
  'error',
  'upload_id',
  'ended_at',
] as const;

/** The database's row leaves the partial indexes. The returned row keeps its route, which locates its message. */
const ROUTE_RESET_SQL = sql`queue = null, tier = null, has_shared_slot = false`;

/**
 * The only transition to a terminal state. Returns the jobs that made it: a completion is ignored if its job
 * has already ended or is in another epoch.
 */
export async function completeJobs(trx: Database, completions: JobCompletion[]): Promise<ChangedJob[]> {
  if (completions.length === 0) return [];
  const completionsByJobId = Map.groupBy(completions, ({ jobId }) => jobId);
  const { jobs, calendars } = await lockJobs(trx, [...completionsByJobId.keys()]);
  const now = new Date();
  const calendarUpdates = new CalendarUpdateBatch(calendars);
  const completedJobsById = new Map<string, ChangedJob>();
  for (const job of jobs) {
    const completion = completionsByJobId.get(job.id)?.find(({ epoch = job.epoch }) => epoch === job.epoch);
    if (!completion) continue;
    const calendar = calendarUpdates.addOutcome(job.calendar_id, completion, job.upload_id, now);
    completedJobsById.set(job.id, applyJobCompletion(job, completion, calendar, now));
  }
  const completedJobs = [...completedJobsById.values()];
  if (completedJobs.length === 0) return [];
  await sql`${PIPELINED_SQL_PREFIX}
    with calendar as (${calendarUpdates.buildUpdate()})
    ${buildBulkUpdate('jobs', COMPLETION_COLUMNS, completedJobs, ROUTE_RESET_SQL)}
  `.execute(trx);

  for (const { id, predecessor_id, ended_at } of jobs) {
    const predecessor = !ended_at && completedJobsById.get(predecessor_id ?? '');
    if (!predecessor) continue;
    predecessor.successorId = id;
    await sql`${PIPELINED_SQL_PREFIX} update jobs set predecessor_id = null where id = ${id}`.execute(trx);
  }

  const healthChangedIds = await calendarUpdates.saveRelatedRows(trx);
  for (const job of completedJobs) if (healthChangedIds.has(job.calendar_id)) job.hasHealthChanged = true;
  return completedJobs;
}
