import { type Kysely, sql } from 'kysely';

export async function up(db: Kysely<unknown>): Promise<void> {
  await sql`
    create table published_feeds (
      id uuid primary key default gen_random_uuid(),
      position bigint generated always as identity,
      user_id uuid not null references users on delete cascade,
      secret_hash text not null unique,
      name text not null,
      calendar_ids uuid[] not null,
      details boolean not null,
      q text,
      past_days integer not null,
      future_days integer not null,
      created_at timestamptz not null default now()
    );
    create index published_feeds_of_user on published_feeds (user_id, position);
  `.execute(db);
}
