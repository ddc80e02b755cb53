import type { TimesheetEntry } from '@calbus/protocol';
import type { LockIndex } from '../locks/lock-index.ts';
import { getWorkDate } from '../pricing.ts';
import { sumBy } from '../sum-by.ts';
import {
  compareByRate,
  createBalanceEntry,
  type EntrySet,
  getBilledSeconds,
  getRateGroupKey,
  groupEntries,
  listEntries,
} from './rate-groups.ts';

function countDays(seconds: number, halfDayMinutes: number): number {
  if (seconds <= 0) return 0;
  return seconds <= halfDayMinutes * 60 ? 0.5 : 1;
}

/** Returns each rate group's share of the day, which is what it adds to the total when the longest goes first. */
function divideDay(day: EntrySet, halfDayMinutes: number) {
  const groups = [...groupEntries(day, getRateGroupKey).values()].map((group) => {
    const entries = listEntries(group);
    return { group, firstEntry: entries[0] as TimesheetEntry, seconds: sumBy(entries, getBilledSeconds) };
  });
  let totalSeconds = 0;
  return groups
    .sort((a, b) => b.seconds - a.seconds || compareByRate(a.firstEntry, b.firstEntry))
    .map(({ group, seconds }) => {
      const previousDays = countDays(totalSeconds, halfDayMinutes);
      totalSeconds += seconds;
      return { group, dueDays: countDays(totalSeconds, halfDayMinutes) - previousDays };
    });
}

/** Sets `billedDays` of one client's open entries at a day rate, and returns the balance entries. */
export function assignBilledDays(
  entries: EntrySet,
  getHalfDayMinutes: (date: string) => number,
  lockIndex: LockIndex,
): TimesheetEntry[] {
  const balanceEntries: TimesheetEntry[] = [];
  const days = groupEntries(entries, (entry) =>
    entry.billedDays === undefined ? undefined : getWorkDate(entry),
  );
  for (const [date, day] of days) {
    const halfDayMinutes = getHalfDayMinutes(date);
    for (const { group, dueDays } of divideDay(day, halfDayMinutes)) {
      let seconds = sumBy(group.locked, getBilledSeconds);
      let billedDays = sumBy(group.locked, (entry) => entry.billedDays ?? 0);
      for (const entry of group.open.filter(({ billedMinutes }) => billedMinutes !== 0)) {
        seconds += getBilledSeconds(entry);
        entry.billedDays = Math.min(countDays(seconds, halfDayMinutes), dueDays) - billedDays;
        billedDays += entry.billedDays;
      }
      if (billedDays !== dueDays)
        balanceEntries.push(createBalanceEntry(group, { billedDays: dueDays - billedDays }, lockIndex));
    }
  }
  return balanceEntries;
}
