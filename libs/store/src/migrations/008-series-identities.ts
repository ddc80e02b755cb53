import { type Kysely, sql } from 'kysely';

export async function up(db: Kysely<unknown>): Promise<void> {
  await sql`
    alter table calendars add is_url_changed boolean not null default false;

    alter table events add uid_hash bigint, add removal_cause text;
    create index events_retained_by_uid on events (calendar_id, uid_hash) where uid_hash is not null;

    create table series_identities (
      calendar_id uuid not null,
      uid_hash bigint not null,
      added_in integer not null,
      origin bigint not null,
      day_offset integer not null,
      primary key (calendar_id, uid_hash, added_in)
    );
  `.execute(db);
}
