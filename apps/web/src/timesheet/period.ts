import type { Period } from '@calbus/protocol';
import {
  addToDate,
  countDaysBetween,
  getStartOfMonth,
  getStartOfWeek,
  getToday,
  parseDateParam,
} from '../format/dates.ts';

const createMonthPeriod = (from: string): Period => ({ from, to: addToDate(from, { months: 1 }) });

/** Returns the period in the URL `params`. `from` defaults to the start of this month, and `to` to a month later. */
export function parsePeriod(params: Partial<Period>): Period {
  const month = createMonthPeriod(parseDateParam(params.from) ?? getStartOfMonth(getToday()));
  const to = parseDateParam(params.to);
  return to && to > month.from ? { from: month.from, to } : month;
}

/** Returns today if `period` contains it, and otherwise its first day. */
export const getDefaultDate = ({ from, to }: Period): string =>
  from <= getToday() && getToday() < to ? getToday() : from;

export const PERIOD_UNITS = ['week', 'month', 'quarter'] as const;
export type PeriodUnit = (typeof PERIOD_UNITS)[number];

/** Returns the week, month or quarter that contains `date`. */
export function createUnitPeriod(unit: PeriodUnit, date: string): Period {
  if (unit === 'month') return createMonthPeriod(getStartOfMonth(date));
  if (unit === 'week')
    return { from: getStartOfWeek(date), to: addToDate(getStartOfWeek(date), { days: 7 }) };
  const from = addToDate(getStartOfMonth(date), { months: -((Number(date.slice(5, 7)) - 1) % 3) });
  return { from, to: addToDate(from, { months: 3 }) };
}

export const findPeriodUnit = (period: Period): PeriodUnit | undefined =>
  PERIOD_UNITS.find((unit) => {
    const { from, to } = createUnitPeriod(unit, period.from);
    return from === period.from && to === period.to;
  });

export const isMonth = (period: Period): boolean => findPeriodUnit(period) === 'month';

export function shiftPeriod(period: Period, stepCount: number): Period {
  const unit = findPeriodUnit(period);
  const offset =
    unit === 'month' || unit === 'quarter'
      ? { months: stepCount * (unit === 'month' ? 1 : 3) }
      : { days: stepCount * countDaysBetween(period.from, period.to) };
  return { from: addToDate(period.from, offset), to: addToDate(period.to, offset) };
}
