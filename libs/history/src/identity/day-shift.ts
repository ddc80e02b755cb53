import { DAY_MS, getStartOfDay } from '@calbus/ical';
import { toEpochDay } from '../event-rows.ts';
import type { SeriesPattern } from './series-pattern.ts';

/** The number of instances of each pattern that are searched for a common date. */
const COMPARED_INSTANCE_COUNT = 16;

export function shareDates(a: SeriesPattern, b: SeriesPattern): boolean {
  const from = getStartOfDay(Math.max(a.firstTime, b.firstTime));
  const days = new Set(a.listTimes(from, COMPARED_INSTANCE_COUNT).map(toEpochDay));
  return b.listTimes(from, COMPARED_INSTANCE_COUNT).some((time) => days.has(toEpochDay(time)));
}

/** Whether the first instance of `after` is that of `before`, even if their other instances share dates. */
function isFirstInstanceMoved(before: SeriesPattern, after: SeriesPattern): boolean {
  if (before.ruleKey !== after.ruleKey || before.hasSeveralDailyInstances) return false;
  // A feed that trims a series also reduces its COUNT.
  if (before.ruleCount !== undefined && before.ruleCount === after.ruleCount) return true;
  // A change of the time of day can cross midnight in the series' zone.
  return Math.abs(after.firstTime - before.firstTime) < DAY_MS / 2;
}

/** Returns the number of days by which an edit moved all instances of a series. */
export function getDayShift(before: SeriesPattern, after: SeriesPattern, isRollingFeed: boolean): number {
  if (before.kind !== 'recurring' || after.kind !== 'recurring') return 0;
  if (isFirstInstanceMoved(before, after)) return toEpochDay(after.firstTime) - toEpochDay(before.firstTime);
  if (shareDates(before, after)) return 0;
  // The series that starts earlier can have leading instances that the other lacks.
  return after.firstTime > before.firstTime
    ? toEpochDay(after.firstTime) - toEpochDay(findMatchingInstance(before, after, isRollingFeed))
    : toEpochDay(findMatchingInstance(after, before, false)) - toEpochDay(before.firstTime);
}

/** Returns the instance of `earlier` that corresponds to the first instance of `later`. */
function findMatchingInstance(earlier: SeriesPattern, later: SeriesPattern, isRollingFeed: boolean): number {
  const { firstTime, ruleCount } = earlier;
  const previousTime = earlier.findTimeBefore(later.firstTime);
  const [nextTime] = earlier.listTimes(later.firstTime, 1);
  if (previousTime === undefined) return firstTime;
  if (ruleCount !== undefined && ruleCount === later.ruleCount) return firstTime;
  // A move from Monday to Friday is nearer to the second instance, which matters only if the first was trimmed.
  const isShorter = later.lastTime - later.firstTime < earlier.lastTime - firstTime;
  const mayBeTrimmed = (isRollingFeed && isShorter) || (later.ruleCount ?? Infinity) < (ruleCount ?? 0);
  if (previousTime === firstTime && !mayBeTrimmed) return firstTime;
  const gapMs = later.firstTime - previousTime;
  if (nextTime === undefined) return mayBeTrimmed && gapMs < 7 * DAY_MS ? previousTime : firstTime;
  return gapMs <= nextTime - later.firstTime ? previousTime : nextTime;
}
