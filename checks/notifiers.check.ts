import { json } from 'node:stream/consumers';
import { startCluster, startFeedServer, waitUntil } from '@calbus/testkit';
import { sql } from 'kysely';
import { afterAll, expect, it } from 'vitest';
import {
  addEndpoint,
  createFeed,
  pruneVersions,
  uploadFeedChange,
  waitForever,
} from '../test/webhook-endpoint.ts';

const spans = [];
const feedServer = await startFeedServer();
feedServer.serveFeedAtPath('/v1/traces', async (request, response) => {
  for (const { scopeSpans } of (await json(request)).resourceSpans) spans.push(...scopeSpans[0].spans);
  response.end('{}');
});
const env = {
  OTEL_EXPORTER_OTLP_ENDPOINT: feedServer.url,
  OTEL_EXPORTER_OTLP_PROTOCOL: 'http/json',
  OTEL_BSP_SCHEDULE_DELAY: 50,
  CALBUS_DRAIN_MS: 0,
};
const cluster = await startCluster({ notifiers: 2, fetchers: 0, relays: 0, env });
const { db } = cluster.database;
afterAll(() => Promise.all([cluster.stop(), feedServer.stop()]));

const killNotifiers = () => Promise.all(cluster.notifiers.map((notifier) => notifier.kill()));

/** Starts a single notifier, blocked in the request for version 1 of a calendar, with version 2 pending. */
async function startBlockedDelivery(notifierEnv) {
  await killNotifiers();
  const api = await cluster.api.createUserClient();
  const endpoint = await addEndpoint(api, feedServer, () =>
    endpoint.receivedMessages.length === 1 ? waitForever() : 200,
  );
  const { calendar } = await api.addAndSyncCalendar(createFeed('First'));
  await uploadFeedChange(api, calendar.id, 'Second');
  const notifier = await cluster.startService('notifier', notifierEnv);
  await waitUntil(() => endpoint.receivedMessages.length === 1);
  return { endpoint, notifier };
}

/** Expires the leases immediately, so that the test does not wait for the lease timeout. */
function expireLeases({ id }) {
  return sql`
    with updated_webhook as (update webhooks set due_at = now() where id = ${id})
    update webhook_deliveries set due_at = now() where webhook_id = ${id} and lease is not null`.execute(db);
}

function expectOneRedelivery({ receivedMessages }) {
  expect(receivedMessages.map(({ data }) => data.version)).toEqual([1, 1, 2]);
  expect(receivedMessages[1]).toMatchObject({ id: receivedMessages[0].id, body: receivedMessages[0].body });
}

it('delivers each message once and in order from two notifiers', async () => {
  const api = await cluster.api.createUserClient();
  const endpoints = await Promise.all([1, 2, 3].map(() => addEndpoint(api, feedServer)));
  const calendars = await Promise.all(
    Array.from({ length: 10 }, async () => {
      const { calendar } = await api.addAndSyncCalendar(createFeed('1'));
      for (const summary of '2345') await uploadFeedChange(api, calendar.id, summary);
      return calendar;
    }),
  );
  for (const endpoint of endpoints) {
    await endpoint.waitForDeliveries(50);
    for (const { id } of calendars) {
      const messages = endpoint.receivedMessages.filter(({ data }) => data.calendarId === id);
      expect(messages.map(({ data }) => data.version)).toEqual([1, 2, 3, 4, 5]);
    }
  }

  // Either notifier may claim any delivery, so changes are added until both have delivered one.
  let extraChangeCount = 0;
  await waitUntil(async () => {
    await uploadFeedChange(api, calendars[0].id, `Extra ${++extraChangeCount}`);
    return cluster.notifiers.every(({ stderr }) => stderr.includes('"delivered"'));
  });
  for (const endpoint of endpoints) {
    await endpoint.waitForDeliveries(50 + extraChangeCount);
    expect(endpoint.receivedMessages).toHaveLength(50 + extraChangeCount);
  }
  for (const { stderr } of cluster.notifiers) expect(stderr).toContain('"delivered"');
});

