import { type ChildProcess, fork, spawn } from 'node:child_process';
import { once } from 'node:events';
import { killOnParentExit } from '@calbus/private-servers';
import { createDatabase, createTempDir, findFreePorts, waitUntil } from '@calbus/testkit';

/** Starts Fastify, Redis and two BullMQ workers, with a new database on the Postgres server at `serverUrl`. */
export async function startBaseline(
  serverUrl: string | undefined,
): Promise<{ url: string; stop(): Promise<void> }> {
  const [database, redisPort] = await Promise.all([
    createDatabase({ migrated: false, serverUrl }),
    findFreePorts(1).then(String),
  ]);
  const redisDir = createTempDir();
  const redis = spawn('redis-server', ['--bind', '127.0.0.1', '--port', redisPort], { cwd: redisDir.path });
  await once(redis, 'spawn').catch(() =>
    Promise.reject(new Error('The baseline requires redis-server on PATH.')),
  );
  let redisOutput = '';
  redis.stdout.on('data', (text) => {
    redisOutput += text;
  });
  await waitUntil(() => redisOutput.includes('Ready to accept'));

  const env = { ...process.env, DATABASE_URL: database.url, REDIS_PORT: redisPort, TZ: 'UTC' };
  const nodeProcesses = ['server', 'worker', 'worker'].map((name) =>
    fork(new URL(`./${name}.ts`, import.meta.url), { env }),
  );
  const children: ChildProcess[] = [...nodeProcesses, redis];
  for (const child of children) killOnParentExit(child, 'KILL');
  const [url] = (await Promise.all(nodeProcesses.map((child) => once(child, 'message')))).flat();
  return {
    url,
    async stop() {
      for (const child of children) child.kill('SIGKILL');
      await Promise.all(children.map((child) => child.signalCode ?? once(child, 'exit')));
      await database.drop();
      redisDir.remove();
    },
  };
}
