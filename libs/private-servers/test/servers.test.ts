import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { cpSync, mkdirSync, readdirSync, readFileSync, renameSync, statSync, writeFileSync } from 'node:fs';
import { createServer, Socket } from 'node:net';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { createTempDir, waitUntil } from '@calbus/testkit';
import { jetstream, jetstreamManager } from '@nats-io/jetstream';
import { connect } from '@nats-io/transport-node';
import { buildSync } from 'esbuild';
import pg from 'pg';
import { afterAll, describe, expect, onTestFinished, test, vi } from 'vitest';
import { getPrivatePostgresUrl, lockDataDir, startNats, startPostgres } from '../src/index.ts';

const tempDir = createTempDir();
afterAll(tempDir.remove);

// Inaccessible to other users, longer than the Unix socket path limit, and with characters that need shell
// quoting.
const dataDir = join(tempDir.path, `it's "my" $data ø`, 'x'.repeat(200), 'y'.repeat(200));

async function startTestServer(startServer, options = {}) {
  const server = await startServer({ dataDir, ...options });
  onTestFinished(() => server.stop());
  return server;
}

async function runQuery(url, sql) {
  const client = new pg.Client(url);
  await client.connect();
  return (await client.query(sql).finally(() => client.end())).rows;
}

async function connectNats(url) {
  const { host, username, password } = new URL(url);
  const connection = await connect({ servers: host, user: username, pass: password, reconnect: false });
  onTestFinished(() => connection.close());
  return connection;
}

const replaceUrlPassword = (url, password) => Object.assign(new URL(url), { password }).href;

function isAcceptingConnections(url) {
  const socket = new Socket().connect(new URL(url).port, '127.0.0.1');
  return once(socket, 'connect')
    .then(
      () => true,
      () => false,
    )
    .finally(() => socket.destroy());
}

describe('Postgres', () => {
  test.runIf(process.platform === 'linux')('reports the required major version', async () => {
    const oldDataDir = join(tempDir.path, 'old');
    mkdirSync(join(oldDataDir, 'postgres/data'), { recursive: true });
    writeFileSync(join(oldDataDir, 'postgres/data/PG_VERSION'), '10\n');
    // With no sources configured, apt makes no network requests.
    writeFileSync(
      join(oldDataDir, 'apt.conf'),
      'Dir::Etc::SourceList "/dev/null"; Dir::Etc::SourceParts "/dev/null";',
    );
    vi.stubEnv('APT_CONFIG', join(oldDataDir, 'apt.conf'));
    onTestFinished(() => void vi.unstubAllEnvs());
    await expect(startPostgres({ dataDir: oldDataDir, onNotice() {} })).rejects.toThrow(
      /created by Postgres 10.*conda-forge postgresql=10\n.*postgresql\.org.*upgrade-postgres/s,
    );
  });

  test('enables fsync, lowercases Unicode and requires its password', async () => {
    const { url } = await startTestServer(startPostgres);
    const [row] = await runQuery(
      url,
      `select current_setting('fsync') as fsync, current_setting('listen_addresses') as listen_addresses, lower('ØÉ')`,
    );
    expect(row).toEqual({ fsync: 'on', listen_addresses: '127.0.0.1', lower: 'øé' });
    await expect(runQuery(replaceUrlPassword(url, 'wrong'), 'select')).rejects.toThrow(
      /authentication failed/,
    );
  });

  test('retains its data and URL after SIGKILL, even if another process has reused its PID', async () => {
    const firstServer = await startTestServer(startPostgres);
    await runQuery(firstServer.url, 'create table persisted as select 7 as value');
    await firstServer.stop('SIGKILL');
    const pidFile = join(dataDir, 'postgres/data/postmaster.pid');
    const pidFileStats = statSync(pidFile);
    const unrelatedProcess = spawn('sleep', ['60'], { uid: pidFileStats.uid, cwd: '/' });
    onTestFinished(() => void unrelatedProcess.kill());
    writeFileSync(pidFile, readFileSync(pidFile, 'utf8').replace(/^\d+/, unrelatedProcess.pid));

    const restartedServer = await startTestServer(startPostgres);
    expect(restartedServer.url).toBe(firstServer.url);
    expect(await runQuery(restartedServer.url, 'select value from persisted')).toEqual([{ value: 7 }]);
    expect(unrelatedProcess.signalCode).toBeNull();
  });

  test.each([
    ['before the old data was moved', true],
    ['after the old data was moved', false],
  ])('completes an upgrade that was interrupted %s', async (description, hasOldData) => {
    const options = { dataDir: join(tempDir.path, description), durable: false };
    const server = await startTestServer(startPostgres, options);
    await runQuery(server.url, 'create table upgraded as select 7 as value');
    await server.stop();
    const serverDir = join(options.dataDir, 'postgres');
    renameSync(join(serverDir, 'data'), join(serverDir, 'data.next'));
    const oldDataDir = join(serverDir, hasOldData ? 'data' : 'data-10');
    mkdirSync(oldDataDir);
    writeFileSync(join(oldDataDir, 'PG_VERSION'), '10\n');

    expect(getPrivatePostgresUrl(options.dataDir)).toBe(server.url);
    const { url } = await startTestServer(startPostgres, options);
    expect(await runQuery(url, 'select value from upgraded')).toEqual([{ value: 7 }]);
    expect(readdirSync(serverDir).filter((name) => name.startsWith('data'))).toEqual(['data', 'data-10']);
  });

  test('runs from a copied data directory concurrently with the original', async () => {
    await (await startTestServer(startPostgres)).stop();
    const copiedDataDir = join(tempDir.path, 'copy');
    cpSync(dataDir, copiedDataDir, { recursive: true });
    const original = await startTestServer(startPostgres);
    const copiedServer = await startTestServer(startPostgres, { dataDir: copiedDataDir });
    expect(copiedServer.url).not.toBe(original.url);
    for (const { url } of [original, copiedServer])
      expect(await runQuery(url, 'select 1 as value')).toEqual([{ value: 1 }]);
  });
});

