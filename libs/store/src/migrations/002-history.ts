import { type Kysely, sql } from 'kysely';

export async function up(db: Kysely<unknown>): Promise<void> {
  await sql`
    -- No foreign key and nothing unique: inserting must neither wait for another worker nor make one wait.
    create table events (
      calendar_id uuid not null,
      identity bigint not null,
      series integer not null,
      added_in integer not null,
      removed_in integer not null default 2147483647,
      first_day integer not null,
      last_day integer not null,
      brief boolean not null,
      linked boolean not null,
      override boolean not null,
      archived boolean not null,
      event text not null
    );
    -- The conditions hold for every row. They keep a query off the wrong index, which looks just as cheap
    -- to the planner for a calendar that is newer than its statistics.
    create index events_by_day on events (calendar_id, removed_in, archived, brief, first_day, last_day)
      where first_day is not null;
    create index events_of_series on events (calendar_id, series, removed_in) where series is not null;

    do $$ begin
      alter table events alter event set compression lz4;
    exception when feature_not_supported then
      -- This Postgres was built without it, and keeps its slower default.
    end $$;

    create table versions (
      calendar_id uuid not null,
      version integer not null,
      user_id uuid not null,
      position bigint not null,
      created_at timestamptz not null,
      change_count integer not null,
      changes bytea not null,
      zones text not null,
      primary key (calendar_id, version)
    );
    alter table versions alter changes set storage external;
    create index versions_of_user on versions (user_id, position);
    create index versions_of_calendar on versions (calendar_id, position);

    create table manifest_pages (
      calendar_id uuid not null,
      page integer not null,
      header text,
      entries bytea not null,
      primary key (calendar_id, page)
    );
    alter table manifest_pages alter entries set storage external;

    create table history_settings (
      user_id uuid primary key references users on delete cascade,
      retention_days integer
    );

    create table pruned_history (
      calendar_id uuid primary key,
      user_id uuid not null,
      version integer not null,
      position bigint not null
    );
    create index pruned_history_of_user on pruned_history (user_id, position);
  `.execute(db);
}
