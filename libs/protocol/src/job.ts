import { z } from 'zod';
import { HttpStatusReason } from './http-status-reason.ts';
import { Instant } from './values.ts';

export const JobState = z.enum(['queued', 'fetching', 'retrying', 'parsing', 'done', 'failed', 'cancelled']);
export type JobState = z.infer<typeof JobState>;

/** Separate lanes ensure that a manual sync never queues behind scheduled syncs. */
export const Lane = z.enum(['manual', 'scheduled']);
export type Lane = z.infer<typeof Lane>;

export const Warning = z
  .object({ code: z.string(), message: z.string(), line: z.int().optional(), uid: z.string().optional() })
  .meta({ id: 'Warning' });
export type Warning = z.infer<typeof Warning>;

export const SyncResult = z.object({
  added: z.int(),
  updated: z.int(),
  removed: z.int(),
  unchanged: z.int(),
  warnings: z.array(Warning),
});
export type SyncResult = z.infer<typeof SyncResult>;

export const JobError = z.object({
  code: z.string(),
  message: z.string(),
  reason: HttpStatusReason.optional().describe("Refines a sync's `http_status`, if the cause is known"),
});
export type JobError = z.infer<typeof JobError>;

export const Job = z
  .object({
    id: z.string(),
    calendarId: z.string(),
    lane: Lane,
    state: JobState,
    running: z.boolean(),
    seq: z.int().describe('Increases with every update of this job'),
    message: z.string(),
    attempt: z.int(),
    bytes: z.int(),
    totalBytes: z.int().nullable(),
    events: z.int(),
    result: SyncResult.nullable().describe('The counts are numbers of series'),
    error: JobError.nullable(),
    traceId: z.string().nullable().describe('Null if tracing is disabled'),
    createdAt: Instant,
    fetchStartedAt: Instant.nullable(),
    parseStartedAt: Instant.nullable(),
    endedAt: Instant.nullable(),
  })
  .meta({ id: 'Job' });
export type Job = z.infer<typeof Job>;
