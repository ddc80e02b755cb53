import { SEQ_PER_EPOCH } from '@calbus/protocol';
import { sql } from 'kysely';
import { IS_UNFINISHED_SQL } from './job-conditions.ts';
import type { QueueTransaction } from './queue-transaction.ts';
import type { JobRow } from './tables.ts';

export interface RequeueRequest {
  jobId: string;
  epoch: number;
  state: 'queued' | 'retrying';
  message: string;
  /** Unchanged if absent. */
  attempt?: number;
  delaySeconds?: number;
  /** Added to the job's `interruption_score`. */
  interruptionScore?: number;
}

/**
 * Returns jobs, which must be locked, to the undispatched state. The incremented epoch fences any worker that is still
 * running them.
 */
export async function requeueJobs(
  transaction: QueueTransaction,
  requests: RequeueRequest[],
): Promise<JobRow[]> {
  if (requests.length === 0) return [];
  const { rows } = await sql<JobRow>`
    update jobs j set
      epoch = j.epoch + 1, seq = (j.epoch + 1)::bigint * ${SEQ_PER_EPOCH}, dispatched_at = null,
      queue = null, tier = null, has_shared_slot = false, stream_seq = null,
      state = request.state, message = request.message, attempt = coalesce(request.attempt, j.attempt),
      not_before = clock_timestamp() + coalesce(request."delaySeconds", 0) * interval '1 second',
      interruption_score = j.interruption_score + coalesce(request."interruptionScore", 0),
      bytes = 0, total_bytes = null, events = 0, parse_started_at = null
    from json_to_recordset(${JSON.stringify(requests)}) request (
      "jobId" uuid, epoch int, state text, message text, attempt int, "delaySeconds" float8, "interruptionScore" int
    )
    where j.id = any(${requests.map(({ jobId }) => jobId)})
      and j.id = request."jobId" and j.epoch = request.epoch and ${IS_UNFINISHED_SQL}
    returning j.*
  `.execute(transaction.trx);
  transaction.changedJobs.push(...rows);
  return rows;
}
