import type { RetainerUsage, TimesheetEntry } from '@calbus/protocol';
import { getMonth } from '../local-days.ts';
import type { LockIndex } from '../locks/lock-index.ts';
import { getWorkDate } from '../pricing.ts';
import { sumBy } from '../sum-by.ts';
import { compareText, toWholeSeconds } from '../work-item.ts';
import type { Contract } from './contracts.ts';
import {
  compareByRate,
  createBalanceEntry,
  type EntrySet,
  getBilledSeconds,
  getRateGroupKey,
  groupEntries,
  listEntries,
} from './rate-groups.ts';
import type { FeesByMonth } from './retainer-fees.ts';
import type { Rollover } from './rollover.ts';

const clamp = (value: number, min: number, max: number): number => Math.min(Math.max(value, min), max);

const getIncludedSeconds = ({ includedMinutes = 0 }: TimesheetEntry): number =>
  toWholeSeconds(includedMinutes);

/**
 * Returns the included seconds by rate group key. Days use the allowance in order, and within a day the highest rate
 * goes first. The result depends only on the time worked, and not on what is locked.
 */
function divideAllowance(entries: TimesheetEntry[], allowanceSeconds: number): Map<string, number> {
  const secondsByGroup = new Map<string, number>();
  const sortedEntries = entries.toSorted(
    (a, b) => compareText(getWorkDate(a), getWorkDate(b)) || compareByRate(a, b),
  );
  let usedSeconds = 0;
  for (const entry of sortedEntries) {
    const previousSeconds = clamp(usedSeconds, 0, allowanceSeconds);
    usedSeconds += getBilledSeconds(entry);
    const key = getRateGroupKey(entry);
    const addedSeconds = clamp(usedSeconds, 0, allowanceSeconds) - previousSeconds;
    secondsByGroup.set(key, (secondsByGroup.get(key) ?? 0) + addedSeconds);
  }
  return secondsByGroup;
}

/** Gives the open entries the part of `dueSeconds` that the locked ones lack, and returns the remainder. */
function distributeIncludedSeconds({ locked, open }: EntrySet, dueSeconds: number): number {
  let remainingSeconds = dueSeconds - sumBy(locked, getIncludedSeconds);
  const credits = open.filter(({ billedMinutes }) => billedMinutes < 0);
  const others = open.filter(({ billedMinutes }) => billedMinutes >= 0);
  const otherSeconds = sumBy(others, getBilledSeconds);
  for (const entry of [...credits, ...others]) {
    const seconds = getBilledSeconds(entry);
    // A credit returns as much included time as the other entries can use.
    const includedSeconds =
      seconds < 0 ? clamp(remainingSeconds - otherSeconds, seconds, 0) : clamp(remainingSeconds, 0, seconds);
    remainingSeconds -= includedSeconds;
    entry.includedMinutes = includedSeconds / 60;
    if (includedSeconds === seconds) entry.flags = entry.flags.filter((flag) => flag !== 'no_rate');
  }
  return remainingSeconds;
}

function listUsedDays(entries: TimesheetEntry[]): RetainerUsage['days'] {
  return [...Map.groupBy(entries, getWorkDate)]
    .map(([date, dayEntries]) => ({ date, minutes: sumBy(dayEntries, getBilledSeconds) / 60 }))
    .filter(({ minutes }) => minutes !== 0)
    .sort((a, b) => compareText(a.date, b.date));
}

/** Sets `includedMinutes` of one client's open entries, and returns the balance entries and each month's usage. */
export function assignIncludedMinutes(
  entries: EntrySet,
  { client, retainerMonths }: Contract,
  feesByMonth: FeesByMonth,
  rollover: Rollover,
  lockIndex: LockIndex,
): { balanceEntries: TimesheetEntry[]; usages: RetainerUsage[] } {
  const balanceEntries: TimesheetEntry[] = [];
  const usages: RetainerUsage[] = [];
  const entriesByMonth = groupEntries(entries, (entry) =>
    entry.billable && entry.billedDays === undefined ? getMonth(getWorkDate(entry)) : undefined,
  );
  for (const month of retainerMonths) {
    const monthSet = entriesByMonth.get(month) ?? { locked: [], open: [] };
    const fee = feesByMonth.get(month);
    if (!fee && !monthSet.locked.some(getIncludedSeconds)) continue;
    const monthEntries = listEntries(monthSet);
    const usedSeconds = Math.max(0, sumBy(monthEntries, getBilledSeconds));
    const { includedMinutes = 0 } = fee ?? {};
    const carriedSeconds = fee ? rollover.addMonth(month, fee, usedSeconds) : 0;
    const allowanceSeconds = includedMinutes * 60 + carriedSeconds;
    const dueSecondsByGroup = divideAllowance(monthEntries, allowanceSeconds);
    for (const [key, group] of groupEntries(monthSet, getRateGroupKey)) {
      const seconds = distributeIncludedSeconds(group, dueSecondsByGroup.get(key) ?? 0);
      if (seconds !== 0)
        balanceEntries.push(createBalanceEntry(group, { includedMinutes: seconds / 60 }, lockIndex));
    }
    if (!fee) continue;
    usages.push({
      client,
      month,
      includedMinutes,
      carriedMinutes: carriedSeconds / 60,
      usedMinutes: usedSeconds / 60,
      overageMinutes: Math.max(0, usedSeconds - allowanceSeconds) / 60,
      days: listUsedDays(monthEntries),
    });
  }
  return { balanceEntries, usages };
}
