import {
  cpSync,
  existsSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  statSync,
  truncateSync,
  writeFileSync,
} from 'node:fs';
import { join } from 'node:path';
import {
  ApiClient,
  CalbusProcess,
  createGoogleFeed,
  createTempDir,
  runCalbus,
  startFeedServer,
  waitUntil,
} from '@calbus/testkit';
import { afterAll, expect, test } from 'vitest';

const MARCH = { from: '2026-03-01', to: '2026-04-01' };
const tempDir = createTempDir();
const getTempPath = (...segments) => join(tempDir.path, ...segments);
const createEnv = (directoryName, env = {}) => ({
  CALBUS_DATA_DIR: getTempPath(directoryName),
  CALBUS_PORT: 0,
  CALBUS_ALLOW_NETWORKS: '127.0.0.0/8',
  ...env,
});

const feedServer = await startFeedServer();
const upProcesses = [await new CalbusProcess(['up'], createEnv('old')).waitUntilReady()];
afterAll(async () => {
  await Promise.all([feedServer.stop(), ...upProcesses.map((up) => up.kill('SIGINT'))]);
  tempDir.remove();
});

test('a backup created during a sync restores the data, the secret, the token and the job', async () => {
  const token = readFileSync(getTempPath('old', 'admin-token'), 'utf8').trim();
  const originalApi = new ApiClient(upProcesses[0].url, token);
  const { calendar: sampleCalendar } = await originalApi.addAndSyncCalendar(
    readFileSync('samples/contractor.ics'),
  );
  const marchOccurrences = await originalApi.listOccurrences(MARCH);
  const timesheet = (await originalApi.get('/v1/timesheet', MARCH)).body;
  const feed = feedServer.serveFeed(() => {}, createGoogleFeed([{ uid: 'a', start: '2026-06-02T09:00' }]));
  const { job } = (await originalApi.post('/v1/calendars', { url: feed.url })).body;
  await waitUntil(() => feed.requests.length === 1);

  expect(await runCalbus(['backup', getTempPath('backup')], createEnv('old'))).toMatchObject({
    code: 0,
    stderr: '',
  });
  expect(statSync(getTempPath('backup')).mode & 0o077).toBe(0);
  await upProcesses[0].kill();
  expect(await runCalbus(['restore', getTempPath('backup')], createEnv('new'))).toMatchObject({ code: 0 });
  upProcesses.push(await new CalbusProcess(['up'], createEnv('new')).waitUntilReady());

  const restoredApi = new ApiClient(upProcesses[1].url, token);
  expect(await restoredApi.listOccurrences({ ...MARCH, calendar: sampleCalendar.id })).toEqual(
    marchOccurrences,
  );
  expect(await restoredApi.waitForJobEnd(job.id)).toMatchObject({ state: 'done', result: { added: 1 } });
  // The sample counts only while there is no other calendar.
  await restoredApi.delete(`/v1/calendars/${job.calendarId}`);
  expect((await restoredApi.get('/v1/timesheet', MARCH)).body.entries).toEqual(timesheet.entries);
});

test('the commands reject an existing target, a wrong secret, a missing source and a wrong version', async () => {
  const errorCases = [
    [['backup', getTempPath('backup')], createEnv('old'), 'exists'],
    [['backup', getTempPath('other')], createEnv('old', { CALBUS_SECRET: 'another' }), 'Set CALBUS_SECRET'],
    [['backup', getTempPath('other')], createEnv('none'), 'There is no database'],
    [['restore', getTempPath('backup')], createEnv('old'), 'is not empty'],
    [['restore', getTempPath('backup')], createEnv('new'), 'already running'],
    [['upgrade-postgres'], createEnv('new'), 'already running'],
    [['upgrade-postgres'], createEnv('none'), 'There is no database'],
    [['upgrade-postgres', '18.6'], createEnv('old'), 'must be a major version'],
    [['upgrade-postgres', '13'], createEnv('old'), 'older version 13'],
    [['restore', getTempPath('old')], createEnv('none'), 'is not a backup'],
  ];
  for (const [args, env, expectedMessage] of errorCases) {
    expect(await runCalbus(args, env)).toMatchObject({
      code: 1,
      stderr: expect.stringContaining(expectedMessage),
    });
  }
  expect(existsSync(getTempPath('other'))).toBe(false);
});

test('restoring a truncated backup leaves the data directory empty', async () => {
  cpSync(getTempPath('backup'), getTempPath('truncated'), { recursive: true });
  truncateSync(
    getTempPath('truncated', 'database.dump'),
    statSync(getTempPath('truncated', 'database.dump')).size - 500,
  );
  const { code, stderr } = await runCalbus(['restore', getTempPath('truncated')], createEnv('target'));
  expect([code, stderr]).toEqual([1, expect.stringContaining('pg_restore failed')]);
  expect(readdirSync(getTempPath('target'))).toEqual(['up.lock']);
});

const listStagingDirs = (directoryName) =>
  readdirSync(getTempPath(directoryName)).filter((name) => name.includes('unfinished-'));

test.each(['SIGINT', 'SIGKILL'])(
  'a restore that gets %s leaves nothing, and can be repeated',
  async (signal) => {
    const args = ['restore', getTempPath('backup')];
    const restoreProcess = new CalbusProcess(args, createEnv(signal));
    await waitUntil(
      () => existsSync(getTempPath(signal, listStagingDirs(signal)[0], 'postgres/server.log')),
      {
        intervalMs: 1,
      },
    );
    expect(await restoreProcess.kill(signal)).toMatchObject({ signal });
    await waitUntil(() => readdirSync(getTempPath(signal)).join() === 'up.lock');
    expect(await runCalbus(args, createEnv(signal))).toMatchObject({ code: 0 });
  },
);

test('a killed backup leaves nothing', async () => {
  mkdirSync(getTempPath('backups'));
  const backupProcess = new CalbusProcess(['backup', getTempPath('backups', 'killed')], createEnv('new'));
  await waitUntil(() => listStagingDirs('backups').length > 0, { intervalMs: 1 });
  await backupProcess.kill();
  await waitUntil(() => listStagingDirs('backups').length === 0);
});

test('a restore can be repeated after a power failure just before its last step', async () => {
  mkdirSync(getTempPath('interrupted', 'unfinished-a1B2c3', 'postgres'), { recursive: true });
  cpSync(getTempPath('backup', 'secret'), getTempPath('interrupted', 'secret'));
  const restoreBackup = () => runCalbus(['restore', getTempPath('backup')], createEnv('interrupted'));
  writeFileSync(getTempPath('interrupted', 'admin-token'), 'of another installation');
  expect((await restoreBackup()).stderr).toContain('is not empty');
  writeFileSync(getTempPath('interrupted', 'admin-token'), '');
  expect(await restoreBackup()).toMatchObject({ code: 0 });
  expect(readdirSync(getTempPath('interrupted'))).toEqual(['admin-token', 'postgres', 'secret', 'up.lock']);
});

test("`up` removes an abandoned staging directory, but not a user's directory with a similar name", async () => {
  for (const path of ['unfinished-a1B2c3/postgres', 'unfinished-drafts/chapter-1'])
    mkdirSync(getTempPath('new', path), { recursive: true });
  await upProcesses[1].restart();
  expect(listStagingDirs('new')).toEqual(['unfinished-drafts']);
});
