import type { LockedLineItem, TimesheetEntry } from '@calbus/protocol';
import type { CalculationContext } from './calculation-context.ts';
import type { LoadedWorkItems } from './load-work-items.ts';
import { AccountPrices } from './locks/account-prices.ts';
import { buildLedger } from './locks/accounts.ts';
import { getLockedEntryId, type LockIndex } from './locks/lock-index.ts';
import { LockReconciler } from './locks/lock-reconciler.ts';
import { createReversals } from './locks/reversals.ts';
import { type Overlap, type ReservedInterval, resolveOverlaps, toParticipant } from './overlaps.ts';
import { reviewUnratedTime } from './review/unrated-time.ts';
import { applyRounding } from './rounding.ts';
import { splitAtMidnight } from './split-at-midnight.ts';
import type { BillingTerms } from './terms/billing-terms.ts';
import type { DaySegment } from './work-item.ts';

export interface Allocation {
  segments: DaySegment[];
  openSegments: DaySegment[];
  /** By lock ID, the segments of the lock's days as they would be without any lock. */
  lockedSegments: Map<string | undefined, DaySegment[]>;
  corrections: TimesheetEntry[];
  overlaps: Overlap[];
  privateLines: Set<LockedLineItem>;
}

/** Allocates and rounds the time of all clients, since any of them can overlap any other. */
export async function allocateTime(
  { workItems, deductedSpans, meetingIndex }: LoadedWorkItems,
  lockIndex: LockIndex,
  terms: BillingTerms,
  context: CalculationContext,
): Promise<Allocation> {
  const segments = splitAtMidnight(workItems, context);
  const roundingByClient = new Map(
    context.settings.clients.map(({ name, rounding }) => [name as string | null, rounding]),
  );
  const deduction: ReservedInterval = {
    entryId: '',
    client: null,
    title: '',
    date: null,
    seconds: 0,
    spans: deductedSpans,
  };
  const findLock = ({ workItem, date }: DaySegment) => lockIndex.findLock(workItem.client, date);
  const lockedSegments = Map.groupBy(segments, (segment) => findLock(segment)?.id);
  const openSegments = lockedSegments.get(undefined) ?? [];

  // The first pass ignores locks, which yields the time that is due.
  const unlockedOverlaps = resolveOverlaps(segments, [deduction]);
  applyRounding(segments, roundingByClient);
  reviewUnratedTime(segments, segments, terms, context, lockIndex.locks.length === 0);
  if (lockIndex.locks.length === 0)
    return {
      segments,
      openSegments,
      lockedSegments,
      corrections: [],
      overlaps: unlockedOverlaps,
      privateLines: new Set(),
    };

  const { accounts, privateLines } = await buildLedger(segments, lockIndex, meetingIndex, context);
  const prices = new AccountPrices(terms, lockIndex);
  const reconciler = new LockReconciler(openSegments, lockIndex, prices, context);
  reconciler.classifyAccounts(accounts.flatMap((account) => prices.splitAccount(account)));

  // The second pass gives the open segments the time that is neither locked nor still billed.
  const lockedIntervals = segments.flatMap((segment): ReservedInterval | [] => {
    const lock = findLock(segment);
    if (!lock || segment.workItem.manualEntryId !== null) return [];
    const { id, date, allocatedSeconds: seconds, allocatedSpans: spans } = segment;
    return { ...toParticipant(segment), entryId: getLockedEntryId(lock, id), date, seconds, spans };
  });
  const overlaps = resolveOverlaps(openSegments, [
    deduction,
    ...lockedIntervals,
    ...reconciler.getReservedIntervals(),
  ]);
  const dueSeconds = segments.map(({ billedSeconds }) => billedSeconds);
  applyRounding(segments, roundingByClient);
  for (const [index, segment] of segments.entries())
    if (findLock(segment)) segment.billedSeconds = dueSeconds[index] as number;
  const creditOverlaps = reconciler.applyCredits();
  reviewUnratedTime(openSegments, segments, terms, context, true);
  return {
    segments,
    openSegments,
    lockedSegments,
    corrections: [...reconciler.corrections, ...createReversals(lockIndex, privateLines)],
    overlaps: overlaps.concat(creditOverlaps),
    privateLines,
  };
}
