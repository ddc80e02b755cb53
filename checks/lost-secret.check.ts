import { readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import {
  ApiClient,
  CalbusProcess,
  createDatabase,
  createTempDir,
  runCalbus,
  startFeedServer,
  waitUntil,
} from '@calbus/testkit';
import { sql } from 'kysely';
import { afterAll, expect, onTestFinished, test } from 'vitest';
import { loadFixture } from '../test/upgrade/fixture.ts';
import { addEndpoint, createFeed } from '../test/webhook-endpoint.ts';

const MARCH = { from: '2026-03-01', to: '2026-04-01' };
const dataDir = createTempDir();
const env = { CALBUS_DATA_DIR: dataDir.path, CALBUS_PORT: 0, CALBUS_ALLOW_NETWORKS: '127.0.0.0/8' };
const [secretFile, tokenFile] = ['secret', 'admin-token'].map((name) => join(dataDir.path, name));

const feedServer = await startFeedServer();
const upProcess = await new CalbusProcess(['up'], env).waitUntilReady();
afterAll(() => Promise.all([feedServer.stop(), upProcess.kill('SIGINT')]).then(dataDir.remove));

const createClient = () => new ApiClient(upProcess.url, readFileSync(tokenFile, 'utf8').trim());
const sources = ['Work', 'Home'].map((summary) => ({ url: feedServer.serveFeed(createFeed(summary)).url }));
const calendarIds = [];
for (const source of sources) calendarIds.push((await createClient().addAndSyncCalendar(source)).calendar.id);
await addEndpoint(createClient(), feedServer);
const lostSecret = readFileSync(secretFile, 'utf8').trim();

test('reset-secret changes nothing while `up` runs, or if no secret is missing', async () => {
  expect(await runCalbus(['reset-secret'], { ...env, CALBUS_SECRET: 'another' })).toMatchObject({
    code: 1,
    stderr: expect.stringContaining('already running'),
  });
  await upProcess.kill('SIGINT');
  expect(await runCalbus(['reset-secret'], env)).toMatchObject({
    code: 0,
    stdout: expect.stringContaining('No secret is missing'),
  });
});

test('without its secret, `up` names the command and generates no file', async () => {
  for (const file of [secretFile, tokenFile]) rmSync(file);
  expect(await runCalbus(['up'], env)).toMatchObject({
    code: 1,
    stderr: expect.stringMatching(/Nothing was changed.*calbus reset-secret/s),
  });
  for (const file of [secretFile, tokenFile]) expect(() => readFileSync(file)).toThrow('ENOENT');
});

test('after reset-secret `up` starts with all events, and setting a URL again repairs its calendar', async () => {
  expect(await runCalbus(['reset-secret'], env)).toMatchObject({
    code: 0,
    stdout: expect.stringContaining('calendars: 2, webhooks: 1'),
  });
  await upProcess.restart();
  const api = createClient();
  expect(await api.listOccurrences(MARCH)).toHaveLength(2);
  expect((await api.syncCalendar(calendarIds[0])).error.code).toBe('wrong_secret');
  const { job } = (await api.patch(`/v1/calendars/${calendarIds[0]}`, sources[0])).body;
  expect((await api.waitForJobEnd(job.id)).state).toBe('done');
});

test('a secret that is found after the reset can be rotated out', async () => {
  const newSecret = readFileSync(secretFile, 'utf8').trim();
  writeFileSync(secretFile, `${newSecret},${lostSecret}`);
  await upProcess.restart();
  await waitUntil(() => upProcess.stderr.includes('The others can be dropped'));
  writeFileSync(secretFile, newSecret);
  await upProcess.restart();
  expect((await createClient().syncCalendar(calendarIds[1])).state).toBe('done');
});

test('a released database is not migrated with a wrong secret, and reset-secret takes DATABASE_URL', async () => {
  const { db, url, drop } = await createDatabase({ migrated: false });
  onTestFinished(drop);
  await loadFixture('0.1.0', url);
  const serviceEnv = { DATABASE_URL: url, CALBUS_SECRET: 'replacement' };
  expect(await runCalbus(['scheduler'], serviceEnv)).toMatchObject({
    code: 1,
    stderr: expect.stringContaining('Nothing was changed'),
  });
  expect((await sql`select from kysely_migration`.execute(db)).rows).toHaveLength(6);
  expect((await runCalbus(['reset-secret'], serviceEnv)).code).toBe(0);
  expect(await db.selectFrom('secret_keys').selectAll().execute()).toEqual([]);
});
