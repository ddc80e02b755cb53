import { chmodSync, chownSync, closeSync, openSync, statSync } from 'node:fs';
import { SetupError } from '@calbus/runtime/setup-error';
import { runCommand } from './run-command.ts';

/** The OS user that Postgres runs as. An empty object means the user of this process. */
export interface Account {
  uid?: number;
  gid?: number;
}

export const isRoot = process.getuid?.() === 0;

/**
 * Postgres cannot run as root. Under root, returns the non-root owner of `pgDataDir`, or else the user
 * `postgres` or `nobody`.
 */
export async function resolvePostgresAccount(pgDataDir: string): Promise<Account> {
  if (!isRoot) return {};
  const dataDirStats = statSync(pgDataDir, { throwIfNoEntry: false });
  if (dataDirStats && dataDirStats.uid !== 0) return { uid: dataDirStats.uid, gid: dataDirStats.gid };
  const account = await getAccountByName('postgres').catch(() => getAccountByName('nobody'));
  // A directory that root copied or restored is owned by root.
  if (dataDirStats) await runCommand('chown', ['-R', `${account.uid}:${account.gid}`, pgDataDir]);
  return account;
}

async function getAccountByName(name: string): Promise<Account> {
  const [uid, gid] = await Promise.all([runCommand('id', ['-u', name]), runCommand('id', ['-g', name])]);
  return { uid: Number(uid), gid: Number(gid) };
}

export function changeOwner(path: string, { uid, gid }: Account): void {
  if (uid !== undefined && gid !== undefined) chownSync(path, uid, gid);
}

export interface DirectoryAccess {
  /** The directory's path in a child process that inherits `directoryFd` as file descriptor 3. */
  path: string;
  directoryFd: number;
  close(): void;
}

/**
 * Makes `directory` accessible to a child process that cannot traverse its ancestors, such as root's home. On
 * Linux the path resolves through an inherited file descriptor, so it is also short regardless of the real path
 * length.
 */
export function openDirectoryAccess(directory: string): DirectoryAccess {
  const isLinux = process.platform === 'linux';
  if (isRoot && !isLinux)
    throw new SetupError('Postgres cannot run as root on this platform. Start calbus without sudo.');
  // Mode 0711 permits traversal only. The entries remain accessible only to their owners.
  if (isRoot) chmodSync(directory, 0o711);
  const directoryFd = openSync(directory, 'r');
  return { path: isLinux ? '/proc/self/fd/3' : directory, directoryFd, close: () => closeSync(directoryFd) };
}
