import { type Kysely, sql } from 'kysely';

export async function up(db: Kysely<unknown>): Promise<void> {
  await sql`
    alter table users add position bigint generated always as identity unique;
    alter table tokens add position bigint generated always as identity;

    create table sessions (
      hash text primary key,
      token_id uuid not null references tokens on delete cascade,
      kind text not null,
      expires_at timestamptz not null
    );
    create index sessions_of_token on sessions (token_id);
    create index sessions_by_expiry on sessions (expires_at);

    create table secret_keys (
      id text primary key,
      chosen_at timestamptz not null
    );
  `.execute(db);
}
