import type { Job } from '@calbus/protocol';
import { getTraceId } from '@calbus/runtime';
import type { JobRow } from './tables.ts';

export function toJob(row: JobRow): Job {
  return {
    id: row.id,
    calendarId: row.calendar_id,
    lane: row.lane,
    state: row.state,
    running: row.ended_at === null,
    seq: row.seq,
    message: row.message,
    attempt: row.attempt,
    bytes: row.bytes,
    totalBytes: row.total_bytes,
    events: row.events,
    result: row.result,
    error: row.error,
    traceId: getTraceId(row.traceparent),
    createdAt: row.created_at.toISOString(),
    fetchStartedAt: row.fetch_started_at?.toISOString() ?? null,
    parseStartedAt: row.parse_started_at?.toISOString() ?? null,
    endedAt: row.ended_at?.toISOString() ?? null,
  };
}
