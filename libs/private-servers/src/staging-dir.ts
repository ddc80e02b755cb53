import { randomBytes } from 'node:crypto';
import { mkdirSync, readdirSync, rmSync } from 'node:fs';
import { basename, dirname, join, resolve } from 'node:path';
import { SetupError } from '@calbus/runtime/setup-error';
import { runOnParentExit } from './parent-exit.ts';

export const STAGING_PREFIX = 'unfinished-';

/** A directory with any other entry is the user's, whatever its name. */
const STAGED_NAMES = ['postgres', 'database.dump', 'secret', 'admin-token'];

/** Repeats, because a server that is shutting down may still create files. */
const REMOVE_SCRIPT = 'for _ in 1 2 3 4 5 6 7 8 9 10; do rm -rf "$0" && break; sleep 1; done';

const removeDirectory = (path: string): void =>
  rmSync(path, { recursive: true, force: true, maxRetries: 10 });

function isAbandonedStagingDir(path: string): boolean {
  try {
    return readdirSync(path).every((name) => STAGED_NAMES.includes(name));
  } catch {
    // It is a file, or its watchdog has just removed it.
    return false;
  }
}

/** Removes the staging directories of `pathPrefix` that survived their watchdog, as after a power failure. */
export function removeStagingDirs(pathPrefix: string): void {
  const namePattern = new RegExp(`^${RegExp.escape(basename(pathPrefix))}[A-Za-z0-9]{6}$`);
  readdirSync(dirname(pathPrefix))
    .filter((name) => namePattern.test(name))
    .map((name) => join(dirname(pathPrefix), name))
    .filter(isAbandonedStagingDir)
    .forEach(removeDirectory);
}

/**
 * Runs `callback` in a new directory named `pathPrefix` plus a random suffix, so that a partial result is never at
 * the final path. The directory is removed afterwards, even if this process is killed.
 */
export async function runInStagingDir(
  pathPrefix: string,
  callback: (stagingDir: string) => Promise<void>,
): Promise<void> {
  const stagingDir = resolve(pathPrefix + randomBytes(3).toString('hex'));
  const cancelWatchdog = runOnParentExit(REMOVE_SCRIPT, stagingDir);
  try {
    mkdirSync(dirname(stagingDir), { recursive: true });
    removeStagingDirs(pathPrefix);
    mkdirSync(stagingDir, { mode: 0o700 });
    await callback(stagingDir).finally(() => removeDirectory(stagingDir));
  } catch (error) {
    throw (error as NodeJS.ErrnoException).syscall ? new SetupError((error as Error).message) : error;
  } finally {
    cancelWatchdog();
  }
}
