// A brute-force reference implementation of RFC 5545 rules: tests every day of every period against every
// rule part.
const DAY_MS = 86_400_000;
const WEEKDAYS = ['SU', 'MO', 'TU', 'WE', 'TH', 'FR', 'SA'];
const PERIOD_MS = { SECONDLY: 1000, MINUTELY: 60_000, HOURLY: 3_600_000, DAILY: DAY_MS, WEEKLY: 7 * DAY_MS };

/** Returns the rule's times after `start` and before `end`, ignoring COUNT and UNTIL. */
export function expandWithOracle(parsedRule, start: number, end: number): number[] {
  const rule = applyDefaults(parsedRule, new Date(start));
  const instances: number[] = [];
  for (let index = 0; ; index += rule.interval) {
    const [from, to] = getPeriodRange(rule, start, index);
    if (from >= end) return instances.filter((time) => time > start && time < end);
    let times: number[] = [];
    for (let day = Math.floor(from / DAY_MS) * DAY_MS; day < to; day += DAY_MS)
      if (matchesDay(rule, day)) times.push(...getTimesOfDay(rule, day, from));
    times = times.filter((time) => time >= from && time < to);
    const isSelected = (_, timeIndex) =>
      rule.bySetPos.includes(timeIndex + 1) || rule.bySetPos.includes(timeIndex - times.length);
    instances.push(...(rule.bySetPos ? times.filter(isSelected) : times));
  }
}

function applyDefaults(parsedRule, start: Date) {
  const rule = { ...parsedRule };
  const periodMs = PERIOD_MS[rule.freq] ?? Number.POSITIVE_INFINITY;
  if (!(rule.byDay || rule.byMonthDay || rule.byYearDay)) {
    if (rule.freq === 'WEEKLY' || rule.byWeekNo) rule.byDay = [WEEKDAYS[start.getUTCDay()]];
    else if (periodMs > DAY_MS) rule.byMonthDay = [start.getUTCDate()];
    if (rule.freq === 'YEARLY' && !rule.byWeekNo) rule.byMonth ??= [start.getUTCMonth() + 1];
  }
  if (periodMs > PERIOD_MS.HOURLY) rule.byHour ??= [start.getUTCHours()];
  if (periodMs > PERIOD_MS.MINUTELY) rule.byMinute ??= [start.getUTCMinutes()];
  if (periodMs > PERIOD_MS.SECONDLY) rule.bySecond ??= [start.getUTCSeconds()];
  return rule;
}

const getStartOfWeek = (rule, day: number) =>
  day - ((new Date(day).getUTCDay() - WEEKDAYS.indexOf(rule.wkst ?? 'MO') + 7) % 7) * DAY_MS;

function getPeriodRange(rule, start: number, index: number) {
  const [year, month] = [new Date(start).getUTCFullYear(), new Date(start).getUTCMonth()];
  if (rule.freq === 'YEARLY') return [Date.UTC(year + index, 0), Date.UTC(year + index + 1, 0)];
  if (rule.freq === 'MONTHLY') return [Date.UTC(year, month + index), Date.UTC(year, month + index + 1)];
  const periodMs = PERIOD_MS[rule.freq];
  const firstPeriodStart =
    rule.freq === 'WEEKLY'
      ? getStartOfWeek(rule, Math.floor(start / DAY_MS) * DAY_MS)
      : Math.floor(start / periodMs) * periodMs;
  return [firstPeriodStart + index * periodMs, firstPeriodStart + (index + 1) * periodMs];
}

function matchesDay(rule, day: number): boolean {
  const date = new Date(day);
  const [year, month] = [date.getUTCFullYear(), date.getUTCMonth()];
  const monthDayOrdinals = [
    (day - Date.UTC(year, month)) / DAY_MS + 1,
    (day - Date.UTC(year, month + 1)) / DAY_MS,
  ];
  const yearDayOrdinals = [(day - Date.UTC(year, 0)) / DAY_MS + 1, (day - Date.UTC(year + 1, 0)) / DAY_MS];
  const [ordinalFromStart, ordinalFromEnd] =
    rule.freq === 'MONTHLY' || rule.byMonth ? monthDayOrdinals : yearDayOrdinals;
  const weekdays = ['', Math.ceil(ordinalFromStart / 7), Math.floor(ordinalFromEnd / 7)].map(
    (nth) => nth + WEEKDAYS[date.getUTCDay()],
  );
  const weekStart = getStartOfWeek(rule, day);
  const weekYear = new Date(weekStart + 3 * DAY_MS).getUTCFullYear();
  const getWeekOffset = (baseYear: number) =>
    (weekStart - getStartOfWeek(rule, Date.UTC(baseYear, 0, 4))) / PERIOD_MS.WEEKLY;
  const matchesFilter = (list, values) => !list || values.some((value) => list.includes(value));
  return (
    matchesFilter(rule.byMonth, [month + 1]) &&
    matchesFilter(rule.byMonthDay, monthDayOrdinals) &&
    matchesFilter(rule.byYearDay, yearDayOrdinals) &&
    matchesFilter(rule.byDay, weekdays) &&
    matchesFilter(rule.byWeekNo, [getWeekOffset(weekYear) + 1, getWeekOffset(weekYear + 1)])
  );
}

function getTimesOfDay(rule, day: number, from: number): number[] {
  const periodStart = new Date(from);
  return (rule.byHour ?? [periodStart.getUTCHours()]).flatMap((hour) =>
    (rule.byMinute ?? [periodStart.getUTCMinutes()]).flatMap((minute) =>
      (rule.bySecond ?? [periodStart.getUTCSeconds()]).map(
        (second) => day + ((hour * 60 + minute) * 60 + second) * 1000,
      ),
    ),
  );
}
