import { chmodSync, existsSync, mkdtempSync, readdirSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import {
  type Account,
  changeOwner,
  type DirectoryAccess,
  openDirectoryAccess,
  resolvePostgresAccount,
} from './account.ts';
import { type Binary, findOrInstallPostgres } from './binaries.ts';
import { type ConnectionConfig, HOST, loadConnectionConfig, USER } from './connection-config.ts';
import { getServerName, terminateOrphans } from './orphans.ts';
import { hasPgDataDir, readDataMajorVersion, resolvePgDataDir } from './pg-data-dir.ts';
import { runCommand } from './run-command.ts';
import { ensureServerDir, type PrivateServer, type ServerOptions, startServer } from './server.ts';

export interface PostgresOptions extends ServerOptions {
  /** `false` disables fsync and full-page writes. Only for disposable data. */
  durable?: boolean;
  /** The major version of a new database. Defaults to the first suitable one that is found. */
  initialMajor?: string;
}

const BASE_SETTINGS = {
  listen_addresses: HOST,
  unix_socket_directories: '',
  max_connections: 300,
  // Excludes statements and their values from the log, and keeps it from growing in normal operation.
  log_min_error_statement: 'panic',
  log_error_verbosity: 'terse',
  log_checkpoints: 'off',
};

const NON_DURABLE_SETTINGS = { fsync: 'off', full_page_writes: 'off' };

function formatPostgresUrl({ port, password }: ConnectionConfig): string {
  return `postgres://${USER}:${password}@${HOST}:${port}/postgres?sslmode=disable`;
}

/** Returns the URL of the Postgres server for `dataDir`, running or not, or undefined if there is no database. */
export function getPrivatePostgresUrl(dataDir: string): string | undefined {
  const serverDir = join(dataDir, 'postgres');
  return hasPgDataDir(serverDir) ? formatPostgresUrl(loadConnectionConfig(serverDir)) : undefined;
}

/** Starts a Postgres server bound to loopback with password authentication. Runs `initdb` on first use. */
export async function startPostgres(options: PostgresOptions): Promise<PrivateServer> {
  const { dataDir, durable = true, onNotice = console.error } = options;
  const serverDir = ensureServerDir(dataDir, 'postgres');
  const pgDataDir = resolvePgDataDir(serverDir);
  const name = getServerName(serverDir);
  const hasData = existsSync(pgDataDir);
  const major = hasData ? readDataMajorVersion(pgDataDir) : options.initialMajor;
  const account = await resolvePostgresAccount(pgDataDir);
  const binary = await findOrInstallPostgres({
    major,
    pgDataDir: hasData ? pgDataDir : undefined,
    account,
    onNotice,
  });
  await terminateOrphans('postgres', name);
  const directoryAccess = openDirectoryAccess(serverDir);
  try {
    if (!hasData) await initPgDataDir({ serverDir, binary, account, directoryAccess, durable });
    // The PID file is stale, and Postgres would not start if an unrelated process has reused that PID.
    rmSync(join(pgDataDir, 'postmaster.pid'), { force: true });
    chmodSync(pgDataDir, 0o700);
    return await startServer(serverDir, ({ port, password }) => {
      const settings = {
        ...BASE_SETTINGS,
        ...(durable ? {} : NON_DURABLE_SETTINGS),
        port,
        cluster_name: name,
      };
      return {
        executablePath: binary.executablePath,
        args: [
          '-D',
          `${directoryAccess.path}/data`,
          ...Object.entries(settings).map(([key, value]) => `--${key}=${value}`),
        ],
        options: { ...account, cwd: '/', env: binary.env },
        directoryFd: directoryAccess.directoryFd,
        url: formatPostgresUrl({ port, password }),
        readyLine: 'database system is ready to accept connections',
      };
    });
  } finally {
    directoryAccess.close();
  }
}

interface InitDataDirOptions {
  serverDir: string;
  binary: Binary;
  account: Account;
  directoryAccess: DirectoryAccess;
  durable: boolean;
}

/**
 * Runs `initdb` in a temporary directory and renames it, so that an interruption leaves no partial data
 * directory.
 */
async function initPgDataDir({
  serverDir,
  binary,
  account,
  directoryAccess,
  durable,
}: InitDataDirOptions): Promise<void> {
  for (const entry of readdirSync(serverDir).filter((name) => name.startsWith('unfinished-'))) {
    rmSync(join(serverDir, entry), { recursive: true, force: true, maxRetries: 10 });
  }
  const stagingDir = mkdtempSync(join(serverDir, 'unfinished-'));
  const passwordFile = `${stagingDir}.password`;
  writeFileSync(passwordFile, loadConnectionConfig(serverDir).password, { mode: 0o600 });
  changeOwner(stagingDir, account);
  changeOwner(passwordFile, account);
  const args = [
    `--pgdata=${directoryAccess.path}/${basename(stagingDir)}`,
    `--pwfile=${directoryAccess.path}/${basename(passwordFile)}`,
    `--username=${USER}`,
    '--auth=scram-sha-256',
    '--encoding=UTF8',
    // Bytewise collation is stable across C library upgrades. A UTF-8 ctype is needed for non-ASCII case mapping.
    '--locale=C',
    `--lc-ctype=${process.platform === 'darwin' ? 'en_US.UTF-8' : 'C.UTF-8'}`,
    ...(durable ? [] : ['--no-sync']),
  ];
  const initdb = join(dirname(binary.executablePath), 'initdb');
  await runCommand(initdb, args, {
    ...account,
    cwd: '/',
    env: binary.env,
    directoryFd: directoryAccess.directoryFd,
  });
  rmSync(passwordFile);
  renameSync(stagingDir, join(serverDir, 'data'));
}
