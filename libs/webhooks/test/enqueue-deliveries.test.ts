import { createGoogleFeed, startCluster } from '@calbus/testkit';
import { sql } from 'kysely';
import { afterAll, expect, it } from 'vitest';
import { enqueueDeliveries } from '../src/enqueue-deliveries.ts';
import { runDeliveryTransaction } from '../src/run-delivery-transaction.ts';

const cluster = await startCluster({ notifiers: 0, fetchers: 0 });
const { db } = cluster.database;
afterAll(() => cluster.stop());

/** 500 webhooks with a backlog of 300 changes, which alternate between the first two of three calendars. */
async function createBacklog(getWebhookSettings) {
  const api = await cluster.api.createUserClient();
  const calendars = [];
  for (const uid of 'abc') {
    calendars.push(
      (await api.addAndSyncCalendar(createGoogleFeed([{ uid, start: '2026-03-02T09:00' }]))).calendar.id,
    );
  }
  const webhookIds = [];
  for (let index = 0; index < 500; index++) {
    const settings = { url: cluster.url, ...getWebhookSettings(index, calendars) };
    webhookIds.push((await api.post('/v1/webhooks', settings)).body.webhook.id);
  }
  await sql`
    with counter as (
      update users set change_counter = 303 where id = (select user_id from webhooks where id = ${webhookIds[0]}) returning id
    )
    insert into health_changes (user_id, position, calendar_id)
    select id, position, (${calendars}::uuid[])[1 + position % 2] from counter, generate_series(4, 303) position
  `.execute(db);
  const webhooks = db.selectFrom('webhooks').where('id', 'in', webhookIds);
  return {
    webhookIds,
    enqueueBatch: () => runDeliveryTransaction(db, (trx) => enqueueDeliveries(trx, webhookIds)),
    getCursors: () => webhooks.select('change_cursor').distinct().execute(),
    listDueWebhooks: () =>
      webhooks.select('id').where('due_at', 'is not', null).orderBy('position').execute(),
  };
}

it('scans 100 events per batch when few of 500 webhooks match, and makes only those due', async () => {
  const { webhookIds, enqueueBatch, getCursors, listDueWebhooks } = await createBacklog(
    (index, [busyCalendarId, , idleCalendarId]) => {
      if (index === 0) return {};
      if (index === 1) return { calendars: [busyCalendarId] };
      return index % 2 ? { calendars: [idleCalendarId] } : { eventTypes: ['calendar.failing'] };
    },
  );
  const deliveryCount = (await enqueueBatch()) + (await enqueueBatch()) + (await enqueueBatch());
  expect(await getCursors()).toEqual([{ change_cursor: 303 }]);
  expect(await listDueWebhooks()).toEqual([{ id: webhookIds[0] }, { id: webhookIds[1] }]);
  expect(deliveryCount).toBe(300 + 150);
});

it('ends a batch after 1,000 deliveries, and resumes at the cursor', async () => {
  const { enqueueBatch, getCursors } = await createBacklog((_, [busyCalendarId]) => ({
    calendars: [busyCalendarId],
  }));
  for (const change_cursor of [6, 10]) {
    expect(await enqueueBatch()).toBe(1000);
    expect(await getCursors()).toEqual([{ change_cursor }]);
  }
});
