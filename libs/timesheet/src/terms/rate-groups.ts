import { foldCase, type TimesheetEntry } from '@calbus/protocol';
import type { LockIndex } from '../locks/lock-index.ts';
import { parseRate } from '../money.ts';
import { getEntryPrice, getPriceKey, getWorkDate } from '../pricing.ts';
import { compareText, toWholeSeconds } from '../work-item.ts';

/** One client's entries in one day or month. Only `open` ones may be changed. */
export interface EntrySet {
  locked: TimesheetEntry[];
  open: TimesheetEntry[];
}

export const listEntries = ({ locked, open }: EntrySet): TimesheetEntry[] => [...locked, ...open];

export const getBilledSeconds = ({ billedMinutes }: TimesheetEntry): number => toWholeSeconds(billedMinutes);

/** Omits the entries for which `getKey` returns undefined. */
export function groupEntries(
  entries: EntrySet,
  getKey: (entry: TimesheetEntry) => string | undefined,
): Map<string, EntrySet> {
  const groups = new Map<string, EntrySet>();
  for (const state of ['locked', 'open'] as const) {
    for (const entry of entries[state]) {
      const key = getKey(entry);
      if (key !== undefined)
        groups.getOrInsertComputed(key, () => ({ locked: [], open: [] }))[state].push(entry);
    }
  }
  return groups;
}

/** Entries with the same key are on the same invoice line. */
export const getRateGroupKey = (entry: TimesheetEntry): string =>
  `${foldCase(entry.project ?? '')}\n${getPriceKey(getEntryPrice(entry))}`;

/** Sorts by descending rate, and then by project. */
export function compareByRate(a: TimesheetEntry, b: TimesheetEntry): number {
  const rateDifference = parseRate(b.rate ?? '0') - parseRate(a.rate ?? '0');
  return Number(rateDifference) || compareText(getRateGroupKey(a), getRateGroupKey(b));
}

/**
 * Returns a correction without time, for a `quantity` that the locked entries of a rate group have billed too much or
 * too little, and that none of its open entries can take.
 */
export function createBalanceEntry(
  group: EntrySet,
  quantity: { billedDays: number } | { includedMinutes: number },
  lockIndex: LockIndex,
): TimesheetEntry {
  const lastEntry = listEntries(group).reduce((a, b) => (getWorkDate(b) > getWorkDate(a) ? b : a));
  const { project, rate, currency } = lastEntry;
  const client = lastEntry.client as string;
  const workDate = getWorkDate(lastEntry);
  const date = lockIndex.findOpenDate(client, workDate);
  const lock = lockIndex.findLock(client, workDate) ?? lockIndex.findLock(client, lastEntry.date);
  return {
    id: `${date}/balance/${client}/${workDate}/${getRateGroupKey(lastEntry).replaceAll(/\s/g, '-')}`,
    date,
    start: null,
    end: null,
    title: 'billedDays' in quantity ? 'Billed days' : 'Included time',
    client,
    project,
    billable: true,
    minutes: 0,
    overlapMinutes: 0,
    billedMinutes: 0,
    rate,
    ...quantity,
    amount: null,
    currency,
    flags: rate === null ? ['correction', 'no_rate'] : ['correction'],
    occurrence: null,
    adjustment: null,
    manualEntryId: null,
    correction: { lockId: lock?.id ?? lastEntry.correction?.lockId ?? '', date: workDate },
  };
}
