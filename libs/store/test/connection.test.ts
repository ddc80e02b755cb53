import { createDatabase } from '@calbus/testkit';
import { sql } from 'kysely';
import { afterAll, expect, onTestFinished, test } from 'vitest';
import { openDatabase, PIPELINED_SQL_PREFIX, PREPARED_SQL_PREFIX, queryRowsAsJson } from '../src/index.ts';
import { extractUrlSettings } from '../src/url-options.ts';

const { db, url, drop } = await createDatabase();
afterAll(drop);

const buildUserInsert = (name) => sql`insert into users (name) values (${name}) returning *`;

test("a pipelined statement's rows are available after the commit, with parsed dates", async () => {
  const getRows = await db.transaction().execute(async (trx) => {
    await sql`set local time zone 'Asia/Kathmandu'`.execute(trx);
    return queryRowsAsJson(trx, buildUserInsert('Committed'));
  });
  expect(getRows()).toEqual(
    await db.selectFrom('users').selectAll().where('name', '=', 'Committed').execute(),
  );
});

test('a pipelined statement that fails makes the commit throw, and the transaction rolls back', async () => {
  const commitPromise = db.transaction().execute(async (trx) => {
    await buildUserInsert('Rolled back').execute(trx);
    await sql`${PIPELINED_SQL_PREFIX} select 1 / 0`.execute(trx);
  });
  await expect(commitPromise).rejects.toThrow('division by zero');
  expect(await db.selectFrom('users').select('id').where('name', '=', 'Rolled back').execute()).toEqual([]);
});

test('a statement after a failed one throws the original error', async () => {
  const commitPromise = db.transaction().execute(async (trx) => {
    sql`select 1 / 0`.execute(trx).catch(() => {});
    await sql`select 1`.execute(trx);
  });
  await expect(commitPromise).rejects.toThrow('division by zero');
});

test("a direct connection has the URL's options and calbus's settings, and prepares statements", async () => {
  const options = String.raw`-c search_path=a,\ public --work-mem=7MB -cjit=on -e`;
  const dbWithOptions = openDatabase(`${url}&options=${encodeURIComponent(options)}`);
  onTestFinished(() => dbWithOptions.destroy());
  const { rows } = await sql`${PREPARED_SQL_PREFIX}
    select current_setting('search_path') as search_path, current_setting('work_mem') as work_mem,
      current_setting('datestyle') as datestyle, current_setting('jit') as jit,
      current_setting('enable_seqscan') as enable_seqscan,
      (select count(*) from pg_prepared_statements) as prepared_count`.execute(dbWithOptions);
  expect(rows).toEqual([
    {
      search_path: 'a, public',
      work_mem: '7MB',
      datestyle: 'ISO, DMY',
      jit: 'off',
      enable_seqscan: 'off',
      prepared_count: 1,
    },
  ]);
});

test('an option that is not a setting remains in the URL', () => {
  expect(extractUrlSettings('postgres://me@/db?host=/run&options=endpoint%3Da-c+-c+role%3Dapp')).toEqual({
    connectionString: 'postgres://me@/db?host=%2Frun&options=endpoint%3Da-c',
    settings: { role: 'app' },
  });
});
