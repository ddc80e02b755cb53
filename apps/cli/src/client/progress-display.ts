import type { Job } from '@calbus/client';
import { truncateText } from './table.ts';
import { printDiagnostic, sanitizeText } from './terminal.ts';

export interface ProgressDisplay {
  updateJob(label: string, job: Job): void;
  /** Removes `jobId` from the display, and calls `printResult` while the display is cleared. */
  removeJob(jobId: string | undefined, printResult: () => void): void;
}

const BAR_WIDTH = 20;
const INDETERMINATE_BLOCK_WIDTH = 5;
const FRAME_INTERVAL_MS = 100;

/** Determinate during a download with `totalBytes`, empty while the job waits, and otherwise indeterminate. */
function formatProgressBar({ state, bytes, totalBytes }: Job): string {
  const isDeterminate = state === 'fetching' && totalBytes;
  const isWaiting = state === 'queued' || state === 'retrying';
  const blockOffset =
    isDeterminate || isWaiting
      ? 0
      : Math.floor(Date.now() / FRAME_INTERVAL_MS) % (BAR_WIDTH - INDETERMINATE_BLOCK_WIDTH + 1);
  const blockWidth = isDeterminate
    ? Math.round(BAR_WIDTH * Math.min(1, bytes / totalBytes))
    : isWaiting
      ? 0
      : INDETERMINATE_BLOCK_WIDTH;
  return ('░'.repeat(blockOffset) + '█'.repeat(blockWidth)).padEnd(BAR_WIDTH, '░');
}

function formatJobCounters({ bytes, events }: Job): string {
  if (events > 0) return `${events} events`;
  return bytes > 0
    ? `${bytes < 1e6 ? `${Math.ceil(bytes / 1e3)} kB` : `${(bytes / 1e6).toFixed(1)} MB`}`
    : '';
}

async function createBarDisplay(): Promise<ProgressDisplay> {
  const logUpdate = (await import('log-update')).createLogUpdate(process.stderr, { showCursor: true });
  const runningJobs = new Map<string, { label: string; job: Job }>();
  function renderFrame(): void {
    const maxBarCount = Math.max(1, (process.stderr.rows || 24) - 2);
    const barLines = [...runningJobs.values()].slice(0, maxBarCount).map(({ label, job }) => {
      const line = `${formatProgressBar(job)} ${truncateText(sanitizeText(label), 30)}: ${sanitizeText(job.message)} ${formatJobCounters(job)}`;
      return truncateText(line, (process.stderr.columns || 80) - 1);
    });
    if (runningJobs.size > maxBarCount) barLines.push(`and ${runningJobs.size - maxBarCount} more`);
    if (barLines.length > 0) logUpdate(barLines.join('\n'));
  }
  setInterval(renderFrame, FRAME_INTERVAL_MS).unref();
  return {
    updateJob: (label, job) => void runningJobs.set(job.id, { label, job }),
    removeJob(jobId = '', printResult) {
      runningJobs.delete(jobId);
      logUpdate.clear();
      printResult();
      renderFrame();
    },
  };
}

function createLineDisplay(): ProgressDisplay {
  const statesByJobId = new Map<string, string>();
  return {
    updateJob(label, { id, state, message }) {
      if (statesByJobId.get(id) !== state) printDiagnostic(`${label}: ${message}`);
      statesByJobId.set(id, state);
    },
    removeJob: (_jobId, printResult) => printResult(),
  };
}

/** Returns animated progress bars on a TTY, and otherwise a display that prints one line per state change. */
export async function createProgressDisplay(): Promise<ProgressDisplay> {
  return process.stdout.isTTY && process.stderr.isTTY && process.env.TERM !== 'dumb'
    ? createBarDisplay()
    : createLineDisplay();
}
