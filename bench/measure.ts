import { readFileSync } from 'node:fs';
import {
  type Cluster,
  type ClusterOptions,
  type FeedServer,
  startCluster,
  startFeedServer,
} from '@calbus/testkit';
import pLimit from 'p-limit';
import { LoadDriver } from './load-driver.ts';

export type ResultRow = Record<string, string | number>;

export const SYNC_CONCURRENCY = 32;

export const createRange = (length: number): number[] => Array.from({ length }, (_, index) => index);

export const roundToThreeDigits = (value: number): number => Number(value.toPrecision(3));

export function getQuantile(values: number[], quantile: number): number {
  return (
    values.toSorted((left, right) => left - right)[Math.floor(quantile * (values.length - 1))] ?? Number.NaN
  );
}

export const getMedian = (values: number[]): number => getQuantile(values, 0.5);

export function mapConcurrently<Item, Result>(
  concurrency: number,
  items: Item[],
  mapItem: (item: Item) => Promise<Result>,
): Promise<Result[]> {
  return pLimit(concurrency).map(items, mapItem);
}

export async function measureMs(task: () => unknown): Promise<number> {
  const startMs = performance.now();
  await task();
  return performance.now() - startMs;
}

/** Returns the median duration of `runCount` runs of `task`, after `runCount` warm-up runs. */
export async function measureMedianMs(
  runCount: number,
  task: (runIndex: number) => unknown,
): Promise<number> {
  const durationsMs = await mapConcurrently(1, createRange(2 * runCount), (runIndex) =>
    measureMs(() => task(runIndex)),
  );
  return roundToThreeDigits(getMedian(durationsMs.slice(runCount)));
}

export const RUN_COUNT = 3;

/** Durations in ms, by task name. */
export type Timings = Record<string, number>;

export async function measureTasks(tasks: Record<string, (runIndex: number) => unknown>): Promise<Timings> {
  return Object.fromEntries(
    await mapConcurrently(1, Object.entries(tasks), async ([name, task]) => [
      name,
      await measureMedianMs(RUN_COUNT, task),
    ]),
  );
}

/** Returns a table with one row per task and one column per input. */
export function toResultTable(columns: [input: string, timings: Timings][]): ResultRow[] {
  return Object.keys(columns[0]?.[1] ?? {}).map((task) => ({
    task,
    ...Object.fromEntries(columns.map(([input, timings]) => [`${input} ms`, timings[task] as number])),
  }));
}

/** Reads `field` from Linux's /proc: `VmRSS` is the current resident set size, and `VmHWM` its peak. */
export function readMemoryMb(pid: number, field: 'VmRSS' | 'VmHWM'): number {
  const kilobytes = readFileSync(`/proc/${pid}/status`, 'utf8').match(new RegExp(`${field}:\\s+(\\d+)`))?.[1];
  return Math.round(Number(kilobytes) / 1024);
}

export function readClusterMemory({ processes }: Cluster, field: 'VmRSS' | 'VmHWM'): ResultRow {
  return Object.fromEntries(processes.map(({ args, pid }) => [`${args[0]} MB`, readMemoryMb(pid, field)]));
}

export interface BenchContext {
  cluster: Cluster;
  feedServer: FeedServer;
  driver: LoadDriver;
}

/** Calls `runBenchmark` with one process per service, default settings except the rate limit, and a durable Postgres. */
export async function runWithCluster<Result>(
  options: ClusterOptions,
  runBenchmark: (context: BenchContext) => Promise<Result>,
): Promise<Result> {
  const env = { CALBUS_RATE_LIMIT: 100_000_000, ...options.env };
  const [cluster, feedServer] = await Promise.all([
    startCluster({ gateways: 1, ...options, env }),
    startFeedServer(),
  ]);
  try {
    return await runBenchmark({ cluster, feedServer, driver: new LoadDriver(cluster) });
  } finally {
    await Promise.all([cluster.stop(), feedServer.stop()]);
  }
}
