import { getOriginalStart, type Instance } from './expand-revisions.ts';

export type InstancePair = [before: Instance, after: Instance];

/** A monthly series that moves to another weekday has no constant shift. */
export const MAX_SHIFT_DEVIATION_DAYS = 7;

/** Returns an instance's key in one pairing pass, or undefined to skip it. */
type KeyReader = (instance: Instance) => string | number | undefined;

/**
 * Pairs the instances that are the same meeting, and deletes them from both sets. `dayShift` is the number of days
 * by which the whole series moved.
 */
export function pairInstances(before: Set<Instance>, after: Set<Instance>, dayShift: number): InstancePair[] {
  const pairs: InstancePair[] = [];

  /** Instances with an equal key are paired in order, if both sides have equally many. */
  function pairByKey(getBeforeKey: KeyReader, getAfterKey = getBeforeKey): void {
    if (before.size === 0 || after.size === 0) return;
    const afterGroups = Map.groupBy(after, getAfterKey);
    for (const [key, beforeGroup] of Map.groupBy(before, getBeforeKey)) {
      const afterGroup = afterGroups.get(key);
      if (key === undefined || afterGroup?.length !== beforeGroup.length) continue;
      for (const [index, beforeInstance] of beforeGroup.entries()) {
        const afterInstance = afterGroup[index] as Instance;
        pairs.push([beforeInstance, afterInstance]);
        before.delete(beforeInstance);
        after.delete(afterInstance);
      }
    }
  }

  const pairByDay = (dayCount: number) =>
    pairByKey(
      ({ originalDay }) => originalDay + dayCount,
      ({ originalDay }) => originalDay,
    );

  // An override whose RECURRENCE-ID did not move with its series stays where it was.
  pairByKey(({ occurrence }) =>
    dayShift === 0 || occurrence.event.recurrenceId ? getOriginalStart(occurrence) : undefined,
  );
  pairByDay(dayShift);
  for (let deviation = 1; dayShift !== 0 && deviation <= MAX_SHIFT_DEVIATION_DAYS; deviation++) {
    pairByDay(dayShift - deviation);
    pairByDay(dayShift + deviation);
  }
  pairByKey(({ occurrence, isCancelled }) => (isCancelled ? undefined : occurrence.start));
  // An event that does not recur can move to any date.
  pairByKey(({ occurrence }) => (occurrence.recurrenceId === null ? 'single' : undefined));
  return pairs;
}
