import { Keyring } from '@calbus/runtime';
import { startCluster, startFeedServer, waitUntil } from '@calbus/testkit';
import { sql } from 'kysely';
import { afterAll, expect, onTestFinished, test } from 'vitest';
import { addEndpoint, createFeed } from '../test/webhook-endpoint.ts';

const feedServer = await startFeedServer();
afterAll(() => feedServer.stop());

const [NEW_KEY_ID] = new Keyring(['new']).keyIds;

async function startClusterWithCalendars(calendarCount) {
  const cluster = await startCluster({ env: { CALBUS_SECRET: 'old' } });
  onTestFinished(cluster.stop);
  const sources = Array.from({ length: calendarCount }, () => ({
    url: feedServer.serveFeed(createFeed('First')).url,
  }));
  const calendarIds = [];
  for (const source of sources) calendarIds.push((await cluster.api.addAndSyncCalendar(source)).calendar.id);
  return { ...cluster, db: cluster.database.db, upProcess: cluster.processes[0], sources, calendarIds };
}

test('a corrupt value and an invalid URL do not delay the rotation', async () => {
  const { api, db, upProcess, sources, calendarIds } = await startClusterWithCalendars(3);
  const [corruptId, invalidUrlId, intactId] = calendarIds;
  const setSource = (id, value) =>
    db.updateTable('calendars').set({ sealed_source: value }).where('id', '=', id).execute();
  await setSource(corruptId, sql`left(sealed_source, 60)`);
  await setSource(invalidUrlId, new Keyring(['old']).encrypt({ url: 'gopher://example.com/' }));
  await upProcess.restart({ CALBUS_SECRET: 'new,old' });
  await waitUntil(() => upProcess.stderr.includes('The others can be dropped'));
  expect(upProcess.logs.filter(({ level }) => level === 'error')).toMatchObject([
    { table: 'calendars', column: 'sealed_source', rowId: corruptId },
  ]);

  await upProcess.restart({ CALBUS_SECRET: 'new' });
  expect((await api.syncCalendar(intactId)).state).toBe('done');
  expect((await api.post('/v1/calendars', sources[2])).body.code).toBe('calendar_exists');
});

test('setting the URL again repairs a corrupt value', async () => {
  const { api, db, sources, calendarIds } = await startClusterWithCalendars(1);
  await sql`update calendars set sealed_source = left(sealed_source, 60)`.execute(db);
  expect((await api.syncCalendar(calendarIds[0])).error.code).toBe('wrong_secret');
  const { job } = (await api.patch(`/v1/calendars/${calendarIds[0]}`, sources[0])).body;
  expect((await api.waitForJobEnd(job.id)).state).toBe('done');
});

test('a row that cannot be updated keeps the old secret in use, and all other rows are re-encrypted', async () => {
  const { api, db, upProcess, calendarIds } = await startClusterWithCalendars(3);
  await addEndpoint(api, feedServer);
  await sql`
    alter table calendars add constraint rejects_one_row check (id <> ${sql.lit(calendarIds[0])}) not valid
  `.execute(db);
  await upProcess.restart({ CALBUS_SECRET: 'new,old' });
  await waitUntil(async () => {
    const { rows } = await sql`
      select from (select sealed_source as value from calendars union all select sealed_url from webhooks) stored
      where starts_with(value, ${NEW_KEY_ID})`.execute(db);
    return rows.length === 3;
  });
  expect((await api.get('/v1/status')).body.secretsInUse).toBe(2);
  await sql`alter table calendars drop constraint rejects_one_row`.execute(db);
  await waitUntil(() => upProcess.stderr.includes('The others can be dropped'));
});

test("a webhook's failure is recorded if its URL is re-encrypted during the request", async () => {
  const cluster = await startCluster({ env: { CALBUS_SECRET: 'old,new' } });
  onTestFinished(cluster.stop);
  const { promise: responseStatus, resolve: respond } = Promise.withResolvers();
  const endpoint = await addEndpoint(cluster.api, feedServer, () => responseStatus);
  await cluster.api.post(`${endpoint.path}/test`);
  await waitUntil(() => endpoint.receivedMessages.length > 0);
  await cluster.startService('gateway', { CALBUS_SECRET: 'new,old' });
  await waitUntil(() =>
    cluster.database.db
      .selectFrom('webhooks')
      .select('id')
      .where('sealed_url', '^@', NEW_KEY_ID)
      .executeTakeFirst(),
  );
  respond(410);
  await endpoint.waitForDeliveries(1, 'failed');
  expect(await endpoint.getWebhook()).toMatchObject({ paused: true, consecutiveFailures: 1 });
});
