import { DAY_MS, floorMod, getStartOfDay, getWeekday } from '../time/wall-time.ts';
import { type Rule, WEEKDAYS } from './rule.ts';

const MIN_DAYS_IN_MONTH = [31, 28, 31, 30, 31, 30, 31, 31, 30, 31, 30, 31];

/** Returns the number of months since January of year 0. */
function getMonthIndex(wallTime: number): number {
  const date = new Date(wallTime);
  return 12 * date.getUTCFullYear() + date.getUTCMonth();
}

const getStartOfMonth = (monthIndex: number): number => Date.UTC(2000, monthIndex - 12 * 2000);

/** The `nth` day of the month, from its end if negative. With `weekday`, the `nth` such weekday. */
interface MonthDaySelector {
  nth: number;
  weekday?: number;
}

/**
 * Returns the rule's single day per month, or undefined unless it exists in every month of at least
 * `minDayCount` days.
 */
function getMonthDaySelector(
  { byDay, byMonthDay, bySetPos }: Rule,
  start: number,
  minDayCount: number,
): MonthDaySelector | undefined {
  if (!byDay) {
    const [nth = new Date(start).getUTCDate(), secondMonthDay] = byMonthDay ?? [];
    return secondMonthDay || bySetPos || Math.abs(nth) > minDayCount ? undefined : { nth };
  }
  const [byDayValue = '', secondWeekday] = byDay;
  // Outlook writes the second Tuesday as BYDAY=TU;BYSETPOS=2.
  const [nth, secondPosition] = [
    ...(byDayValue.length > 2 ? [Number.parseInt(byDayValue, 10)] : []),
    ...(bySetPos ?? []),
  ];
  if (secondWeekday || byMonthDay || !nth || secondPosition || Math.abs(nth) > 4) return undefined;
  return { nth, weekday: WEEKDAYS.indexOf(byDayValue.slice(-2)) };
}

/** A rule with exactly one instance every fixed number of months, such as a birthday or each last Friday. */
export class MonthlyRule {
  readonly #daySelector: MonthDaySelector;
  readonly #intervalMonths: number;
  readonly #timeOfDayMs: number;
  #firstMonthIndex: number;

  private constructor(
    start: number,
    monthIndex: number,
    intervalMonths: number,
    daySelector: MonthDaySelector,
  ) {
    this.#daySelector = daySelector;
    this.#intervalMonths = intervalMonths;
    this.#timeOfDayMs = start - getStartOfDay(start);
    this.#firstMonthIndex = monthIndex;
    if (this.getTimeAt(0) < start) this.#firstMonthIndex += intervalMonths;
  }

  static tryCreate(rule: Rule, start: number): MonthlyRule | undefined {
    const { freq, interval, byMonth } = rule;
    if (rule.rscale || rule.bySecond || rule.byMinute || rule.byHour || rule.byYearDay || rule.byWeekNo)
      return undefined;
    const isYearly = freq === 'YEARLY' && (byMonth ? byMonth.length === 1 : !rule.byDay && !rule.byMonthDay);
    if (!isYearly && (freq !== 'MONTHLY' || byMonth)) return undefined;
    const startMonthIndex = getMonthIndex(start);
    const monthIndex = byMonth
      ? startMonthIndex - (startMonthIndex % 12) + Number(byMonth[0]) - 1
      : startMonthIndex;
    const daySelector = getMonthDaySelector(
      rule,
      start,
      isYearly ? (MIN_DAYS_IN_MONTH[monthIndex % 12] as number) : 28,
    );
    return (
      daySelector && new MonthlyRule(start, monthIndex, isYearly ? 12 * interval : interval, daySelector)
    );
  }

  /** Returns the wall time of the instance at the 0-based `index`, or Infinity after year 9999. */
  getTimeAt(index: number): number {
    const monthIndex = this.#firstMonthIndex + index * this.#intervalMonths;
    if (monthIndex >= 12 * 10_000) return Number.POSITIVE_INFINITY;
    const { nth, weekday } = this.#daySelector;
    const unitMs = weekday === undefined ? DAY_MS : 7 * DAY_MS;
    const earliestDay =
      nth > 0
        ? getStartOfMonth(monthIndex) + (nth - 1) * unitMs
        : getStartOfMonth(monthIndex + 1) + nth * unitMs;
    return (
      earliestDay +
      (weekday === undefined ? 0 : floorMod(weekday - getWeekday(earliestDay), 7) * DAY_MS) +
      this.#timeOfDayMs
    );
  }

  /** Returns the index of the first instance at or after `wallTime`. */
  getFirstIndexFrom(wallTime: number): number {
    const index = Math.max(
      0,
      Math.ceil((getMonthIndex(wallTime) - this.#firstMonthIndex) / this.#intervalMonths),
    );
    return this.getTimeAt(index) < wallTime ? index + 1 : index;
  }
}
