// Requires micromamba on PATH, and a system whose Postgres is older than 18 and whose package sources lack 16.
import { chmodSync, existsSync, mkdtempSync, readdirSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { delimiter, join } from 'node:path';
import {
  ApiClient,
  CalbusProcess,
  createTempDir,
  runCalbus,
  startFeedServer,
  waitUntil,
} from '@calbus/testkit';
import { afterAll, expect, onTestFinished, test } from 'vitest';
import { createFeed } from '../test/webhook-endpoint.ts';
import { runProgram } from './processes.ts';

const MARCH = { from: '2026-03-01', to: '2026-04-01' };
const feedServer = await startFeedServer();
// Under root Postgres runs as another user, who cannot read the test run's directory.
const condaDir = mkdtempSync(join(tmpdir(), 'calbus-conda-'));
chmodSync(condaDir, 0o755);
afterAll(() => feedServer.stop().then(() => rmSync(condaDir, { recursive: true })));

/** Returns the environment that puts the new installation on PATH. */
async function installPostgres(major) {
  const prefix = join(condaDir, String(major));
  await runProgram('micromamba', ['create', '-y', '-p', prefix, '-c', 'conda-forge', `postgresql=${major}`]);
  return { PATH: [join(prefix, 'bin'), process.env.PATH].join(delimiter) };
}
const postgres18Env = await installPostgres(18);

/** Creates a data directory with a synced feed and the sample calendar, using the Postgres that `initialEnv` selects. */
async function createInstallation(initialEnv) {
  const dataDir = createTempDir().path;
  const env = { CALBUS_DATA_DIR: dataDir, CALBUS_PORT: 0, CALBUS_ALLOW_NETWORKS: '127.0.0.0/8' };
  async function runWithApi(pathEnv, callback) {
    const upProcess = await new CalbusProcess(['up'], { ...env, ...pathEnv }).waitUntilReady();
    const token = readFileSync(join(dataDir, 'admin-token'), 'utf8').trim();
    return callback(new ApiClient(upProcess.url, token)).finally(() => upProcess.kill('SIGINT'));
  }
  const { calendar, occurrences } = await runWithApi(initialEnv, async (api) => {
    await api.addAndSyncCalendar(readFileSync('samples/contractor.ics'));
    const { calendar } = await api.addAndSyncCalendar({ url: feedServer.serveFeed(createFeed('Møde')).url });
    return { calendar, occurrences: await api.listOccurrences(MARCH) };
  });
  expect(occurrences).toHaveLength(36);
  return {
    dataDir,
    env,
    readMajor: () => readFileSync(join(dataDir, 'postgres/data/PG_VERSION'), 'utf8').trim(),
    expectIntactData: (pathEnv) =>
      runWithApi(pathEnv, async (api) => {
        expect(await api.listOccurrences(MARCH)).toEqual(occurrences);
        expect((await api.syncCalendar(calendar.id, { force: true })).state).toBe('done');
      }),
  };
}

test("the system's Postgres is upgraded to 18, also after a killed attempt", async () => {
  const { dataDir, env, readMajor, expectIntactData } = await createInstallation({});
  const oldMajor = readMajor();
  expect((await runCalbus(['upgrade-postgres'], env)).stdout).toContain('No newer version is installed');
  expect((await runCalbus(['backup', join(dataDir, 'backup')], env)).code).toBe(0);

  const upgradeEnv = { ...env, ...postgres18Env };
  const findStagingDir = () => readdirSync(dataDir).find((name) => name.startsWith('unfinished-'));
  const killedUpgrade = new CalbusProcess(['upgrade-postgres'], upgradeEnv);
  await waitUntil(() => existsSync(join(dataDir, findStagingDir(), 'postgres/server.log')), {
    intervalMs: 1,
  });
  await killedUpgrade.kill();
  await waitUntil(() => !findStagingDir());
  expect(readMajor()).toBe(oldMajor);
  await expectIntactData({});

  expect(await runCalbus(['upgrade-postgres'], upgradeEnv)).toMatchObject({
    code: 0,
    stdout: expect.stringContaining(`from Postgres ${oldMajor} to 18`),
  });
  expect(readMajor()).toBe('18');
  expect(existsSync(join(dataDir, `postgres/data-${oldMajor}/base`))).toBe(true);
  await expectIntactData(postgres18Env);
  expect((await runCalbus(['upgrade-postgres', '18'], upgradeEnv)).stdout).toBe(
    'The data is at Postgres 18.\n',
  );

  const restoreEnv = { ...postgres18Env, CALBUS_DATA_DIR: createTempDir().path };
  expect((await runCalbus(['restore', join(dataDir, 'backup')], restoreEnv)).code).toBe(0);
});

test("the error's command installs a version that the system lacks, whose data can then be upgraded", async () => {
  const { env, readMajor, expectIntactData } = await createInstallation(await installPostgres(16));
  rmSync(join(condaDir, '16'), { recursive: true });
  const { code, stderr } = await runCalbus(['up'], env);
  expect([code, stderr]).toEqual([1, expect.stringContaining('was created by Postgres 16')]);

  const [installCommand, prefix] = /micromamba create .*--prefix (\S+).*/.exec(stderr);
  onTestFinished(() => rmSync(prefix, { recursive: true, force: true }));
  await runProgram('sh', ['-c', installCommand]);
  await expectIntactData({});
  expect((await runCalbus(['upgrade-postgres', '18'], { ...env, ...postgres18Env })).code).toBe(0);
  expect(readMajor()).toBe('18');
  await expectIntactData(postgres18Env);
});
