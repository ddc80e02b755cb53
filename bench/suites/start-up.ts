import { readdirSync, readFileSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { CalbusProcess, createTempDir } from '@calbus/testkit';
import {
  createRange,
  getMedian,
  mapConcurrently,
  measureMs,
  type ResultRow,
  readMemoryMb,
  roundToThreeDigits,
} from '../measure.ts';

const IDLE_SECONDS = 40;
const TICKS_PER_SECOND = 100;

/** Reads the CPU time of process `pid` and its descendants from Linux's /proc. */
function readCpuSeconds(pid: number | string): number {
  const fields = readFileSync(`/proc/${pid}/stat`, 'utf8').split(') ')[1]?.split(' ') ?? [];
  const processCpuSeconds =
    fields.slice(11, 15).reduce((sum, ticks) => sum + Number(ticks), 0) / TICKS_PER_SECOND;
  const children = readdirSync(`/proc/${pid}/task`).flatMap(
    (task) => readFileSync(`/proc/${pid}/task/${task}/children`, 'utf8').match(/\d+/g) ?? [],
  );
  return children.reduce((sum, child) => sum + readCpuSeconds(child), processCpuSeconds);
}

/** Measures the startup time and idle load of `calbus up`. CPU time includes its private servers. */
export async function runStartUpSuite(): Promise<ResultRow[]> {
  const dataDir = createTempDir();
  const upProcess = new CalbusProcess(['up'], { CALBUS_DATA_DIR: dataDir.path, CALBUS_PORT: 0 });
  const firstStartMs = await measureMs(() => upProcess.waitUntilReady());
  const restartDurationsMs = await mapConcurrently(1, createRange(5), async () => {
    await upProcess.kill('SIGINT');
    return measureMs(() => upProcess.restart());
  });
  // V8 compacts its heaps once within the first 30 s, which must not count as idle load.
  await sleep(30_000);
  const initialCpuSeconds = readCpuSeconds(upProcess.pid);
  await sleep(IDLE_SECONDS * 1000);
  const idleUsage = {
    'idle % of a core': roundToThreeDigits(
      (100 * (readCpuSeconds(upProcess.pid) - initialCpuSeconds)) / IDLE_SECONDS,
    ),
    'idle MB': readMemoryMb(upProcess.pid, 'VmRSS'),
  };
  await upProcess.kill('SIGINT');
  dataDir.remove();
  return [
    {
      'first start ms': roundToThreeDigits(firstStartMs),
      'restart ms': roundToThreeDigits(getMedian(restartDurationsMs)),
      ...idleUsage,
    },
  ];
}
