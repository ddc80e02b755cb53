import { Lane } from '@calbus/protocol';
import type { Database } from '@calbus/store';
import { type RawBuilder, sql } from 'kysely';

export interface LaneDepth {
  lane: Lane;
  depth: number;
  active: number;
  oldestSeconds: number | null;
}

/** A subquery for the number of unfinished jobs in `lane`. */
export const buildLaneCountQuery = (lane: Lane): RawBuilder<number> =>
  sql`(select coalesce(sum(unfinished_count), 0)::int from job_counts where lane = ${sql.lit(lane)})`;

const buildAgeSeconds = (time: RawBuilder<unknown>): RawBuilder<unknown> =>
  sql`extract(epoch from clock_timestamp() - ${time})::float8 as "oldestSeconds"`;

const OLDEST_CREATION_TIME_SQL = sql`(
  select created_at from jobs where lane = counts.lane and ended_at is null and created_at > '-infinity'
  order by created_at limit 1
)`;

/** Counts the unfinished jobs in each lane, for `userId` or else for all users. */
export async function getLaneDepths(db: Database, userId?: string): Promise<LaneDepth[]> {
  const query = userId
    ? sql<LaneDepth>`
      select lane, count(*) as depth, count(*) filter (where state in ('fetching', 'parsing')) as active,
        ${buildAgeSeconds(sql`min(created_at)`)}
      from jobs where ended_at is null and user_id = ${userId} group by lane`
    : sql<LaneDepth>`
      select lane, sum(unfinished_count)::int as depth, sum(active_count)::int as active,
        ${buildAgeSeconds(OLDEST_CREATION_TIME_SQL)}
      from job_counts counts group by lane`;
  const { rows } = await query.execute(db);
  return Lane.options.map(
    (lane) => rows.find((row) => row.lane === lane) ?? { lane, depth: 0, active: 0, oldestSeconds: null },
  );
}

/** Merges the counter rows of all connections, because those of closed connections would accumulate. */
export async function compactJobCounts(db: Database): Promise<void> {
  await sql`
    with deleted as (
      delete from job_counts where ctid = any(array(
        select ctid from job_counts where backend_pid <> pg_backend_pid() for update skip locked
      ))
      returning *
    )
    insert into job_counts as counts
    select lane, pg_backend_pid(), sum(unfinished_count), sum(active_count) from deleted group by lane
    on conflict (lane, backend_pid) do update set
      unfinished_count = counts.unfinished_count + excluded.unfinished_count,
      active_count = counts.active_count + excluded.active_count
  `.execute(db);
}
