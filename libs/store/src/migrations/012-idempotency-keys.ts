import { type Kysely, sql } from 'kysely';

export async function up(db: Kysely<unknown>): Promise<void> {
  await sql`
    create table idempotency_keys (
      user_id uuid not null references users on delete cascade,
      key text not null,
      claim_id uuid not null,
      sealed_fingerprint text not null,
      sealed_reply text,
      lease_expires_at timestamptz not null,
      expires_at timestamptz not null,
      primary key (user_id, key)
    );
    create index idempotency_keys_by_expiry on idempotency_keys (expires_at);
  `.execute(db);
}
