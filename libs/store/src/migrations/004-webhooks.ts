import { type Kysely, sql } from 'kysely';

export async function up(db: Kysely<unknown>): Promise<void> {
  await sql`
    create table webhooks (
      id uuid primary key default gen_random_uuid(),
      position bigint generated always as identity,
      user_id uuid not null references users on delete cascade,
      name text,
      sealed_url text not null,
      sealed_secret text not null,
      masked_url text not null,
      paused boolean not null default false,
      all_calendars boolean not null default true,
      event_types text[] not null,

      queued_to bigint not null,
      due_at timestamptz,
      rests_until timestamptz,
      failures integer not null default 0,
      last_success_at timestamptz,
      last_error json,
      standing integer not null generated always as (
        case when failures > 0 then 2 when last_success_at is null then 1 else 0 end
      ) stored,
      created_at timestamptz not null default now()
    ) with (fillfactor = 80);
    create index webhooks_of_user on webhooks (user_id, position);
    create index webhooks_due on webhooks (due_at) where due_at is not null and not paused;

    create table webhook_calendars (
      webhook_id uuid not null references webhooks on delete cascade,
      calendar_id uuid not null references calendars on delete cascade,
      user_id uuid not null references users on delete cascade,
      primary key (webhook_id, calendar_id)
    );
    create index webhook_calendars_of_calendar on webhook_calendars (calendar_id);

    create table webhook_deliveries (
      id uuid primary key default gen_random_uuid(),
      position bigint generated always as identity,
      user_id uuid not null references users on delete cascade,
      webhook_id uuid not null references webhooks on delete cascade,
      calendar_id uuid references calendars on delete cascade,
      type text not null,
      happened_at timestamptz not null default now(),
      change_position bigint not null default 0,
      version integer,
      change_offset integer not null default 0,
      change_count integer not null default 0,
      change_total integer not null default 0,
      calendar_error json,
      traceparent text,

      state text not null default 'pending',
      due_at timestamptz,
      lease uuid,
      failures integer not null default 0,
      attempt_count integer not null default 0,
      attempts json not null default '[]',
      created_at timestamptz not null default now(),
      state_since timestamptz not null default now()
    ) with (autovacuum_vacuum_scale_factor = 0.02);
    create index webhook_deliveries_of_webhook on webhook_deliveries (webhook_id, position);
    create index webhook_deliveries_of_calendar on webhook_deliveries (calendar_id);
    create index webhook_deliveries_of_user on webhook_deliveries (user_id);
    create index webhook_deliveries_by_age on webhook_deliveries (state_since);
    -- A line's head comes first, as nulls sort last.
    create index webhook_deliveries_in_line
      on webhook_deliveries (webhook_id, calendar_id, due_at, change_position, change_offset) where state = 'pending';
    create index webhook_deliveries_due on webhook_deliveries (webhook_id, due_at) where due_at is not null;
    create index webhook_deliveries_leased on webhook_deliveries (webhook_id) where lease is not null;

    create index health_changes_by_age on health_changes (created_at);
  `.execute(db);
}
