import { LOCALE } from '../format/times.ts';

const FREQUENCY_UNITS: Record<string, string> = {
  SECONDLY: 'second',
  MINUTELY: 'minute',
  HOURLY: 'hour',
  DAILY: 'day',
  WEEKLY: 'week',
  MONTHLY: 'month',
  YEARLY: 'year',
};
const WEEKDAYS = ['Monday', 'Tuesday', 'Wednesday', 'Thursday', 'Friday', 'Saturday', 'Sunday'];
const ORDINALS: Record<string, string> = {
  1: 'first',
  2: 'second',
  3: 'third',
  4: 'fourth',
  5: 'fifth',
  '-1': 'last',
};

const listFormat = new Intl.ListFormat(LOCALE);
const monthFormat = new Intl.DateTimeFormat(LOCALE, { month: 'long' });

/** Returns undefined for an ordinal without a name. */
function describeWeekdays(byDay: string, setPosition = ''): string | undefined {
  const names = WEEKDAYS.flatMap((weekday) =>
    byDay
      .split(',')
      .filter((day) => day.endsWith(weekday.slice(0, 2).toUpperCase()))
      .map((day) => {
        const position = day.slice(0, -2) || setPosition;
        return position ? ORDINALS[position] && `the ${ORDINALS[position]} ${weekday}` : weekday;
      }),
  );
  return names.every((name) => name !== undefined) ? listFormat.format(names) : undefined;
}

/** Describes a normalized RRULE without its end, such as "every 2 weeks on Monday and Friday". */
export function describeRule(rule: string): string {
  const parts: Record<string, string> = Object.fromEntries(rule.split(';').map((part) => part.split('=')));
  const {
    FREQ = '',
    INTERVAL,
    BYDAY,
    BYSETPOS,
    BYMONTHDAY,
    BYMONTH,
    COUNT,
    UNTIL,
    WKST,
    ...otherParts
  } = parts;
  const frequency = INTERVAL
    ? `every ${INTERVAL} ${FREQUENCY_UNITS[FREQ]}s`
    : `every ${FREQUENCY_UNITS[FREQ]}`;
  const weekdays = BYDAY && describeWeekdays(BYDAY, BYSETPOS);
  const isDescribable =
    Object.keys(otherParts).length === 0 &&
    (!BYDAY || (weekdays && !BYMONTHDAY)) &&
    (!BYSETPOS || BYDAY?.length === 2) &&
    !BYMONTHDAY?.includes('-');
  if (!isDescribable) return `${frequency}, by a custom rule`;
  const months = BYMONTH?.split(',').map((month) => monthFormat.format(new Date(2000, Number(month) - 1)));
  return [
    frequency,
    weekdays && `on ${weekdays}`,
    BYMONTHDAY && `on day ${listFormat.format(BYMONTHDAY.split(','))}`,
    months && `in ${listFormat.format(months)}`,
  ]
    .filter(Boolean)
    .join(' ');
}
