import { randomUUID } from 'node:crypto';
import { deleteCalendarRows } from '@calbus/calendars';
import { deleteHistory } from '@calbus/history';
import { startCluster, startFeedServer, waitUntil } from '@calbus/testkit';
import { sql } from 'kysely';
import { afterAll, expect, onTestFinished, test } from 'vitest';
import { addEndpoint, createFeed, uploadFeedChange } from './webhook-endpoint.ts';

const [cluster, feedServer] = await Promise.all([startCluster(), startFeedServer()]);
const { db } = cluster.database;
afterAll(() => Promise.all([cluster.stop(), feedServer.stop()]));

/** Returns a user whose paused webhook has one pending delivery. */
async function createUserWithPendingDelivery(getResponseStatus?) {
  const api = await cluster.api.createUserClient();
  const endpoint = await addEndpoint(api, feedServer, getResponseStatus, { paused: true });
  const { calendar } = await api.addAndSyncCalendar(createFeed('First'));
  await endpoint.waitForDeliveries(1, 'pending');
  const resumeWebhook = () => api.patch(endpoint.path, { paused: false });
  return { api, endpoint, calendar, resumeWebhook };
}

async function startLongTransaction() {
  const trx = await db.startTransaction().execute();
  onTestFinished(() => (trx.isCommitted ? undefined : trx.rollback().execute()));
  await sql`set local idle_in_transaction_session_timeout = 0`.execute(trx);
  return trx;
}

async function expectDeliveriesToOtherUser() {
  const { api, endpoint, calendar, resumeWebhook } = await createUserWithPendingDelivery();
  await resumeWebhook();
  await uploadFeedChange(api, calendar.id, 'Second');
  expect(await endpoint.waitForDeliveries(2)).toMatchObject([{ attemptCount: 1 }, { attemptCount: 1 }]);
}

test.each(['versions', 'events'])(
  'a calendar that is deleted while the notifier reads its %s causes no error and no partial message',
  async (table) => {
    const { endpoint, calendar, resumeWebhook } = await createUserWithPendingDelivery();
    const trx = await startLongTransaction();
    await sql`lock table ${sql.table(table)}`.execute(trx);
    await resumeWebhook();
    await waitUntil(async () => {
      const { rows } = await sql`
        select from pg_stat_activity where datname = current_database() and wait_event_type = 'Lock'
          and query ~ 'with candidates|change_index'`.execute(db);
      return rows.length > 0;
    });
    await deleteCalendarRows(trx, [calendar.id]);
    await deleteHistory(trx, [calendar.id]);
    await trx.commit().execute();
    await waitUntil(() => cluster.getOutput().includes(`"webhookId":"${endpoint.id}"`));
    expect(cluster.getOutput()).not.toContain('unexpected error');
    expect(endpoint.receivedMessages).toMatchObject([
      { data: { changes: [{ after: { summary: 'First' } }] } },
    ]);
  },
);

test("a version without a calendar delays neither its user's deliveries nor another's", async () => {
  const { api, endpoint, calendar, resumeWebhook } = await createUserWithPendingDelivery();
  await sql`
    with counter as (
      update users set change_counter = change_counter + 1
      where id = (select user_id from calendars where id = ${calendar.id}) returning id, change_counter
    )
    insert into versions select ${randomUUID()}, 1, id, change_counter, now(), 1, '', '{}' from counter`.execute(
    db,
  );
  await uploadFeedChange(api, calendar.id, 'Second');
  await resumeWebhook();
  await expectDeliveriesToOtherUser();
  expect(await endpoint.waitForDeliveries(2)).toMatchObject([{ version: 2 }, { version: 1 }]);
});

test("a webhook whose deliveries cannot be inserted does not delay another user's", async () => {
  const { api, endpoint, calendar } = await createUserWithPendingDelivery();
  await sql`
    alter table webhook_deliveries add constraint rejects_one_webhook check (webhook_id <> ${sql.lit(endpoint.id)})
    not valid`.execute(db);
  await uploadFeedChange(api, calendar.id, 'Second');
  await waitUntil(() => cluster.getOutput().includes('rejects_one_webhook'));
  // Without an event, the next poll finds both users' changes together.
  const other = await createUserWithPendingDelivery();
  await sql`
    with counter as (
      update users set change_counter = change_counter + 1
      where id = (select user_id from calendars where id = ${other.calendar.id}) returning id, change_counter
    )
    insert into health_changes (user_id, position, calendar_id)
    select id, change_counter, ${other.calendar.id} from counter`.execute(db);
  await other.endpoint.waitForDeliveries(2, 'pending');

  await sql`alter table webhook_deliveries drop constraint rejects_one_webhook`.execute(db);
  expect(await endpoint.waitForDeliveries(2, 'pending')).toHaveLength(2);
});

test("a locked webhook does not delay another user's, and its result is saved after the lock", async () => {
  const { promise: responseStatus, resolve: respond } = Promise.withResolvers();
  const { endpoint, resumeWebhook } = await createUserWithPendingDelivery(() => responseStatus);
  await resumeWebhook();
  await waitUntil(() => endpoint.receivedMessages.length > 0);
  const trx = await startLongTransaction();
  await sql`select from webhooks where id = ${endpoint.id} for update`.execute(trx);
  respond(204);
  await expectDeliveriesToOtherUser();
  await trx.commit().execute();
  await endpoint.waitForDeliveries(1);
  expect(endpoint.receivedMessages).toHaveLength(1);
});

test.each([
  ['attempts that are not an array', sql`attempts = '{}'`],
  ['an attempt that Postgres cannot decode', sql`attempts = ${'["\\u0000"]'}`],
  ['the maximum attempt count', sql`attempt_count = 2147483647`],
])("a delivery with %s does not delay another user's", async (_, assignment) => {
  const { endpoint, resumeWebhook } = await createUserWithPendingDelivery();
  await sql`update webhook_deliveries set ${assignment} where webhook_id = ${endpoint.id}`.execute(db);
  await resumeWebhook();
  await waitUntil(() => endpoint.receivedMessages.length > 0);
  await expectDeliveriesToOtherUser();
  expect(cluster.processes[0].logs).toContainEqual(
    expect.objectContaining({ level: 'error', webhookId: endpoint.id }),
  );
});
