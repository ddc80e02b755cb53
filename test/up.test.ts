import { execFileSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { ApiClient, CalbusProcess, createTempDir, runCalbus, waitUntil } from '@calbus/testkit';
import { afterAll, beforeAll, beforeEach, expect, test } from 'vitest';

const MARCH = { from: '2026-03-01', to: '2026-04-01' };
const tempDir = createTempDir();
const dataDir = join(tempDir.path, 'missing directory');
const env = { CALBUS_DATA_DIR: dataDir, CALBUS_PORT: 0 };
const sampleFeed = readFileSync('samples/contractor.ics');

let upProcess: CalbusProcess;
let api: ApiClient;
let marchOccurrences: unknown[];

beforeAll(async () => {
  upProcess = await new CalbusProcess(['up'], env).waitUntilReady();
  api = new ApiClient(upProcess.url, readFileSync(join(dataDir, 'admin-token'), 'utf8').trim());
  await api.addAndSyncCalendar(sampleFeed);
  marchOccurrences = await api.listOccurrences(MARCH);
});

beforeEach(async () => {
  if (!upProcess.running) await upProcess.restart();
});

afterAll(async () => {
  await upProcess.kill('SIGINT');
  tempDir.remove();
});

/** Omits zombie processes. */
function listProcesses() {
  const lines = String(execFileSync('ps', ['-axww', '-o', 'pid=,ppid=,stat=,command=']))
    .trim()
    .split('\n');
  return lines
    .map((line) => line.trim().split(/\s+/))
    .filter(([, , state]) => !state.startsWith('Z'))
    .map(([pid, parentPid, , ...command]) => ({
      pid: Number(pid),
      parentPid: Number(parentPid),
      command: command.join(' '),
    }));
}

const listChildProcesses = () => listProcesses().filter(({ parentPid }) => parentPid === upProcess.pid);
const isServer = ({ command }) => /\/(postgres|nats-server) /.test(command);
const filterRunningProcesses = (candidates) =>
  listProcesses().filter(({ pid }) => candidates.some((candidate) => candidate.pid === pid));

async function expectDataAndSync() {
  expect(await api.listOccurrences({ ...MARCH, calendar: marchOccurrences[0].calendarId })).toEqual(
    marchOccurrences,
  );
  expect((await api.addAndSyncCalendar(sampleFeed)).job.state).toBe('done');
}

test('the first start requires no settings, and syncs the sample feed', async () => {
  expect(upProcess.stdout).toContain(upProcess.url);
  expect(listChildProcesses().filter(isServer)).toHaveLength(2);
  expect(marchOccurrences).toHaveLength(35);
  expect(marchOccurrences).toContainEqual(
    expect.objectContaining({ summary: '[Acme][Site] Development: launch day', end: '2026-03-18T16:00:00Z' }),
  );
});

test('a second `up` on the same data directory fails without affecting the first', async () => {
  const servers = listChildProcesses();
  const secondResult = await runCalbus(['up'], env);
  expect(secondResult.code).toBe(1);
  expect(secondResult.stderr.trim().split('\n')).toEqual([
    expect.stringContaining(`already running on ${dataDir} (process ${upProcess.pid})`),
  ]);
  expect(filterRunningProcesses(servers)).toEqual(servers);
  await expectDataAndSync();
});

test('SIGINT stops all servers, and a restart preserves the data and the token', async () => {
  const servers = listChildProcesses().filter(isServer);
  expect(await upProcess.kill('SIGINT')).toEqual({ code: 0, signal: null });
  expect(filterRunningProcesses(servers)).toEqual([]);
  await upProcess.restart();
  await expectDataAndSync();
});

test('SIGKILL leaves no child process running', async () => {
  const childProcesses = listChildProcesses();
  await upProcess.kill();
  await waitUntil(() => filterRunningProcesses(childProcesses).length === 0);
  await upProcess.restart();
  await expectDataAndSync();
});

test('servers orphaned by SIGKILL do not block the next start', async () => {
  const childProcesses = listChildProcesses();
  for (const watchdog of childProcesses.filter((child) => !isServer(child)))
    process.kill(watchdog.pid, 'SIGKILL');
  await upProcess.kill();
  expect(filterRunningProcesses(childProcesses.filter(isServer))).toHaveLength(2);
  await upProcess.restart();
  expect(filterRunningProcesses(childProcesses)).toEqual([]);
  await expectDataAndSync();
});

test('data is preserved after SIGKILL of `up` and both its servers', async () => {
  upProcess.pause();
  for (const { pid } of listChildProcesses()) process.kill(pid, 'SIGKILL');
  await upProcess.restart();
  await expectDataAndSync();
});

test('recover-admin issues a valid token, whether or not `up` is running', async () => {
  const resultWhileRunning = await runCalbus(['recover-admin'], env);
  await upProcess.kill('SIGINT');
  const resultWhileStopped = await runCalbus(['recover-admin'], env);
  await upProcess.restart();
  for (const { stdout } of [resultWhileRunning, resultWhileStopped])
    expect((await new ApiClient(upProcess.url, stdout.trim()).get('/v1/me')).body.user.admin).toBe(true);
  const resultWithoutDatabase = await runCalbus(['recover-admin'], { CALBUS_DATA_DIR: tempDir.path });
  expect(resultWithoutDatabase).toMatchObject({
    code: 1,
    stdout: '',
    stderr: expect.stringContaining('There is no database'),
  });
});
