import { buildDueCalendarClaim } from '@calbus/calendars';
import type { Tracing } from '@calbus/runtime';
import { sql } from 'kysely';
import { dispatchJobs } from './dispatch-jobs.ts';
import { createJobSpec } from './job-spec.ts';
import type { QueueTransaction } from './queue-transaction.ts';
import type { JobRow } from './tables.ts';

/**
 * Claims those of `calendarIds` that no other scheduler has claimed, and dispatches a job for each that has none.
 * Call `getJobs` after the commit.
 */
export async function enqueueDueRefreshes(
  transaction: QueueTransaction,
  tracing: Tracing,
  calendarIds: string[],
): Promise<{ claimedCount: number; getJobs: () => JobRow[] }> {
  const { trx } = transaction;
  const { rows: claimedCalendars } = await sql<{ id: string; user_id: string }>`
    with claimed as (${buildDueCalendarClaim(calendarIds)}) select * from claimed
  `.execute(trx);
  // A separate statement, so that its snapshot is newer than the calendars' locks.
  const { rows: unfinishedJobs } = await sql<{ calendar_id: string }>`
    select calendar_id from jobs where calendar_id = any(${calendarIds}::uuid[]) and ended_at is null
  `.execute(trx);
  const busyCalendarIds = new Set(unfinishedJobs.map(({ calendar_id }) => calendar_id));
  const specs = claimedCalendars
    .filter(({ id }) => !busyCalendarIds.has(id))
    .map(({ id, user_id }) => {
      const span = tracing.startSpan('scheduled refresh', undefined, {
        attributes: { 'calbus.calendar.id': id },
      });
      span.end();
      return createJobSpec({
        user_id,
        calendar_id: id,
        lane: 'scheduled',
        traceparent: span.traceparent ?? null,
      });
    });
  return { claimedCount: claimedCalendars.length, getJobs: await dispatchJobs(transaction, specs) };
}
