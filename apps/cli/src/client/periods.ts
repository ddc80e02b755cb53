import type { Period } from '@calbus/protocol';
import { getFirstWeekday } from '@calbus/protocol/first-weekday';
import { addDays, getCurrentDate } from './dates.ts';

export interface PeriodOptions {
  week?: string;
  month?: string;
  quarter?: string;
  year?: string;
  from?: string;
  to?: string;
}

const RELATIVE_OFFSETS = new Map([
  ['last', -1],
  ['this', 0],
  ['next', 1],
]);

/** Each pattern captures the year and, within it, the period's ordinal. */
const MONTH_BASED_UNITS = {
  month: { monthCount: 1, pattern: /^([1-8]\d{3})-(0?[1-9]|1[0-2])$/, example: '2026-03' },
  quarter: { monthCount: 3, pattern: /^([1-8]\d{3})-?Q([1-4])$/i, example: '2026-Q1' },
  year: { monthCount: 12, pattern: /^([1-8]\d{3})$/, example: '2026' },
};

/** Returns the BCP 47 tag of the POSIX locale for dates, or undefined if that is `C`, `POSIX` or unset. */
function getTimeLocale({ LC_ALL, LC_TIME, LANG }: NodeJS.ProcessEnv): string | undefined {
  const posixLocale = LC_ALL || LC_TIME || LANG || 'C';
  return /^[a-z]{2,3}([_-]\w+)?(?=[.@]|$)/.exec(posixLocale)?.[0].replaceAll('_', '-');
}

function getWeekPeriod(week: string, today: string, locale: string | undefined): Period {
  const offset = RELATIVE_OFFSETS.get(week);
  const date = offset === undefined ? week : addDays(today, 7 * offset);
  if (new Date(date).toJSON()?.slice(0, 10) !== date)
    throw new Error('--week must be a date such as 2026-03-02, or last, this or next.');
  const from = addDays(date, -((new Date(date).getUTCDay() - getFirstWeekday(locale) + 7) % 7));
  return { from, to: addDays(from, 7) };
}

const getMonthStart = (monthIndex: number): string =>
  new Date(Date.UTC(Math.floor(monthIndex / 12), monthIndex % 12)).toISOString().slice(0, 10);

/** `optionName` is the option that the error message names if `text` is invalid. */
export function getMonthBasedPeriod(
  unit: keyof typeof MONTH_BASED_UNITS,
  text: string,
  today: string,
  optionName = `--${unit}`,
): Period {
  const { monthCount, pattern, example } = MONTH_BASED_UNITS[unit];
  const offset = RELATIVE_OFFSETS.get(text);
  const [, year, ordinal = 1] = pattern.exec(text) ?? [];
  if (!year && offset === undefined)
    throw new Error(`${optionName} must be a ${unit} such as ${example}, or last, this or next.`);
  const currentMonthIndex = Number(today.slice(0, 4)) * 12 + Number(today.slice(5, 7)) - 1;
  const firstMonthIndex =
    offset === undefined
      ? Number(year) * 12 + (Number(ordinal) - 1) * monthCount
      : (Math.floor(currentMonthIndex / monthCount) + offset) * monthCount;
  return { from: getMonthStart(firstMonthIndex), to: getMonthStart(firstMonthIndex + monthCount) };
}

/** Returns the period of `week`, `month`, `quarter` or `year`, or undefined if none is set. */
export function getNamedPeriod(options: PeriodOptions, today: string, env = process.env): Period | undefined {
  if (options.week !== undefined) return getWeekPeriod(options.week, today, getTimeLocale(env));
  for (const unit of ['month', 'quarter', 'year'] as const)
    if (options[unit] !== undefined) return getMonthBasedPeriod(unit, options[unit], today);
  return undefined;
}

/** Returns the period that `options` select, or undefined if they select none. */
export function findPeriod(options: PeriodOptions & { tz?: string }): Period | undefined {
  const { from, to, tz } = options;
  if (from && to) return { from, to };
  if (from || to) throw new Error('Pass both --from and --to, or --month.');
  return getNamedPeriod(options, getCurrentDate(tz));
}

/** Returns the period that `options` select, by default the current month in `tz`. */
export function resolvePeriod(options: PeriodOptions & { tz?: string }): Period {
  return findPeriod(options) ?? getMonthBasedPeriod('month', 'this', getCurrentDate(options.tz));
}

export function requirePeriod(options: PeriodOptions): Period {
  const period = findPeriod(options);
  if (!period) throw new Error('Pass --month, or --from and --to.');
  return period;
}

export const formatPeriod = ({ from, to }: Period): string => `${from} to ${addDays(to, -1)}`;

/** Returns the options that select `period`, for a suggested command. */
export function formatPeriodOptions({ from, to }: Period): string {
  const isWholeMonth = from.endsWith('-01') && to === `${addDays(from, 31).slice(0, 8)}01`;
  return isWholeMonth ? `--month ${from.slice(0, 7)}` : `--from ${from} --to ${to}`;
}
