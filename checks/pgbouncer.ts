import { once } from 'node:events';
import { chmodSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { connect } from 'node:net';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { findFreePorts, waitUntil } from '@calbus/testkit';
import { startDaemon } from './processes.ts';

export interface PgBouncer {
  /** The `databaseUrl` argument with the port of PgBouncer. */
  url: string;
  stop(): Promise<void>;
}

/** Starts PgBouncer in front of the database at `databaseUrl`, with its default configuration and `settings`. */
export async function startPgBouncer(databaseUrl: string, settings: object): Promise<PgBouncer> {
  const { hostname, port: serverPort, username, password, pathname } = new URL(databaseUrl);
  const [port] = (await findFreePorts(1)) as [number];
  // PgBouncer cannot run as root, and `nobody` cannot read the test run's directory.
  const directory = mkdtempSync(join(tmpdir(), 'calbus-pgbouncer-'));
  chmodSync(directory, 0o755);
  const config = {
    listen_addr: '127.0.0.1',
    listen_port: port,
    unix_socket_dir: '',
    auth_type: 'scram-sha-256',
    auth_file: join(directory, 'users.txt'),
    ...settings,
  };
  const lines = [
    '[databases]',
    `${pathname.slice(1)} = host=${hostname} port=${serverPort}`,
    '[pgbouncer]',
    ...Object.entries(config).map(([name, value]) => `${name} = ${value}`),
  ];
  writeFileSync(config.auth_file, `"${username}" "${password}"\n`);
  writeFileSync(join(directory, 'pgbouncer.ini'), lines.join('\n'));
  const userArgs = process.getuid?.() === 0 ? ['--user=nobody'] : [];
  const daemon = startDaemon('pgbouncer', [...userArgs, join(directory, 'pgbouncer.ini')]);
  await waitUntil(async () => {
    const socket = connect(port, '127.0.0.1');
    return once(socket, 'connect').finally(() => socket.destroy());
  });
  return {
    url: Object.assign(new URL(databaseUrl), { port }).href,
    async stop() {
      // SIGTERM waits for the clients in PgBouncer 1.23 and later.
      await daemon.stop('SIGKILL');
      rmSync(directory, { recursive: true });
    },
  };
}