it('records a delivery span in the trace of the sync job', async () => {
  const api = await cluster.api.createUserClient();
  const endpoint = await addEndpoint(api, feedServer);
  const { calendar, job } = await api.addAndSyncCalendar(createFeed('First'));
  const nextJob = await uploadFeedChange(api, calendar.id, 'Second');
  expect((await endpoint.waitForDeliveries(2)).map(({ traceId }) => traceId)).toEqual([
    nextJob.traceId,
    job.traceId,
  ]);
  const span = await waitUntil(() =>
    spans.find(({ name, traceId }) => name === 'deliver webhook' && traceId === job.traceId),
  );
  expect(endpoint.receivedMessages[0].headers.traceparent).toContain(span.spanId);
  expect(JSON.stringify(spans)).not.toContain('hidden');
});

it('resends the message of a killed notifier with the same ID after the lease expires', async () => {
  const { endpoint, notifier } = await startBlockedDelivery({ CALBUS_WEBHOOK_TIMEOUT_MS: 1500 });
  await notifier.kill();
  await cluster.startService('notifier');
  await endpoint.waitForDeliveries(2);
  expectOneRedelivery(endpoint);
});

it('ignores the result of a notifier that was suspended until its lease expired', async () => {
  const { endpoint, notifier } = await startBlockedDelivery({ CALBUS_WEBHOOK_TIMEOUT_MS: 2000 });
  notifier.pause();
  await expireLeases(endpoint);
  await cluster.startService('notifier');
  const deliveries = await endpoint.waitForDeliveries(2);
  notifier.resume();
  await waitUntil(() => notifier.stderr.includes('"code":"timeout"'));
  await notifier.kill('SIGTERM');
  expect(await endpoint.listDeliveries()).toEqual(deliveries);
  expect((await endpoint.getWebhook()).consecutiveFailures).toBe(0);
  expectOneRedelivery(endpoint);
});

it('releases the leases of a notifier on SIGTERM', async () => {
  const { endpoint, notifier } = await startBlockedDelivery({ CALBUS_WEBHOOK_TIMEOUT_MS: 600_000 });
  await notifier.kill('SIGTERM');
  await cluster.startService('notifier');
  expect(await endpoint.waitForDeliveries(2)).toMatchObject([{ attemptCount: 1 }, { attemptCount: 1 }]);
  expectOneRedelivery(endpoint);
});

it('sends expired: true for changes that were pruned before a notifier queued them', async () => {
  await killNotifiers();
  const api = await cluster.api.createUserClient();
  const endpoint = await addEndpoint(api, feedServer);
  const { calendar } = await api.addAndSyncCalendar(createFeed('First'));
  await uploadFeedChange(api, calendar.id, 'Second');
  await pruneVersions(db, calendar.id);
  await uploadFeedChange(api, calendar.id, 'Third');
  await cluster.startService('notifier');
  await waitUntil(() => endpoint.receivedMessages.some(({ data }) => data.version === 3));
  expect(endpoint.receivedMessages).toMatchObject([
    { data: { version: 2, total: 0, expired: true, changes: [] } },
    { data: { version: 3, total: 1, expired: false } },
  ]);
});

it('prunes deliveries and health changes after 30 days, and fails pending deliveries of that age', async () => {
  const api = await cluster.api.createUserClient();
  const activeEndpoint = await addEndpoint(api, feedServer);
  const pausedEndpoint = await addEndpoint(api, feedServer, undefined, { paused: true });
  const { calendar } = await api.addAndSyncCalendar(createFeed('Old'));
  await Promise.all([activeEndpoint.waitForDeliveries(1), pausedEndpoint.waitForDeliveries(1, 'pending')]);
  await sql`
    with backdated as (update webhook_deliveries set state_since = now() - interval '31 days' where calendar_id = ${calendar.id})
    insert into health_changes (user_id, position, calendar_id, created_at)
    select user_id, -days, id, now() - days * interval '1 day' from calendars, unnest('{29,31}'::int[]) days
    where id = ${calendar.id}`.execute(db);
  await uploadFeedChange(api, calendar.id, 'New');
  await cluster.startService('notifier');
  await pausedEndpoint.waitForDeliveries(1, 'failed');
  expect(await db.selectFrom('health_changes').select('position').execute()).toEqual([{ position: -29 }]);

  await api.patch(pausedEndpoint.path, { paused: false });
  expect(await pausedEndpoint.waitForDeliveries(1)).toMatchObject([
    { version: 2 },
    { version: 1, state: 'failed' },
  ]);
  expect(await activeEndpoint.waitForDeliveries(1)).toMatchObject([{ version: 2 }]);
  expect(cluster.getOutput()).not.toContain('unexpected error');
});
