import { createRuleTooComplexError } from '../feed-error.ts';
import {
  DAY_MS,
  floorMod,
  getStartOfDay,
  getWeekday,
  HOUR_MS,
  MINUTE_MS,
  SECOND_MS,
  WEEK_MS,
  YEAR_MS,
} from '../time/wall-time.ts';
import { type CalendarSystem, getCalendarSystem } from './calendar-system.ts';
import type { CalendarMonth, CalendarYear, DayRange } from './calendar-year.ts';
import { LibraryRule } from './library-rule.ts';
import { isGregorian, PERIOD_MS, type Rule, WEEKDAYS } from './rule.ts';
import { isRuleSatisfiable } from './rule-satisfiability.ts';

/** For a longer range, checking satisfiability first is cheaper than iterating. */
const SATISFIABILITY_CHECK_SPAN_MS = 30 * YEAR_MS;
/** Limits the range of a non-Gregorian rule: Intl takes milliseconds to compute one Chinese year. */
const MAX_SPAN_MS = 1000 * YEAR_MS;

/**
 * An RFC 7529 rule, without COUNT and UNTIL, expanded one period at a time.
 * rrule-temporal supports few RSCALE calendars, and applies SKIP to only some of a rule's days.
 * Also used for Gregorian rules that rrule-temporal expands incorrectly or counts too slowly.
 */
export class CalendarSystemRule {
  readonly #rule: Rule;
  readonly #start: number;
  readonly #uid: string | null;
  readonly #calendarSystem: CalendarSystem;

  constructor(parsedRule: Rule, start: number, uid: string | null) {
    const calendarSystem = getCalendarSystem(parsedRule.rscale);
    const rule = { ...parsedRule };
    if (!(rule.byDay || rule.byMonthDay || rule.byYearDay) && PERIOD_MS[rule.freq] >= WEEK_MS) {
      const month = calendarSystem.getMonthAt(start);
      if (rule.freq === 'WEEKLY' || rule.byWeekNo) rule.byDay = [WEEKDAYS[getWeekday(start)] as string];
      else rule.byMonthDay = [(getStartOfDay(start) - month.start) / DAY_MS + 1];
      if (rule.freq === 'YEARLY' && !rule.byWeekNo) rule.byMonth ??= [month.code];
    }
    this.#rule = rule;
    this.#start = start;
    this.#uid = uid;
    this.#calendarSystem = calendarSystem;
  }

