import { type Kysely, sql } from 'kysely';

// Nothing here refers to a calendar: what a user has decided or invoiced outlives it.
export async function up(db: Kysely<unknown>): Promise<void> {
  await sql`
    create table timesheet_settings (
      user_id uuid primary key references users on delete cascade,
      settings json not null
    );

    create table timesheet_adjustments (
      user_id uuid not null references users on delete cascade,
      key_digest text not null,
      adjusted json not null,
      updated_at timestamptz not null default now(),
      primary key (user_id, key_digest)
    );

    create table timesheet_entries (
      id uuid primary key default gen_random_uuid(),
      user_id uuid not null references users on delete cascade,
      date date not null,
      entry json not null
    );
    create index timesheet_entries_of_user on timesheet_entries (user_id, date);

    create table timesheet_locks (
      id uuid primary key,
      position bigint generated always as identity,
      user_id uuid not null references users on delete cascade,
      client_key text not null,
      days daterange not null,
      lock json not null,
      lines json not null
    );
    create index timesheet_locks_of_user on timesheet_locks (user_id, position);
  `.execute(db);
}
