import { createDatabase, waitUntil } from '@calbus/testkit';
import { sql } from 'kysely';
import { expect, onTestFinished, test } from 'vitest';
import { ensureSchema, hasCurrentSchema, openDatabase } from '../src/index.ts';

async function createTestDatabase(options) {
  const testDatabase = await createDatabase(options);
  onTestFinished(testDatabase.drop);
  return testDatabase;
}

function runStartup(url, options) {
  const db = openDatabase(url, options);
  return ensureSchema(db, url).finally(() => db.destroy());
}

test('services that start concurrently migrate once', async () => {
  const { db, url } = await createTestDatabase({ migrated: false });
  expect(await hasCurrentSchema(db)).toBe(false);
  await Promise.all(Array.from({ length: 6 }, () => runStartup(url)));
  expect(await hasCurrentSchema(db)).toBe(true);
});

test('a migration is not subject to the query timeout of the pool', async () => {
  const { db, url } = await createTestDatabase({ migrated: false });
  const blockingTransaction = await db.startTransaction().execute();
  await sql`create table users ()`.execute(blockingTransaction);
  const startupPromise = runStartup(url, { queryTimeoutMs: 500 });
  await waitUntil(async () => {
    await sql`select 1`.execute(blockingTransaction);
    const { rows } = await sql`
      select from pg_stat_activity
      where datname = current_database() and wait_event_type = 'Lock' and now() - query_start > '1 s'
    `.execute(db);
    return rows.length > 0;
  });
  await blockingTransaction.rollback().execute();
  await startupPromise;
  expect(await hasCurrentSchema(db)).toBe(true);
});

test('a database that a newer version has migrated is rejected', async () => {
  const { db, url } = await createTestDatabase();
  await sql`insert into kysely_migration values ('999-future', now())`.execute(db);
  await expect(runStartup(url)).rejects.toMatchObject({
    name: 'SetupError',
    message: expect.stringMatching(/newer calbus.*999-future/),
  });
});

const createDatabaseUrl = (overrides) =>
  Object.assign(new URL(process.env.TESTKIT_POSTGRES_URL), overrides).href;

test.each([
  ['a wrong password', createDatabaseUrl({ password: 'hunter2' }), 'rejected the user or password'],
  ['no password', createDatabaseUrl({ password: '' }), 'has none'],
  ['a missing database', createDatabaseUrl({ pathname: 'nowhere' }), 'Create the database'],
  ['TLS that the server lacks', createDatabaseUrl({ search: 'sslmode=verify-full' }), 'sslmode'],
  ['a missing certificate', createDatabaseUrl({ search: 'sslrootcert=/nowhere.pem' }), '/nowhere.pem'],
  ['an unknown setting', createDatabaseUrl({ search: 'options=-c%20speed%3D11' }), 'options of DATABASE_URL'],
  ['no scheme', 'calbus:hunter2@127.0.0.1/calbus', 'must have the form'],
  ['an unescaped # in the password', 'postgres://calbus:hunter2#x@127.0.0.1/calbus', '%23'],
])('%s throws a SetupError that omits the password', async (_, url, expectedText) => {
  const error = await runStartup(url).catch((error) => error);
  expect(error).toMatchObject({ name: 'SetupError', message: expect.stringContaining(expectedText) });
  expect(error.message).not.toContain('hunter2');
  expect(error.message).not.toContain(new URL(process.env.TESTKIT_POSTGRES_URL).password);
});
