import { type Kysely, sql } from 'kysely';

const NEW_JOBS = 'select lane, state, 1 as sign from new_jobs where ended_at is null';
const OLD_JOBS = 'select lane, state, -1 as sign from old_jobs where ended_at is null';

const COUNT_TRIGGERS = [
  ['insert', 'new table as new_jobs', NEW_JOBS],
  ['update', 'old table as old_jobs new table as new_jobs', `${NEW_JOBS} union all ${OLD_JOBS}`],
  ['delete', 'old table as old_jobs', OLD_JOBS],
];

/** Each connection updates only its own counter rows, so no transaction waits for another. */
const formatCountTrigger = ([operation, transitionTables, changedRows]: string[]): string => `
  create function count_jobs_on_${operation}() returns trigger language plpgsql as $$
  begin
    insert into job_counts as counts
    select * from (
      select lane, pg_backend_pid(), sum(sign) as unfinished_count,
        coalesce(sum(sign) filter (where state in ('fetching', 'parsing')), 0) as active_count
      from (${changedRows}) changed_rows group by lane
    ) delta
    where (unfinished_count, active_count) <> (0, 0)
    on conflict (lane, backend_pid) do update set
      unfinished_count = counts.unfinished_count + excluded.unfinished_count,
      active_count = counts.active_count + excluded.active_count;
    return null;
  end $$;
  create trigger count_jobs_on_${operation} after ${operation} on jobs referencing ${transitionTables}
    for each statement execute function count_jobs_on_${operation}();`;

export async function up(db: Kysely<unknown>): Promise<void> {
  await sql`
    alter table jobs
      add queue text,
      add tier text,
      add has_shared_slot boolean not null default false,
      add stream_seq bigint;

    -- The commands of the previous stream layout are discarded, so their jobs are dispatched again.
    update jobs set dispatched_at = null where ended_at is null and dispatched_at is not null;
    update jobs j set predecessor_id = null
    where ended_at is null and predecessor_id is not null
      and not exists (select from jobs p where p.id = j.predecessor_id and p.ended_at is null);

    -- Each predicate names the index's first column, so that only a query on that column can use the index. A plan
    -- that was cached while the queue was empty could otherwise scan a whole backlog.
    drop index jobs_unfinished, jobs_unfinished_of_calendar;
    create index jobs_unfinished_of_calendar on jobs (calendar_id) where ended_at is null and calendar_id is not null;
    create index jobs_unfinished_of_user on jobs (user_id, lane) where ended_at is null and user_id is not null;
    create index jobs_unfinished_of_host on jobs (host, lane) where ended_at is null and host is not null;
    create index jobs_unfinished_by_age on jobs (lane, created_at) where ended_at is null and created_at is not null;
    create index jobs_undispatched on jobs (not_before)
      where ended_at is null and dispatched_at is null and predecessor_id is null;
    create index jobs_of_queue on jobs (queue, dispatched_at) where queue is not null;
    create index jobs_not_in_bulk on jobs (user_id, lane) where tier <> 'bulk';
    create index jobs_in_shared_slot on jobs (host) where has_shared_slot;

    create table job_counts (
      lane text not null,
      backend_pid integer not null,
      unfinished_count bigint not null,
      active_count bigint not null,
      primary key (lane, backend_pid)
    ) with (fillfactor = 20);
    insert into job_counts
    select lane, 0, count(*), count(*) filter (where state in ('fetching', 'parsing'))
    from jobs where ended_at is null group by lane;
    ${sql.raw(COUNT_TRIGGERS.map(formatCountTrigger).join(''))}

    alter table host_pauses
      add user_id text not null default '',
      add url_digest text not null default '',
      drop constraint host_pauses_pkey,
      add primary key (host, user_id, url_digest);
  `.execute(db);
}
