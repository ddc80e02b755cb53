import { existsSync, readdirSync, realpathSync } from 'node:fs';
import { delimiter, dirname, join } from 'node:path';
import { SetupError } from '@calbus/runtime/setup-error';
import type { Account } from './account.ts';
import { DOWNLOAD_CACHE_DIR, installPackage, type SystemPackage } from './install.ts';
import { CONDA_DIR_PREFIX, getInstallAdvice } from './install-advice.ts';
import { runCommand } from './run-command.ts';

export interface Binary {
  executablePath: string;
  env: NodeJS.ProcessEnv;
}

type NoticeHandler = (message: string) => void;

const HOMEBREW_PREFIXES = ['/opt/homebrew', '/usr/local'];
const MIN_POSTGRES_MAJOR = 14;

/**
 * Servers inherit no other variables: `process.env` contains secrets, and PG* variables would override settings.
 */
const MINIMAL_ENV = {
  PATH: process.env.PATH,
  LD_LIBRARY_PATH: process.env.LD_LIBRARY_PATH,
  LC_ALL: 'C',
  TZ: 'UTC',
};

export function findOrInstallNats(onNotice: NoticeHandler): Promise<Binary> {
  const serverPackage = { title: 'NATS', apt: 'nats-server', brew: 'nats-server', dnf: 'nats-server' };
  return findOrInstallBinary(serverPackage, onNotice, 'nats-server is not installed', async () => {
    const getDebianDirs = (root: string): string[] => [`${root}/usr/sbin`, `${root}/usr/bin`];
    return listCandidates(
      'nats-server',
      getDebianDirs,
      HOMEBREW_PREFIXES.map((prefix) => `${prefix}/bin`),
    )[0];
  });
}

interface PostgresSearchOptions {
  /** Undefined if any supported version is acceptable. */
  major: string | undefined;
  /** The existing data that `major` created, which no other version can open. */
  pgDataDir?: string | undefined;
  account: Account;
  onNotice: NoticeHandler;
}

export function findOrInstallPostgres({
  major,
  pgDataDir,
  account,
  onNotice,
}: PostgresSearchOptions): Promise<Binary> {
  const serverPackage = {
    title: major ? `Postgres ${major}` : 'Postgres',
    apt: major ? `postgresql-${major}` : 'postgresql',
    brew: `postgresql@${major ?? 17}`,
    dnf: `postgresql${major ?? ''}-server`,
    postgresMajor: major,
  };
  const notFoundMessage = pgDataDir
    ? `${pgDataDir} was created by Postgres ${major} and requires that major version, which is not installed`
    : `Postgres ${major ?? `${MIN_POSTGRES_MAJOR} or later`} is not installed`;
  return findOrInstallBinary(serverPackage, onNotice, notFoundMessage, async () => {
    for await (const { binary, binaryMajor } of listPostgresServers(account))
      if (major ? binaryMajor === Number(major) : binaryMajor >= MIN_POSTGRES_MAJOR) return binary;
    return undefined;
  });
}

/** Returns 0 if no server is installed. */
export async function findNewestPostgresMajor(account: Account): Promise<number> {
  return Math.max(
    0,
    ...(await Array.fromAsync(listPostgresServers(account), ({ binaryMajor }) => binaryMajor)),
  );
}

async function* listPostgresServers(
  account: Account,
): AsyncGenerator<{ binary: Binary; binaryMajor: number }> {
  for (const binary of listPostgresCandidates('postgres')) {
    // Running as `account` also excludes binaries that only root can execute.
    const binaryMajor = Number(await getBinaryMajorVersion(binary, account));
    if (binaryMajor && existsSync(join(dirname(binary.executablePath), 'initdb')))
      yield { binary, binaryMajor };
  }
}

/**
 * `major` must be the server's version: an older tool rejects the server, and the archives of a newer tool
 * require that newer version to restore.
 */
