import { DAY_MS } from '@calbus/ical';
import type { ChangeComparison } from '@calbus/protocol';
import { toEpochDay } from '../../event-rows.ts';
import { getDayShift, shareDates } from '../../identity/day-shift.ts';
import { EffectCollector } from './effect-collector.ts';
import { type Expansion, expandRevisions, hasExceptions, type SeriesRevision } from './expand-revisions.ts';
import { MAX_SHIFT_DEVIATION_DAYS, pairInstances } from './pair-instances.ts';

export interface SeriesUpdate {
  before: SeriesRevision;
  after: SeriesRevision;
  /** The added series that continues `after` from the instance time `lostTime` of `before`. */
  continuation?: { revision: SeriesRevision; lostTime: number };
  /** The starts of the occurrences that the same version archived. They are not reported as removed. */
  archivedStarts: Set<number>;
}

/** Returns the effects of `update` on the series' occurrences. `tz` is the zone of floating times and dates. */
export function compareRevisions(update: SeriesUpdate, tz: string): Omit<ChangeComparison, 'splitFrom'> {
  const { before, after, continuation, archivedStarts } = update;
  const afterRevisions = continuation ? [after, continuation.revision] : [after];
  const dayShifts = [getUpdateDayShift(update), getContinuationDayShift(update)];
  const marginMs = (Math.max(...dayShifts.map(Math.abs)) + MAX_SHIFT_DEVIATION_DAYS + 2) * DAY_MS;
  const { expansions, tailStart } = expandRevisions([before, ...afterRevisions], tz, marginMs);
  const [beforeExpansion, ...afterExpansions] = expansions as [Expansion, ...Expansion[]];

  // An unpaired instance near the end of the other side's expansion may have its counterpart beyond that end.
  const collector = new EffectCollector();
  const unpairedBefore = new Set(beforeExpansion.instances);
  for (const [index, { instances }] of afterExpansions.entries()) {
    const unpairedAfter = new Set(instances);
    for (const pair of pairInstances(unpairedBefore, unpairedAfter, dayShifts[index] as number))
      collector.addInstances(...pair);
    for (const instance of unpairedAfter)
      if (instance.occurrence.start < beforeExpansion.coveredUntil - marginMs)
        collector.addInstances(undefined, instance);
  }
  const afterCoveredUntil = Math.min(...afterExpansions.map(({ coveredUntil }) => coveredUntil));
  for (const instance of unpairedBefore) {
    const { start } = instance.occurrence;
    if (start < afterCoveredUntil - marginMs && !archivedStarts.has(start))
      collector.addInstances(instance, undefined);
  }
  return {
    effects: collector.getEffects(tailStart),
    complete: !expansions.some(({ isTruncated }) => isTruncated),
  };
}

function getUpdateDayShift({ before, after, archivedStarts }: SeriesUpdate): number {
  const [oldPattern, newPattern] = [before.summary.pattern, after.summary.pattern];
  // If a series moves onto its own dates, its exceptions keep their dates and must not be paired with others.
  const keepsExceptionDates =
    Math.abs(newPattern.firstTime - oldPattern.firstTime) >= DAY_MS &&
    hasExceptions(after.series) &&
    shareDates(oldPattern, newPattern);
  return keepsExceptionDates ? 0 : getDayShift(oldPattern, newPattern, archivedStarts.size > 0);
}

function getContinuationDayShift({ before, continuation }: SeriesUpdate): number {
  if (!continuation) return 0;
  const { pattern } = continuation.revision.summary;
  const dayShift = toEpochDay(pattern.firstTime) - toEpochDay(continuation.lostTime);
  return dayShift >= 0 && shareDates(before.summary.pattern, pattern) ? 0 : dayShift;
}
