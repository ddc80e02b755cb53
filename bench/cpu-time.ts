import { readFileSync } from 'node:fs';
import type { Cluster } from '@calbus/testkit';
import { type ResultRow, roundToThreeDigits } from './measure.ts';

const MS_PER_CLOCK_TICK = 10;

/** Reads the CPU time of a process and its children, running or ended, from Linux's /proc. */
function readCpuMs(pid: number): number {
  try {
    const ticks = readFileSync(`/proc/${pid}/stat`, 'utf8').split(') ')[1]?.split(' ').slice(11, 15) ?? [];
    const childPids = readFileSync(`/proc/${pid}/task/${pid}/children`, 'utf8').split(' ').filter(Boolean);
    const times = [
      ...ticks.map((count) => Number(count) * MS_PER_CLOCK_TICK),
      ...childPids.map(Number).map(readCpuMs),
    ];
    return times.reduce((sum, timeMs) => sum + timeMs, 0);
  } catch {
    // The process has just ended, and its parent's times include it.
    return 0;
  }
}

/** Reads the time for which a virtual machine's host has withheld its cores, and the total time of its cores. */
function readStealTicks(): { steal: number; total: number } {
  const ticks = readFileSync('/proc/stat', 'utf8').split(/\s+/, 9).slice(1).map(Number);
  return { steal: ticks[7] ?? 0, total: ticks.reduce((sum, count) => sum + count, 0) };
}

/**
 * Returns a function that reports each service's and server's CPU time since this call, divided by `jobCount`.
 * A run whose steal time is more than a few percent is not comparable with others.
 */
export function startCpuMeasurement({ processes, nats, postgres }: Cluster): (jobCount: number) => ResultRow {
  const targets = [
    ...processes.map(({ args, pid }) => ({ name: args[0], pid })),
    { name: 'NATS', pid: nats.pid },
    { name: 'Postgres', pid: postgres?.pid ?? 0 },
  ].map((target) => ({ ...target, startMs: readCpuMs(target.pid) }));
  const startTicks = readStealTicks();
  return (jobCount) => {
    const { steal, total } = readStealTicks();
    const cpuEntries = Map.groupBy(targets, ({ name }) => name)
      .entries()
      .map(([name, group]) => {
        const cpuMs = group.reduce((sum, { pid, startMs }) => sum + readCpuMs(pid) - startMs, 0);
        return [`${name} CPU ms`, roundToThreeDigits(cpuMs / jobCount)];
      });
    const stealPercent = Math.round((100 * (steal - startTicks.steal)) / (total - startTicks.total));
    return { ...Object.fromEntries(cpuEntries), 'steal %': stealPercent };
  };
}