  /** Yields the wall times in [`from`, `to`), in order. */
  *getTimesBetween(from: number, to: number): Generator<number, void> {
    const start = Math.max(from, this.#start);
    if (
      to - start > SATISFIABILITY_CHECK_SPAN_MS &&
      isGregorian(this.#rule) &&
      !isRuleSatisfiable(this.#rule, this.#start, hasInstances)
    )
      return;
    const end = isGregorian(this.#rule) ? to : Math.min(to, start + MAX_SPAN_MS);
    yield* PERIOD_MS[this.#rule.freq] < DAY_MS
      ? this.#generateSubDailyTimes(start, end)
      : this.#generateTimesByPeriod(start, end);
    if (end < to) throw createRuleTooComplexError(this.#uid);
  }

  /** Sub-daily frequencies are independent of the calendar system, which only filters their days. */
  *#generateSubDailyTimes(from: number, to: number): Generator<number, void> {
    const { rscale, skip, byMonth, byMonthDay, byYearDay, byWeekNo, ...timeParts } = this.#rule;
    const timeRule = new LibraryRule(timeParts, this.#start, this.#uid);
    for (let day = getStartOfDay(from); day < to; day += DAY_MS) {
      if (!this.#matchesDay(day)) continue;
      let firstExcludedDay = to;
      for (const time of timeRule.getTimesBetween(Math.max(from, day), to)) {
        if (!this.#matchesDay(getStartOfDay(time))) {
          firstExcludedDay = getStartOfDay(time);
          break;
        }
        yield time;
      }
      day = firstExcludedDay;
    }
  }

  *#generateTimesByPeriod(from: number, to: number): Generator<number, void> {
    const { interval, bySetPos } = this.#rule;
    const timesOfDayMs = this.#getTimesOfDayMs();
    let minNextTime = from;
    // SKIP can move a day into the period that precedes or follows its original period.
    for (let cursor = this.#getPeriodAt(from).start - DAY_MS; cursor <= to + DAY_MS;) {
      const period = this.#getPeriodAt(cursor);
      cursor = period.end;
      // The Gregorian calendar repeats after 400 years.
      if (cursor - minNextTime > 401 * YEAR_MS * interval && isGregorian(this.#rule)) return;
      if (period.index < 0 || period.index % interval) continue;
      const days = this.#getMatchingDays(period);
      const setSize = days.length * timesOfDayMs.length;
      const selectedIndexes = bySetPos
        ?.map((position) => (position > 0 ? position - 1 : setSize + position))
        .filter((index) => index >= 0 && index < setSize)
        .sort((a, b) => a - b);
      for (let resultIndex = 0; resultIndex < (selectedIndexes?.length ?? setSize); resultIndex++) {
        const index = selectedIndexes?.[resultIndex] ?? resultIndex;
        const time =
          (days[Math.floor(index / timesOfDayMs.length)] as number) +
          (timesOfDayMs[index % timesOfDayMs.length] as number);
        if (time >= to) return;
        if (time < minNextTime) continue;
        minNextTime = time + 1;
        yield time;
      }
    }
  }

  #getTimesOfDayMs(): number[] {
    const start = new Date(this.#start);
    const {
      byHour = [start.getUTCHours()],
      byMinute = [start.getUTCMinutes()],
      bySecond = [start.getUTCSeconds()],
    } = this.#rule;
    return byHour.flatMap((hour) =>
      byMinute.flatMap((minute) =>
        bySecond.map((second) => hour * HOUR_MS + minute * MINUTE_MS + second * SECOND_MS),
      ),
    );
  }

  /** Returns the period that contains `wallTime`. `index` is 0 for the period that contains DTSTART. */
  #getPeriodAt(wallTime: number): DayRange & { index: number } {
    const { freq } = this.#rule;
    const calendarSystem = this.#calendarSystem;
    if (freq === 'YEARLY')
      return {
        ...calendarSystem.getYearAt(wallTime),
        index: calendarSystem.countYearsBetween(this.#start, wallTime),
      };
    if (freq === 'MONTHLY')
      return {
        ...calendarSystem.getMonthAt(wallTime),
        index: calendarSystem.countMonthsBetween(this.#start, wallTime),
      };
    const getPeriodStart = (time: number) =>
      freq === 'WEEKLY' ? this.#getStartOfWeek(time) : getStartOfDay(time);
    const start = getPeriodStart(wallTime);
    return {
      start,
      end: start + PERIOD_MS[freq],
      index: (start - getPeriodStart(this.#start)) / PERIOD_MS[freq],
    };
  }

  #getMatchingDays(period: DayRange): number[] {
    const { freq, byMonth, byMonthDay, byYearDay } = this.#rule;
    if (PERIOD_MS[freq] <= WEEK_MS) return listDays(period).filter((day) => this.#matchesDay(day));
    const year = this.#calendarSystem.getYearAt(period.start);
    const months =
      freq === 'YEARLY'
        ? (byMonth?.flatMap((code) => this.#findMonth(code, year) ?? []) ?? year.months)
        : [this.#calendarSystem.getMonthAt(period.start)].filter(
            ({ code }) => !byMonth || byMonth.includes(code),
          );
    const yearDays = byYearDay?.flatMap((nth) => this.#findNthDay(nth, year) ?? []);
    const days =
      yearDays && freq === 'YEARLY' && !byMonth && !byMonthDay
        ? yearDays
        : months
            .flatMap(
              (month) => byMonthDay?.flatMap((nth) => this.#findNthDay(nth, month) ?? []) ?? listDays(month),
            )
            .filter((day) => !yearDays || yearDays.includes(day));
    return [...new Set(days)].filter((day) => this.#matchesWeekParts(day)).sort((a, b) => a - b);
  }

  #findMonth(code: CalendarMonth['code'], { months }: CalendarYear): CalendarMonth | undefined {
    const { skip } = this.#rule;
    const exactMonth = months.find((month) => month.code === code);
    if (exactMonth || !skip || skip === 'OMIT' || typeof code === 'number') return exactMonth;
    const precedingMonth = months.find((month) => `${month.code}L` === code);
    return precedingMonth && skip === 'FORWARD'
      ? this.#calendarSystem.getMonthAt(precedingMonth.end)
      : precedingMonth;
  }

  #findNthDay(nth: number, { start, end }: DayRange): number | undefined {
    const day = nth > 0 ? start + (nth - 1) * DAY_MS : end + nth * DAY_MS;
    if (day >= start && day < end) return day;
    const boundary = nth > 0 ? end : start;
    const { skip } = this.#rule;
    return skip === 'FORWARD' ? boundary : skip === 'BACKWARD' ? boundary - DAY_MS : undefined;
  }

  /** In a WEEKLY or finer rule, every day-level BYxxx part acts as a filter. */
  #matchesDay(day: number): boolean {
    const { byMonth, byMonthDay, byYearDay } = this.#rule;
    const month = this.#calendarSystem.getMonthAt(day);
    return (
      (!byMonth || byMonth.includes(month.code)) &&
      (!byMonthDay || byMonthDay.some((nth) => isInNthUnit(day, nth, DAY_MS, month))) &&
      (!byYearDay ||
        byYearDay.some((nth) => isInNthUnit(day, nth, DAY_MS, this.#calendarSystem.getYearAt(day)))) &&
      this.#matchesWeekParts(day)
    );
  }

  #matchesWeekParts(day: number): boolean {
    const { freq, byDay, byMonth, byWeekNo } = this.#rule;
    const calendarSystem = this.#calendarSystem;
    if (byWeekNo) {
      // A week belongs to the year that has four of its days.
      const { start, end } = calendarSystem.getYearAt(this.#getStartOfWeek(day) + 3 * DAY_MS);
      const weeks = {
        start: this.#getStartOfWeek(start + 3 * DAY_MS),
        end: this.#getStartOfWeek(end + 3 * DAY_MS),
      };
      if (!byWeekNo.some((nth) => isInNthUnit(day, nth, WEEK_MS, weeks))) return false;
    }
    const ordinalRange =
      freq === 'MONTHLY' || byMonth ? calendarSystem.getMonthAt(day) : calendarSystem.getYearAt(day);
    return (
      byDay?.some(
        (name) =>
          name.endsWith(WEEKDAYS[getWeekday(day)] as string) &&
          (name.length === 2 || isInNthUnit(day, Number.parseInt(name, 10), WEEK_MS, ordinalRange)),
      ) ?? true
    );
  }

  #getStartOfWeek(wallTime: number): number {
    return (
      getStartOfDay(wallTime) -
      floorMod(getWeekday(wallTime) - WEEKDAYS.indexOf(this.#rule.wkst ?? 'MO'), 7) * DAY_MS
    );
  }
}

function hasInstances(rule: Rule, start: number, end: number): boolean {
  return !new CalendarSystemRule(rule, start, null).getTimesBetween(start, end).next().done;
}

function listDays({ start, end }: DayRange): number[] {
  const days: number[] = [];
  for (let day = start; day < end; day += DAY_MS) days.push(day);
  return days;
}

/** Whether `day` is in the `nth` unit of the range, counted from its end if `nth` is negative. */
function isInNthUnit(day: number, nth: number, unitMs: number, { start, end }: DayRange): boolean {
  return nth === (nth > 0 ? Math.floor((day - start) / unitMs) + 1 : Math.floor((day - end) / unitMs));
}
