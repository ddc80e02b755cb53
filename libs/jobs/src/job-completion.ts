import type { CalendarRow, SyncOutcome } from '@calbus/calendars';
import { calculateJobSeq, type Job, type SyncResult } from '@calbus/protocol';
import { toProgressColumns } from './progress-columns.ts';
import type { JobRow } from './tables.ts';

export type JobCompletion = SyncOutcome & {
  jobId: string;
  /** The completion applies only in this epoch, or in any if it is absent. */
  epoch?: number;
  /** The job as its worker last reported it. */
  reportedJob?: Job;
};

function formatSyncResult({ added, updated, removed }: SyncResult): string {
  const counts = Object.entries({ added, updated, removed }).filter(([, count]) => count > 0);
  return counts.map(([changeType, count]) => `${count} ${changeType}`).join(', ') || 'No changes';
}

function getResultColumns(completion: JobCompletion, calendar: CalendarRow): Partial<JobRow> {
  if (completion.state === 'cancelled') return { message: 'Cancelled' };
  if (completion.state === 'failed') return { message: completion.error.message, error: completion.error };
  const { series_count: unchanged, warnings, event_count: events } = calendar;
  const result = completion.summary?.result ?? { added: 0, updated: 0, removed: 0, unchanged, warnings };
  return { message: formatSyncResult(result), result, events, upload_id: null };
}

/** Mutates and returns `job`. `calendar` must already reflect `completion`. */
export function applyJobCompletion(
  job: JobRow,
  completion: JobCompletion,
  calendar: CalendarRow,
  now: Date,
): JobRow {
  return Object.assign(
    job,
    { state: completion.state, seq: calculateJobSeq(job.epoch, 'ended'), ended_at: now },
    completion.reportedJob && toProgressColumns(completion.reportedJob),
    getResultColumns(completion, calendar),
  );
}
