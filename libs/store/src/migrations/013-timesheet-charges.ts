import { type Kysely, sql } from 'kysely';

export async function up(db: Kysely<unknown>): Promise<void> {
  await sql`
    create table timesheet_charges (
      id uuid primary key default gen_random_uuid(),
      position bigint generated always as identity,
      user_id uuid not null references users on delete cascade,
      date date not null,
      charge json not null
    );
    create index timesheet_charges_of_user on timesheet_charges (user_id, date);

    create table timesheet_credited_locks (
      id uuid primary key,
      position bigint generated always as identity,
      user_id uuid not null references users on delete cascade,
      days daterange not null,
      lock json not null,
      lines json not null
    );
    create index timesheet_credited_locks_of_user on timesheet_credited_locks (user_id);
  `.execute(db);
}
