// Requires pgbouncer on PATH.
import { hasCurrentSchema, openDatabase, runMigrations } from '@calbus/store';
import { createDatabase, createLargeFeed, runCalbus, startCluster, startFeedServer } from '@calbus/testkit';
import { sql } from 'kysely';
import pg from 'pg';
import { afterAll, describe, expect, onTestFinished, test } from 'vitest';
import { loadFixture } from '../test/upgrade/fixture.ts';
import { addEndpoint, createFeed } from '../test/webhook-endpoint.ts';
import { startPgBouncer } from './pgbouncer.ts';

const MARCH = { from: '2026-03-01', to: '2026-04-01' };
const feedServer = await startFeedServer();
afterAll(() => feedServer.stop());

/** Returns an empty database, with `pooledUrl` for access through PgBouncer. */
async function createPooledDatabase(settings) {
  const database = await createDatabase({ migrated: false });
  onTestFinished(database.drop);
  const pgBouncer = await startPgBouncer(database.url, settings);
  onTestFinished(pgBouncer.stop);
  return { ...database, pooledUrl: pgBouncer.url };
}

async function listAdvisoryLocks(db) {
  const { rows } = await sql`
    select pid from pg_locks
    where locktype = 'advisory' and database = (select oid from pg_database where datname = current_database())
  `.execute(db);
  return rows;
}

const SETTINGS_QUERY = `
  select current_setting('jit') as jit, current_setting('enable_seqscan') as enable_seqscan,
    current_setting('idle_in_transaction_session_timeout') as idle_timeout, current_setting('work_mem') as work_mem`;

// Round-robin gives consecutive transactions of one client different server connections.
describe.each([
  { pool_mode: 'session', default_pool_size: 70 },
  { pool_mode: 'transaction', default_pool_size: 6, server_round_robin: 1 },
])('PgBouncer in $pool_mode mode', (settings) => {
  test('the services migrate, sync, query and deliver webhooks', async () => {
    const { pooledUrl } = await createPooledDatabase(settings);
    const cluster = await startCluster({ gateways: 2, notifiers: 1, env: { DATABASE_URL: pooledUrl } });
    onTestFinished(cluster.stop);
    const { api } = cluster;
    const endpoint = await addEndpoint(api, feedServer);

    const feeds = Array.from({ length: 20 }, () => feedServer.serveFeed(createFeed('First', 5)));
    const calendars = await Promise.all(
      feeds.map(async (feed) => {
        const { calendar } = await api.addAndSyncCalendar({ url: feed.url });
        feed.setResponses(createFeed('Second', 5));
        expect(await api.syncCalendar(calendar.id)).toMatchObject({ attempt: 1, result: { updated: 5 } });
        const occurrences = await api.listOccurrences({ ...MARCH, calendar: calendar.id });
        expect(occurrences.map(({ summary }) => summary)).toEqual(Array(5).fill('Second'));
        return calendar;
      }),
    );
    await endpoint.waitForDeliveries(40);
    expect(endpoint.receivedMessages).toHaveLength(40);
    expect((await api.get('/v1/timesheet', MARCH)).status).toBe(200);
    expect((await api.delete(`/v1/calendars/${calendars[0].id}`)).status).toBe(204);
    expect(await api.listOccurrences(MARCH)).toHaveLength(95);

    const uploader = await api.createUserClient();
    const { job } = await uploader.addAndSyncCalendar(createLargeFeed({ seriesCount: 5000 }));
    expect(job).toMatchObject({ state: 'done', attempt: 1, result: { added: 5000 } });
    expect(cluster.getOutput()).not.toMatch(/"level":"(warn|error)"/);
  });

  test('concurrent processes upgrade a released database, and leave no lock', async () => {
    const { db, url, pooledUrl } = await createPooledDatabase(settings);
    const { rowCounts } = await loadFixture('0.1.0', url);
    await Promise.all(Array.from({ length: 8 }, () => runMigrations(pooledUrl)));
    expect(await hasCurrentSchema(db)).toBe(true);
    expect(await db.selectFrom('calendars').select('id').execute()).toHaveLength(rowCounts.calendars);
    expect(await listAdvisoryLocks(db)).toEqual([]);
  });

  test('a failed migration leaves no lock', async () => {
    const { db, pooledUrl } = await createPooledDatabase(settings);
    await sql`create table webhooks ()`.execute(db);
    await expect(runMigrations(pooledUrl)).rejects.toThrow('"webhooks" already exists');
    expect(await listAdvisoryLocks(db)).toEqual([]);
  });

  test("calbus's settings and the URL's options apply to every statement, and to no other client", async () => {
    const { pooledUrl } = await createPooledDatabase({ ...settings, default_pool_size: 1 });
    const db = openDatabase(`${pooledUrl}&options=-c%20work_mem%3D7MB`);
    const readSettings = async (executor) => (await sql.raw(SETTINGS_QUERY).execute(executor)).rows;
    const expectedRows = [{ jit: 'off', enable_seqscan: 'off', idle_timeout: '5s', work_mem: '7MB' }];
    await expect(sql`select 1 / 0`.execute(db)).rejects.toThrow('division by zero');
    expect(await readSettings(db)).toEqual(expectedRows);
    expect(await db.transaction().execute(readSettings)).toEqual(expectedRows);
    expect(await db.transaction().setIsolationLevel('repeatable read').execute(readSettings)).toEqual(
      expectedRows,
    );
    await db.destroy();

    const otherClient = await new pg.Client(pooledUrl).connect();
    const { rows } = await otherClient.query(SETTINGS_QUERY).finally(() => otherClient.end());
    expect(rows).toEqual([{ jit: 'on', enable_seqscan: 'on', idle_timeout: '0', work_mem: '4MB' }]);
  });
});

test.each([
  ['a wrong password', { password: 'hunter2' }, 'rejected the user or password'],
  ['an unknown user', { username: 'nobody' }, 'rejected the user or password'],
  ['an unknown database', { pathname: 'nowhere' }, 'is not in the configuration of the pooler'],
  ['a startup parameter', { search: 'statement_timeout=1000' }, 'options=-c'],
])('calbus names the cause if PgBouncer rejects %s', async (_, urlParts, expectedMessage) => {
  const { pooledUrl } = await createPooledDatabase({ pool_mode: 'transaction' });
  const DATABASE_URL = Object.assign(new URL(pooledUrl), urlParts).href;
  const { code, stderr } = await runCalbus(['recover-admin'], { DATABASE_URL });
  expect([code, stderr]).toEqual([1, expect.stringContaining(expectedMessage)]);
});