test('NATS retains its streams and URL after SIGKILL, and requires its password', async () => {
  const firstServer = await startTestServer(startNats);
  const connection = await connectNats(firstServer.url);
  await (await jetstreamManager(connection)).streams.add({ name: 'persisted' });
  await jetstream(connection).publish('persisted', 'hello');
  await expect(connectNats(replaceUrlPassword(firstServer.url, 'wrong'))).rejects.toThrow(/authorization/i);
  await firstServer.stop('SIGKILL');

  const restartedServer = await startTestServer(startNats);
  expect(restartedServer.url).toBe(firstServer.url);
  const { streams } = await jetstreamManager(await connectNats(restartedServer.url));
  expect((await streams.getMessage('persisted', { seq: 1 })).string()).toBe('hello');
});

describe.each([
  ['postgres', startPostgres],
  ['nats', startNats],
])('%s', (name, startServer) => {
  test('selects another port when the saved port is in use', async () => {
    const firstServer = await startTestServer(startServer);
    await firstServer.stop();
    const conflictingServer = createServer().listen(new URL(firstServer.url).port, '127.0.0.1');
    onTestFinished(() => void conflictingServer.close());
    await once(conflictingServer, 'listening');
    expect((await startTestServer(startServer)).url).not.toBe(firstServer.url);
  });

  test('terminates an orphaned server and reuses its URL', async () => {
    const orphan = await startTestServer(startServer);
    const replacement = await startTestServer(startServer);
    await orphan.exited;
    expect(replacement.url).toBe(orphan.url);
  });

  test('exposes neither its password nor its files to other users', async () => {
    const { url, pid } = await startTestServer(startServer);
    expect(String(execFileSync('ps', ['-ww', '-o', 'command=', '-p', pid]))).not.toContain(
      new URL(url).password,
    );
    const serverDir = join(dataDir, name);
    const exposedEntries = readdirSync(serverDir).filter(
      (entry) => statSync(join(serverDir, entry)).mode & 0o077,
    );
    expect(statSync(serverDir).mode & 0o077 ? exposedEntries : []).toEqual([]);
  });
});

test('a data directory is locked until it is released', async () => {
  const unlockDataDir = await lockDataDir(dataDir);
  await expect(lockDataDir(dataDir)).rejects.toThrow(
    `already running on ${dataDir} (process ${process.pid})`,
  );
  await unlockDataDir();
  await (await lockDataDir(dataDir))();
});

test('SIGKILL of the parent process releases the lock and terminates its servers', async () => {
  const outfile = join(tempDir.path, 'parent-process.mjs');
  const entryPoints = [fileURLToPath(new URL('parent-process.ts', import.meta.url))];
  buildSync({ entryPoints, outfile, bundle: true, platform: 'node', format: 'esm' });
  const parentProcess = spawn(process.execPath, [outfile, dataDir], { stdio: ['ignore', 'pipe', 'inherit'] });
  onTestFinished(() => void parentProcess.kill());
  const servers = JSON.parse(await once(parentProcess.stdout, 'data'));
  for (const { url } of servers) expect(await isAcceptingConnections(url)).toBe(true);

  parentProcess.kill('SIGKILL');
  await once(parentProcess, 'exit');
  await (await lockDataDir(dataDir))();
  for (const { url } of servers) await waitUntil(async () => !(await isAcceptingConnections(url)));
});
