import { type Kysely, sql } from 'kysely';

export async function up(db: Kysely<unknown>): Promise<void> {
  await sql`
    create table users (
      id uuid primary key default gen_random_uuid(),
      name text not null,
      admin boolean not null default false,
      change_counter bigint not null default 0,
      created_at timestamptz not null default now()
    );

    create table tokens (
      id uuid primary key default gen_random_uuid(),
      user_id uuid not null references users on delete cascade,
      name text not null,
      scope text not null,
      hash text not null unique,
      from_settings boolean not null default false,
      created_at timestamptz not null default now()
    );
    create index tokens_of_user on tokens (user_id);
    create unique index tokens_from_settings on tokens (from_settings) where from_settings;

    create table calendars (
      id uuid primary key default gen_random_uuid(),
      position bigint generated always as identity,
      user_id uuid not null references users,
      name text,
      external_id text,
      time_zone text,
      keep_past boolean,
      charset text,
      user_agent text,
      auto_refresh boolean not null default true,
      refresh_seconds integer,

      sealed_source text,
      sealed_moved_to text,
      url_digest text,
      account_digest text,
      masked_url text,
      host text,
      upload_id uuid,

      version integer not null default 0,
      event_count integer not null default 0,
      series_count integer not null default 0,
      unreadable_count integer not null default 0,
      warnings json not null default '[]',
      feed_name text,
      feed_product_id text,
      feed_refresh_seconds double precision,

      etag text,
      last_modified text,
      body_hash text,
      engine_version integer,
      downloaded_at timestamptz,

      last_success_at timestamptz,
      last_change_at timestamptz,
      last_error json,
      failures integer not null default 0,
      empty_seen_at timestamptz,
      next_refresh_at timestamptz,
      created_at timestamptz not null default now(),
      check ((sealed_source is null) <> (upload_id is null))
    );
    create index calendars_of_user on calendars (user_id, position);
    create unique index calendars_by_url on calendars (url_digest, account_digest);
    create index calendars_by_external_id on calendars (user_id, external_id) where external_id is not null;
    create index calendars_due on calendars (next_refresh_at) where next_refresh_at is not null;

    create table upload_chunks (
      upload_id uuid not null,
      number integer not null,
      user_id uuid not null references users on delete cascade,
      calendar_id uuid not null,
      charset text,
      bytes bytea not null,
      created_at timestamptz not null default now(),
      primary key (upload_id, number)
    );
    create index upload_chunks_of_calendar on upload_chunks (calendar_id);
    alter table upload_chunks alter bytes set storage external;

    create table jobs (
      id uuid primary key default gen_random_uuid(),
      position bigint generated always as identity,
      user_id uuid not null,
      calendar_id uuid not null references calendars on delete cascade,
      lane text not null,
      host text not null,
      force boolean not null,
      accept_empty boolean not null,
      upload_id uuid,
      follows uuid,
      traceparent text,

      epoch integer not null default 0,
      dispatched_at timestamptz,
      not_before timestamptz not null default now(),
      strikes integer not null default 0,

      state text not null default 'queued',
      seq bigint not null default 0,
      message text not null default 'Queued',
      attempt integer not null default 1,
      bytes bigint not null default 0,
      total_bytes bigint,
      events integer not null default 0,
      result json,
      error json,
      created_at timestamptz not null default now(),
      fetch_started_at timestamptz,
      parse_started_at timestamptz,
      ended_at timestamptz
    ) with (fillfactor = 80, autovacuum_vacuum_scale_factor = 0.02);
    create index jobs_unfinished on jobs (user_id, lane, host, position) where ended_at is null;
    create index jobs_unfinished_of_calendar on jobs (calendar_id) where ended_at is null;
    create index jobs_of_user on jobs (user_id, position);
    create index jobs_without_result on jobs (user_id, position) where ended_at is not null and result is null;
    create index jobs_of_calendar on jobs (calendar_id, position);
    create index jobs_ended on jobs (ended_at) where ended_at is not null;

    create table host_pauses (
      host text primary key,
      until timestamptz not null
    );

    create table health_changes (
      user_id uuid not null,
      position bigint not null,
      calendar_id uuid not null references calendars on delete cascade,
      error json,
      created_at timestamptz not null default now(),
      primary key (user_id, position)
    );
    create index health_changes_of_calendar on health_changes (calendar_id);
  `.execute(db);
}
