import { randomUUID } from 'node:crypto';
import { type Kysely, sql } from 'kysely';

/** Runs in JavaScript, because a conversion to `jsonb` would reorder the keys of the settings. */
async function assignClientIds(db: Kysely<unknown>): Promise<void> {
  const { rows } = await sql<{ user_id: string; settings: { clients?: object[] } }>`
    select user_id, settings from timesheet_settings`.execute(db);
  for (const { user_id: userId, settings } of rows) {
    const clients = (settings.clients ?? []).map((client) => ({ id: randomUUID(), ...client }));
    await sql`
      update timesheet_settings set settings = ${JSON.stringify({ ...settings, clients })} where user_id = ${userId}
    `.execute(db);
  }
}

export async function up(db: Kysely<unknown>): Promise<void> {
  await sql`
    create table timesheet_decisions (
      user_id uuid not null references users on delete cascade,
      review_id text not null,
      decision text not null check (decision in ('count', 'skip')),
      primary key (user_id, review_id)
    );

    create table timesheet_revisions (
      user_id uuid primary key references users on delete cascade,
      revision bigint not null
    );

    alter table timesheet_settings add version_id uuid not null default gen_random_uuid();

    alter table timesheet_adjustments add occurrence_digest text, add position bigint;
    update timesheet_adjustments target set position = source.position
    from (
      select user_id, key_digest, row_number() over (order by updated_at) as position from timesheet_adjustments
    ) source
    where (target.user_id, target.key_digest) = (source.user_id, source.key_digest);
    alter table timesheet_adjustments alter position set not null;
    alter table timesheet_adjustments alter position add generated always as identity;
    select setval(pg_get_serial_sequence('timesheet_adjustments', 'position'), max(position)) from timesheet_adjustments;
    create index timesheet_adjustments_of_user on timesheet_adjustments (user_id, position);
    create index timesheet_adjustments_of_occurrence on timesheet_adjustments (user_id, occurrence_digest);
  `.execute(db);
  await assignClientIds(db);
}
