import type { Job } from '@calbus/protocol';
import type { JobRow } from './tables.ts';

/** The columns whose values only a worker can report. */
export const PROGRESS_COLUMNS = [
  'bytes',
  'total_bytes',
  'events',
  'fetch_started_at',
  'parse_started_at',
] as const;

const toNullableDate = (instant: string | null): Date | null => (instant === null ? null : new Date(instant));

export function toProgressColumns(job: Job): Pick<JobRow, (typeof PROGRESS_COLUMNS)[number]> {
  return {
    bytes: job.bytes,
    total_bytes: job.totalBytes,
    events: job.events,
    fetch_started_at: toNullableDate(job.fetchStartedAt),
    parse_started_at: toNullableDate(job.parseStartedAt),
  };
}
