import { createDatabase, createGoogleFeed, createLargeFeed, startCluster } from '@calbus/testkit';
import { sql } from 'kysely';
import { afterAll, expect, test } from 'vitest';

const MAX_CONNECTIONS = 17;
const MEMORY_MB = 1792;

// Postgres rejects a connection of this role above the budget.
const database = await createDatabase({ migrated: false });
const url = new URL(database.url);
url.username = `${url.pathname.slice(1)}_owner`;
await sql`
  create role ${sql.id(url.username)} login password ${sql.lit(url.password)} connection limit ${sql.lit(MAX_CONNECTIONS)};
  alter database ${sql.id(url.pathname.slice(1))} owner to ${sql.id(url.username)}`.execute(database.db);
const cluster = await startCluster({
  env: { DATABASE_URL: url.href, CALBUS_DATABASE_CONNECTIONS: MAX_CONNECTIONS, CALBUS_MEMORY_MB: MEMORY_MB },
});
afterAll(() => cluster.stop().then(database.drop));

const MARCH = { from: '2026-03-01', to: '2026-04-01' };

test('concurrent syncs and queries stay within CALBUS_DATABASE_CONNECTIONS', async () => {
  const runUserRequests = async () => {
    const api = await cluster.api.createUserClient();
    const { job } = await api.addAndSyncCalendar(createLargeFeed({ seriesCount: 300 }));
    const responses = await Promise.all(
      ['/v1/occurrences', '/v1/timesheet', '/v1/freebusy'].map((path) => api.get(path, MARCH)),
    );
    return [job.state, job.attempt, ...responses.map(({ status }) => status)];
  };
  expect(await Promise.all(Array.from({ length: 20 }, runUserRequests))).toEqual(
    Array(20).fill(['done', 1, 200, 200, 200]),
  );
  expect(cluster.getOutput()).not.toMatch(/"level":"(warn|error)"/);
});

test('a query that exceeds CALBUS_MEMORY_MB fails, and the process continues', async () => {
  const api = await cluster.api.createUserClient();
  const events = Array.from({ length: 10 }, (_, hour) => ({
    uid: `daily-${hour}`,
    start: `2026-01-01T0${hour}:00Z`,
    rrule: 'FREQ=DAILY',
    summary: `[Acme] ${hour} ${'€'.repeat(990)}`,
  }));
  await api.addAndSyncCalendar(createGoogleFeed(events));
  for (const format of ['json', 'csv']) {
    const { status, body } = await api.get('/v1/timesheet', { from: '2026-01-01', to: '2035-01-01', format });
    expect([status, body.code]).toEqual([422, 'too_large']);
  }
  expect((await api.get('/v1/timesheet', MARCH)).body.entries).toHaveLength(310);
});
