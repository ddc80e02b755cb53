import { spawnSync } from 'node:child_process';
import { closeSync, constants, ftruncateSync, mkdirSync, openSync, readFileSync, writeSync } from 'node:fs';
import { join } from 'node:path';
import { SetupError } from '@calbus/runtime/setup-error';
import { removeStagingDirs, STAGING_PREFIX } from './staging-dir.ts';

/** From fcntl.h on macOS. Node passes the flag to open(2) but exports no constant for it. */
const O_EXLOCK = 0x20;

/**
 * Creates `dataDir` if needed, locks it exclusively, and returns the unlock function. The lock is a kernel file
 * lock, so it is released however the process exits.
 */
export async function lockDataDir(dataDir: string): Promise<() => Promise<void>> {
  mkdirSync(dataDir, { recursive: true, mode: 0o700 });
  const file = join(dataDir, 'up.lock');
  let fd = openLockedFile(file);
  if (fd === undefined) {
    throw new SetupError(
      `calbus is already running on ${dataDir} (process ${readFileSync(file, 'utf8')}). ` +
        'Stop it, or set CALBUS_DATA_DIR to another directory.',
    );
  }
  ftruncateSync(fd);
  writeSync(fd, String(process.pid));
  // Only the lock's holder creates these, so any that exist are abandoned.
  removeStagingDirs(join(dataDir, STAGING_PREFIX));
  return async () => {
    if (fd !== undefined) closeSync(fd);
    fd = undefined;
  };
}

/** Returns the file descriptor, or undefined if `file` is already locked. */
function openLockedFile(file: string): number | undefined {
  const flags = constants.O_RDWR | constants.O_CREAT;
  if (process.platform === 'darwin') {
    try {
      return openSync(file, flags | O_EXLOCK | constants.O_NONBLOCK, 0o600);
    } catch (error) {
      if ((error as NodeJS.ErrnoException).code === 'EAGAIN') return undefined;
      throw error;
    }
  }
  // Node has no flock(2) binding. The lock belongs to the open file description, so it persists after the `flock`
  // child process exits.
  const fd = openSync(file, flags, 0o600);
  const { status, error, stderr } = spawnSync('flock', ['-n', '3'], {
    stdio: ['ignore', 'ignore', 'pipe', fd],
  });
  if (status === 0) return fd;
  closeSync(fd);
  if (error || stderr.length > 0) throw new SetupError(`Could not lock ${file}: ${error?.message ?? stderr}`);
  return undefined;
}
