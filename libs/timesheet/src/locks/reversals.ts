import type { LockedLineItem, TimesheetEntry } from '@calbus/protocol';
import { getWorkDate } from '../pricing.ts';
import { sumBy } from '../sum-by.ts';
import { getBilledSeconds, getRateGroupKey } from '../terms/rate-groups.ts';
import { getEntryIdentity } from './accounts.ts';
import type { LockIndex } from './lock-index.ts';

/**
 * Reverses the locked corrections whose corrected lock has been removed, because those days are billed anew. A reversal
 * is dated like the work, so that the replacement of a credited invoice has it. Once locked, the two cancel out.
 */
export function createReversals(lockIndex: LockIndex, privateLines: Set<LockedLineItem>): TimesheetEntry[] {
  const corrections = lockIndex.locks.flatMap(({ lock, lines }) =>
    lines
      .filter(({ entry }) => lockIndex.isOrphanedCorrection(entry))
      .map((line): TimesheetEntry => {
        const flags = new Set(line.entry.flags);
        if (privateLines.has(line)) flags.add('private');
        return { ...line.entry, client: lock.client, flags: [...flags] };
      }),
  );
  const groups = Map.groupBy(corrections, (entry) =>
    [
      'reversal',
      entry.correction?.lockId,
      getWorkDate(entry),
      getEntryIdentity(entry),
      getRateGroupKey(entry),
    ]
      .join('/')
      .replaceAll(/\s/g, '-'),
  );
  return [...groups].flatMap(([id, entries]) => {
    const minutes = -sumBy(entries, getBilledSeconds) / 60;
    if (minutes === 0) return [];
    const { includedMinutes: _includedMinutes, ...entry } = entries[0] as Required<TimesheetEntry>;
    const { reviewId: _reviewId, ...correction } = entry.correction;
    const date = lockIndex.findOpenDate(entry.client as string, correction.date);
    return { ...entry, id, date, minutes, billedMinutes: minutes, amount: null, correction };
  });
}
