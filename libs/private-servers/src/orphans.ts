import { createHash } from 'node:crypto';
import { readdirSync, readFileSync, statSync } from 'node:fs';
import { setTimeout as delay } from 'node:timers/promises';
import { SetupError } from '@calbus/runtime/setup-error';
import { runCommand } from './run-command.ts';

const GRACE_PERIOD_MS = 3000;

/**
 * Returns the name that identifies the server of `serverDir` in its command line. Unlike a PID file, it cannot
 * match an unrelated process after a reboot, or the original server when the directory is a copy.
 */
export function getServerName(serverDir: string): string {
  const { dev, ino } = statSync(serverDir, { bigint: true });
  return `calbus-${createHash('sha256').update(`${dev}:${ino}`).digest('hex').slice(0, 16)}`;
}

/**
 * Terminates processes whose command line contains `program` and `serverName`: SIGINT first, then SIGKILL after
 * GRACE_PERIOD_MS.
 */
export async function terminateOrphans(program: string, serverName: string): Promise<void> {
  const startedAtMs = Date.now();
  const signalledPids = new Set<number>();
  for (;;) {
    const orphans = (await listProcesses()).filter(
      ({ command }) => command.includes(serverName) && command.includes(program),
    );
    if (orphans.length === 0) return;
    const elapsedMs = Date.now() - startedAtMs;
    if (elapsedMs > 5 * GRACE_PERIOD_MS) {
      throw new SetupError(
        `An earlier ${program} (process ${orphans[0]?.pid}) did not exit after SIGKILL. Stop it manually.`,
      );
    }
    for (const { pid } of orphans) {
      if (elapsedMs > GRACE_PERIOD_MS) sendSignal(pid, 'SIGKILL');
      else if (!signalledPids.has(pid)) sendSignal(pid, 'SIGINT');
      signalledPids.add(pid);
    }
    await delay(20);
  }
}

function sendSignal(pid: number, signal: NodeJS.Signals): void {
  try {
    process.kill(pid, signal);
  } catch {
    // ESRCH means that the process has exited. EPERM is reported by the timeout in `terminateOrphans`.
  }
}

async function listProcesses(): Promise<{ pid: number; command: string }[]> {
  if (process.platform !== 'linux') {
    const lines = (await runCommand('ps', ['-axww', '-o', 'pid=,command='])).split('\n');
    return lines.map((command) => ({ pid: Number.parseInt(command, 10), command }));
  }
  // Minimal Linux images have no `ps`.
  return readdirSync('/proc')
    .filter((entry) => /^\d+$/.test(entry))
    .flatMap((pid) => {
      try {
        return { pid: Number(pid), command: readFileSync(`/proc/${pid}/cmdline`, 'latin1') };
      } catch {
        return [];
      }
    });
}
