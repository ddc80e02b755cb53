import { assertNotSuperseded, retryFailedSyncs, toJob } from '@calbus/jobs';
import { ApiError, createUnavailableError } from '@calbus/protocol';
import { getOwnedRow } from '@calbus/store';
import type { Commands } from '../commands/command.ts';
import { getJob } from './get-job.ts';
import { getStatus } from './get-status.ts';
import { listJobs } from './list-jobs.ts';
import { requestSync } from './request-sync.ts';

export const jobCommands = {
  listJobs,
  getJob,
  getStatus,

  async cancelJob({ db, queue }, { userId }, { jobId }) {
    const loadJobRow = () => getOwnedRow(db, 'jobs', 'job', userId, jobId);
    const row = await loadJobRow();
    return {
      job: toJob(row.ended_at ? row : ((await queue.cancelJobs([jobId]))[0] ?? (await loadJobRow()))),
    };
  },

  async retryJob(context, call, { jobId }) {
    const row = await getOwnedRow(context.db, 'jobs', 'job', call.userId, jobId);
    if (row.state !== 'failed' && row.state !== 'cancelled') {
      const message = `Only a failed or cancelled job can be retried. This job's state is ${row.state}.`;
      throw new ApiError(409, 'job_not_failed', message);
    }
    const job = await requestSync(context, call, {
      calendarId: row.calendar_id,
      force: row.force,
      acceptEmpty: row.accept_empty,
      uploadId: row.upload_id ?? undefined,
      onAdmit: (trx) => assertNotSuperseded(trx, row),
    });
    return { job };
  },

  async retryFailedJobs({ db, queue, health }, { userId }) {
    if (!health.isBusUp) throw createUnavailableError('bus');
    return retryFailedSyncs(db, queue, userId);
  },
} satisfies Partial<Commands>;
