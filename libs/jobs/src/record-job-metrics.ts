import type { Runtime } from '@calbus/runtime';
import type { JobRow } from './tables.ts';

const DEAD_LETTER_CODES = ['worker_lost', 'worker_crashed'];

/** Only the process that committed the change calls this, so the sum over all processes is exact. */
export function recordJobMetrics({ metrics }: Runtime, job: JobRow): void {
  const { lane, state, error, created_at, ended_at } = job;
  if (state === 'retrying') metrics.jobRetries.add(1, { lane });
  if (!ended_at) return;
  metrics.jobsEnded.add(1, { lane, state, ...(error && { code: error.code }) });
  metrics.stageDuration.record((ended_at.getTime() - created_at.getTime()) / 1000, { stage: 'whole' });
  if (error && DEAD_LETTER_CODES.includes(error.code)) metrics.deadLetters.add(1, { code: error.code });
}
