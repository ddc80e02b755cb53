import { DAY_MS, floorMod, getWeekday, HOUR_MS, MINUTE_MS, SECOND_MS, WEEK_MS } from '../time/wall-time.ts';
import { PERIOD_MS, type Rule, WEEKDAYS } from './rule.ts';

type InstancePredicate = (rule: Rule, start: number, end: number) => boolean;

/** Returns false only if `rule` has no instances. Does not iterate over its periods. */
export function isRuleSatisfiable(rule: Rule, start: number, hasInstances: InstancePredicate): boolean {
  return (
    isSetPositionReachable(rule) && isTimeOfWeekReachable(rule, start) && hasMatchingDay(rule, hasInstances)
  );
}

/** Whether a period can contain enough instances for some BYSETPOS value. */
function isSetPositionReachable({ freq, bySetPos, byDay, byHour, byMinute, bySecond }: Rule): boolean {
  const periodMs = PERIOD_MS[freq];
  if (!bySetPos || periodMs > WEEK_MS) return true;
  const getExpansionFactor = (unitMs: number, list: unknown[] | undefined) =>
    periodMs > unitMs ? (list?.length ?? 1) : 1;
  const maxSetSize =
    getExpansionFactor(DAY_MS, byDay) *
    getExpansionFactor(HOUR_MS, byHour) *
    getExpansionFactor(MINUTE_MS, byMinute) *
    getExpansionFactor(SECOND_MS, bySecond);
  return bySetPos.some((position) => Math.abs(position) <= maxSetSize);
}

/** Whether any multiple of INTERVAL from `start` has a weekday and time of day that the rule allows. */
function isTimeOfWeekReachable(
  { freq, interval, byDay, byHour, byMinute, bySecond }: Rule,
  start: number,
): boolean {
  const periodMs = PERIOD_MS[freq];
  if (periodMs > DAY_MS) return true;
  const stepMs = (periodMs * interval) % WEEK_MS;
  const isAllowed = (list: number[] | undefined, unitMs: number, unitCount: number, time: number) =>
    !list || periodMs > unitMs || list.includes(Math.floor(time / unitMs) % unitCount);
  const firstTime = floorMod(start, WEEK_MS);
  let time = firstTime;
  do {
    const isTimeAllowed =
      isAllowed(bySecond, SECOND_MS, 60, time) &&
      isAllowed(byMinute, MINUTE_MS, 60, time) &&
      isAllowed(byHour, HOUR_MS, 24, time);
    if (isTimeAllowed && (!byDay || byDay.includes(WEEKDAYS[getWeekday(time)] as string))) return true;
    time = (time + stepMs) % WEEK_MS;
  } while (time !== firstTime);
  return false;
}

/**
 * Whether any day passes the rule's filters. 2000 to 2027 cover every combination of year length and first
 * weekday.
 */
function hasMatchingDay(rule: Rule, hasInstances: InstancePredicate): boolean {
  const { freq, byHour, byMinute, bySecond, bySetPos, ...dayParts } = rule;
  if (PERIOD_MS[freq] > WEEK_MS || !(dayParts.byMonthDay || dayParts.byYearDay || dayParts.byWeekNo))
    return true;
  return hasInstances(
    { byDay: WEEKDAYS, ...dayParts, freq: 'YEARLY', interval: 1 },
    Date.UTC(2000, 0),
    Date.UTC(2028, 0),
  );
}
