import { randomUUID } from 'node:crypto';
import type { JobRow } from './tables.ts';

/** An undispatched job, which may not have a row yet. */
export type JobSpec = Pick<
  JobRow,
  | 'id'
  | 'user_id'
  | 'calendar_id'
  | 'lane'
  | 'force'
  | 'accept_empty'
  | 'upload_id'
  | 'predecessor_id'
  | 'traceparent'
  | 'attempt'
> & { not_before: Date | null };

export function createJobSpec(
  fields: Pick<JobSpec, 'user_id' | 'calendar_id' | 'lane'> & Partial<JobSpec>,
): JobSpec {
  return {
    id: randomUUID(),
    force: false,
    accept_empty: false,
    upload_id: null,
    predecessor_id: null,
    traceparent: null,
    attempt: 1,
    not_before: null,
    ...fields,
  };
}
