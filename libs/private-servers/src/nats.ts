import { writeFileSync } from 'node:fs';
import { availableParallelism } from 'node:os';
import { join } from 'node:path';
import { findOrInstallNats } from './binaries.ts';
import { HOST, USER } from './connection-config.ts';
import { getServerName, terminateOrphans } from './orphans.ts';
import { ensureServerDir, type PrivateServer, type ServerOptions, startServer } from './server.ts';

/** NATS shares the CPUs with the services, and idle Go scheduler threads spin while polling for work. */
const NATS_CPU_COUNT = Math.ceil(availableParallelism() / 4);

/** Starts a NATS server with JetStream, bound to loopback and with password authentication. */
export async function startNats({
  dataDir,
  onNotice = console.error,
}: ServerOptions): Promise<PrivateServer> {
  const serverDir = ensureServerDir(dataDir, 'nats');
  const name = getServerName(serverDir);
  const { executablePath, env } = await findOrInstallNats(onNotice);
  await terminateOrphans('nats-server', name);
  return startServer(serverDir, ({ port, password }) => {
    // The password is passed in a file, because every user can read a process's command line.
    const config = {
      listen: `${HOST}:${port}`,
      authorization: { user: USER, password, timeout: 10 },
      jetstream: { store_dir: '.' },
    };
    writeFileSync(join(serverDir, 'nats.conf'), JSON.stringify(config, null, 2), { mode: 0o600 });
    return {
      executablePath,
      args: ['--config', 'nats.conf', '--name', name],
      options: { cwd: serverDir, env: { ...env, GOMAXPROCS: String(NATS_CPU_COUNT) } },
      url: `nats://${USER}:${password}@${HOST}:${port}`,
      readyLine: 'Server is ready',
    };
  });
}
