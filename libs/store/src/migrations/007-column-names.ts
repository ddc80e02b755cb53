import { type Kysely, sql } from 'kysely';

export async function up(db: Kysely<unknown>): Promise<void> {
  await sql`
    alter table events rename brief to is_short;
    alter table jobs rename follows to predecessor_id;
    alter table jobs rename strikes to interruption_score;
    alter table webhooks rename queued_to to change_cursor;
    alter table webhooks rename rests_until to backoff_until;
    alter table webhooks rename standing to health_tier;
    alter index webhook_deliveries_in_line rename to webhook_deliveries_pending;
  `.execute(db);
}