export function findOrInstallPostgresTool(
  name: string,
  major: string,
  onNotice: NoticeHandler,
): Promise<Binary> {
  const serverPackage = {
    title: `${name} ${major}`,
    apt: `postgresql-client-${major}`,
    brew: `postgresql@${major}`,
    dnf: `postgresql${major}`,
    postgresMajor: major,
  };
  return findOrInstallBinary(serverPackage, onNotice, `${serverPackage.title} is not installed`, async () => {
    for (const binary of listPostgresCandidates(name))
      if ((await getBinaryMajorVersion(binary)) === major) return binary;
    return undefined;
  });
}

function listPostgresCandidates(name: string): Binary[] {
  const otherDirs = [
    ...listSubdirectories('/usr', 'pgsql-'),
    ...HOMEBREW_PREFIXES.flatMap((prefix) => listSubdirectories(`${prefix}/opt`, 'postgresql')),
    ...listSubdirectories(DOWNLOAD_CACHE_DIR, CONDA_DIR_PREFIX),
  ];
  return listCandidates(
    name,
    (root) => listSubdirectories(`${root}/usr/lib/postgresql`).map(getBinDir),
    otherDirs.map(getBinDir),
  );
}

async function getBinaryMajorVersion(
  { executablePath, env }: Binary,
  account: Account = {},
): Promise<string | undefined> {
  const versionOutput = await runCommand(executablePath, ['--version'], { ...account, cwd: '/', env }).catch(
    () => '',
  );
  return /\(PostgreSQL\) (\d+)/.exec(versionOutput)?.[1];
}

async function findOrInstallBinary(
  serverPackage: SystemPackage,
  onNotice: NoticeHandler,
  notFoundMessage: string,
  findBinary: () => Promise<Binary | undefined>,
): Promise<Binary> {
  let binary = await findBinary();
  if (binary) return binary;
  let reason = 'the downloaded binary does not run on this system';
  try {
    await installPackage(serverPackage, onNotice);
    binary = await findBinary();
  } catch (error) {
    reason = (error as Error).message;
  }
  if (binary) return binary;
  throw new SetupError(
    `${notFoundMessage}, and automatic installation failed (${reason}).\n${getInstallAdvice(serverPackage)}`,
  );
}

/**
 * Returns the executables named `name` in order of preference: PATH, Debian locations, `otherDirs`, download
 * cache.
 */
function listCandidates(
  name: string,
  getDebianDirs: (root: string) => string[],
  otherDirs: string[],
): Binary[] {
  const findInDirectories = (directories: string[], env: NodeJS.ProcessEnv): Binary[] =>
    directories
      .map((directory) => join(directory, name))
      .filter((executablePath) => existsSync(executablePath))
      .map((executablePath) => ({ executablePath: realpathSync(executablePath), env }));
  const pathDirs = (process.env.PATH ?? '').split(delimiter).filter(Boolean);
  const downloadedBinaries = listSubdirectories(DOWNLOAD_CACHE_DIR).flatMap((root) => {
    const libraryDirs = [...listSubdirectories(`${root}/usr/lib`), ...listSubdirectories(`${root}/lib`)];
    return findInDirectories(getDebianDirs(root), {
      ...MINIMAL_ENV,
      LD_LIBRARY_PATH: libraryDirs.join(delimiter),
    });
  });
  return [
    ...findInDirectories([...pathDirs, ...getDebianDirs(''), ...otherDirs], MINIMAL_ENV),
    ...downloadedBinaries,
  ];
}

/** Sorted by descending version. Skips names that start with a dot, which are incomplete downloads. */
function listSubdirectories(parent: string, prefix = ''): string[] {
  if (!existsSync(parent)) return [];
  return readdirSync(parent)
    .filter((name) => name.startsWith(prefix) && !name.startsWith('.'))
    .sort((a, b) => b.localeCompare(a, 'en', { numeric: true }))
    .map((name) => join(parent, name));
}

function getBinDir(directory: string): string {
  return join(directory, 'bin');
}
