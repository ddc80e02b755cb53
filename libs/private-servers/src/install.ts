import {
  chmodSync,
  existsSync,
  mkdirSync,
  mkdtempSync,
  readdirSync,
  renameSync,
  rmSync,
  statSync,
} from 'node:fs';
import { dirname, join } from 'node:path';
import envPaths from 'env-paths';
import { isRoot } from './account.ts';
import { runCommand } from './run-command.ts';

/** A package's display name and its name in each package manager. */
export interface SystemPackage {
  title: string;
  apt: string;
  brew: string;
  dnf: string;
  /** Set if only this major version of Postgres is acceptable. */
  postgresMajor?: string | undefined;
}

/** The Postgres OS user cannot read root's home directory, so root uses /var/cache. */
export const DOWNLOAD_CACHE_DIR = join(
  isRoot ? '/var/cache/calbus' : envPaths('calbus', { suffix: '' }).cache,
  'servers',
);

export const hasApt = (): boolean => existsSync('/usr/bin/apt-get');

let lastInstall: Promise<unknown> = Promise.resolve();

export async function installPackage(
  serverPackage: SystemPackage,
  onNotice: (message: string) => void,
): Promise<void> {
  if (process.platform === 'darwin') {
    onNotice(`Installing ${serverPackage.title} with Homebrew. This happens once.`);
    // Installs are serialized, because concurrent Homebrew processes fail on each other's locks.
    const installation = lastInstall.then(() => runCommand('brew', ['install', serverPackage.brew]));
    lastInstall = installation.catch(() => {});
    await installation;
  } else if (hasApt()) {
    onNotice(`Downloading ${serverPackage.title} with apt into ${DOWNLOAD_CACHE_DIR}. This happens once.`);
    await unpackFromApt(serverPackage.apt);
  } else {
    throw new Error('this system has neither apt nor Homebrew');
  }
}

/**
 * Downloads and extracts `name` into DOWNLOAD_CACHE_DIR, using the system's apt sources and signing keys with
 * private package lists. Requires no root privileges and installs nothing system-wide.
 */
async function unpackFromApt(name: string): Promise<void> {
  mkdirSync(DOWNLOAD_CACHE_DIR, { recursive: true });
  removeInterruptedDownloads();
  const workDir = mkdtempSync(join(DOWNLOAD_CACHE_DIR, '.download-'));
  const options = { cwd: workDir, env: { ...process.env, LC_ALL: 'C' } };
  const aptSettings = [
    `Dir::State::Lists=${workDir}/lists`,
    `Dir::Cache=${workDir}/cache`,
    'Debug::NoLocking=1',
  ];
  const runApt = (...args: string[]): Promise<string> =>
    runCommand('apt-get', [...aptSettings.flatMap((setting) => ['-o', setting]), '-q', ...args], options);
  try {
    for (const subdirectory of ['lists', 'cache/archives'])
      mkdirSync(join(workDir, subdirectory, 'partial'), { recursive: true });
    await runApt('update');
    const simulationOutput = await runApt('install', '--simulate', '--no-install-recommends', name);
    const missingPackages = [...simulationOutput.matchAll(/^Inst (\S+)/gm)].map(
      (match) => match[1] as string,
    );
    await runApt('download', ...new Set([name, ...missingPackages.filter(isRuntimeDependency)]));
    const extractDir = join(workDir, 'root');
    for (const file of readdirSync(workDir).filter((entry) => entry.endsWith('.deb'))) {
      await runCommand('dpkg', ['-x', file, extractDir], options);
    }
    if (isRoot)
      for (const directory of [dirname(DOWNLOAD_CACHE_DIR), DOWNLOAD_CACHE_DIR]) chmodSync(directory, 0o755);
    moveIntoCache(extractDir, join(DOWNLOAD_CACHE_DIR, name));
  } finally {
    rmSync(workDir, { recursive: true, force: true });
  }
}

/** Matches the server and its shared libraries, except the C library and those for JIT and Debian's Perl tools. */
function isRuntimeDependency(name: string): boolean {
  return /^(postgresql-\d+$|lib)/.test(name) && !/llvm|libz3|perl|^libc(6|-)/.test(name);
}

function removeInterruptedDownloads(): void {
  const cutoffMs = Date.now() - 3_600_000;
  for (const entry of readdirSync(DOWNLOAD_CACHE_DIR).filter((name) => name.startsWith('.download-'))) {
    const modifiedAtMs = statSync(join(DOWNLOAD_CACHE_DIR, entry), { throwIfNoEntry: false })?.mtimeMs;
    if (modifiedAtMs && modifiedAtMs < cutoffMs)
      rmSync(join(DOWNLOAD_CACHE_DIR, entry), { recursive: true, force: true });
  }
}

function moveIntoCache(extractDir: string, targetDir: string): void {
  try {
    renameSync(extractDir, targetDir);
  } catch (error) {
    // Another process may have finished the same download first.
    if (!existsSync(targetDir)) throw error;
  }
}
