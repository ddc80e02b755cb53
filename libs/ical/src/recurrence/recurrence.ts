import { createRuleTooComplexError, createTooManyOccurrencesError, MAX_OCCURRENCES } from '../feed-error.ts';
import { DAY_MS, MAX_TIME, WEEK_MS, YEAR_MS } from '../time/wall-time.ts';
import { CalendarSystemRule } from './calendar-system-rule.ts';
import { FixedCycleRule } from './fixed-cycle-rule.ts';
import { LibraryRule } from './library-rule.ts';
import { MonthlyRule } from './monthly-rule.ts';
import { isGregorian, PERIOD_MS, type Rule } from './rule.ts';

/**
 * rrule-temporal counts a WEEKLY or finer rule in time linear in the days before the window, which is too
 * slow beyond this span.
 */
const MAX_LIBRARY_COUNT_SPAN_MS = 200 * YEAR_MS;

/** A rule whose nth instance has a closed form. */
type IndexedRule = FixedCycleRule | MonthlyRule;

interface RecurrenceOptions {
  /** The series is all-day, so BYHOUR, BYMINUTE and BYSECOND are ignored (RFC 5545 3.3.10). */
  isAllDay?: boolean;
  /** The rule is an EXRULE, so DTSTART counts toward COUNT only if it matches the rule. */
  isExrule?: boolean;
}

/** The wall times of one rule. Applies COUNT; UNTIL requires a zone, so the caller applies it. */
export class Recurrence {
  readonly rule: Rule;
  readonly #start: number;
  readonly #uid: string | null;
  readonly #pattern: IndexedRule | LibraryRule | CalendarSystemRule;
  /**
   * The wall time at which counting starts. In an RRULE, DTSTART is instance 1 even if it does not match the
   * rule.
   */
  readonly #countFrom: number;
  readonly #maxCount: number;
  /** The number of instances before `wallTime`, so that a later call need not count from DTSTART. */
  #countCheckpoint: { wallTime: number; instanceCount: number };

  constructor(
    parsedRule: Rule,
    start: number,
    uid: string | null,
    { isAllDay, isExrule }: RecurrenceOptions = {},
  ) {
    const rule = getEffectiveRule(parsedRule, isAllDay);
    this.rule = rule;
    this.#start = start;
    this.#uid = uid;
    this.#pattern =
      FixedCycleRule.tryCreate(rule, start) ??
      MonthlyRule.tryCreate(rule, start) ??
      new (isSupportedByLibrary(rule) ? LibraryRule : CalendarSystemRule)(rule, start, uid);
    this.#countFrom = isExrule ? start : start + 1;
    this.#maxCount = (rule.count ?? Number.POSITIVE_INFINITY) - (isExrule ? 0 : 1);
    this.#countCheckpoint = { wallTime: this.#countFrom, instanceCount: 0 };
  }

  /** Returns the wall times in [`from`, `to`), in order. Includes DTSTART only for an EXRULE. */
  getTimesBetween(from: number, to: number): Iterable<number> {
    const start = Math.max(Math.ceil(from), this.#countFrom);
    const end = Math.min(Math.ceil(to), MAX_TIME + 1);
    const pattern = this.#pattern;
    if (start >= end) return [];
    if ('getTimeAt' in pattern) return this.#generateIndexedTimes(pattern, start, end);
    const canReachCount = this.#maxCount < getMaxInstanceCount(this.rule, end - this.#start);
    return canReachCount
      ? this.#generateCountedTimes(pattern, start, end)
      : pattern.getTimesBetween(start, end);
  }

  /**
   * Returns the last wall time that COUNT allows, or undefined without COUNT or if it is expensive to
   * compute.
   */
  getLastTime(): number | undefined {
    const pattern = this.#pattern;
    if (!this.rule.count) return undefined;
    if (this.#maxCount === 0) return this.#start;
    if ('getTimeAt' in pattern)
      return pattern.getTimeAt(pattern.getFirstIndexFrom(this.#countFrom) + this.#maxCount - 1);
    if (this.#maxCount > 1000) return undefined;
    const { freq, interval } = this.rule;
    const searchEnd =
      this.#start + PERIOD_MS[freq] * interval * (this.#maxCount + 2) * (PERIOD_MS[freq] > WEEK_MS ? 2 : 8);
    const times = [...this.getTimesBetween(this.#start, searchEnd)];
    return times.length === this.#maxCount ? times.at(-1) : undefined;
  }

  *#generateIndexedTimes(pattern: IndexedRule, from: number, to: number): Generator<number, void> {
    const endIndex = pattern.getFirstIndexFrom(this.#countFrom) + this.#maxCount;
    for (let index = pattern.getFirstIndexFrom(from); index < endIndex; index++) {
      const time = pattern.getTimeAt(index);
      if (time >= to) return;
      yield time;
    }
  }

  *#generateCountedTimes(
    pattern: LibraryRule | CalendarSystemRule,
    from: number,
    to: number,
  ): Generator<number, void> {
    let { wallTime, instanceCount } =
      this.#countCheckpoint.wallTime <= from
        ? this.#countCheckpoint
        : { wallTime: this.#countFrom, instanceCount: 0 };
    const periodMs = PERIOD_MS[this.rule.freq];
    const exceedsLibrarySpan =
      from - wallTime > MAX_LIBRARY_COUNT_SPAN_MS && periodMs >= DAY_MS && periodMs <= WEEK_MS;
    const countingPattern = exceedsLibrarySpan
      ? new CalendarSystemRule(this.rule, this.#start, this.#uid)
      : pattern;
    if (instanceCount < this.#maxCount)
      for (const time of countingPattern.getTimesBetween(wallTime, from)) {
        if (++instanceCount === this.#maxCount) break;
        if (instanceCount > MAX_OCCURRENCES) throw createTooManyOccurrencesError(this.#uid);
        if (time - this.#start > MAX_LIBRARY_COUNT_SPAN_MS && periodMs < DAY_MS)
          throw createRuleTooComplexError(this.#uid);
      }
    this.#countCheckpoint = { wallTime: from, instanceCount };
    if (instanceCount === this.#maxCount) return;
    for (const time of pattern.getTimesBetween(from, to)) {
      yield time;
      if (++instanceCount === this.#maxCount) return;
    }
  }
}

/**
 * Where RFC 5545 forbids BYWEEKNO or BYYEARDAY, rrule-temporal drops other rule parts. They must act as
 * filters instead.
 */
function isSupportedByLibrary({ freq, rscale, byWeekNo, byYearDay }: Rule): boolean {
  if (rscale) return false;
  return freq === 'YEARLY' || !(byWeekNo || (byYearDay && PERIOD_MS[freq] >= WEEK_MS));
}

/** Returns an upper bound on the number of instances within `spanMs` of DTSTART. */
function getMaxInstanceCount({ freq, interval, byHour, byMinute, bySecond }: Rule, spanMs: number): number {
  const stepMs = PERIOD_MS[freq] < DAY_MS ? PERIOD_MS[freq] * interval : DAY_MS;
  return (spanMs / stepMs + 2) * (byHour?.length ?? 1) * (byMinute?.length ?? 1) * (bySecond?.length ?? 1);
}

/** Returns the rule without the parts that RFC 5545 leaves undefined in their context. */
function getEffectiveRule(parsedRule: Rule, isAllDay = false): Rule {
  // A larger interval would pass year 9999 and could overflow the range of Date.
  const rule = {
    ...parsedRule,
    interval: Math.min(parsedRule.interval, Math.ceil((10_000 * YEAR_MS) / PERIOD_MS[parsedRule.freq])),
  };
  if (isAllDay) {
    if (rule.byHour || rule.byMinute || rule.bySecond) {
      delete rule.byHour;
      delete rule.byMinute;
      delete rule.bySecond;
    }
    if (PERIOD_MS[rule.freq] < DAY_MS) {
      rule.interval = Math.ceil((PERIOD_MS[rule.freq] * rule.interval) / DAY_MS);
      rule.freq = 'DAILY';
    }
  }
  // Days and weeks are the same in every calendar.
  const dateFilter = rule.byMonth ?? rule.byMonthDay ?? rule.byYearDay ?? rule.byWeekNo;
  const hasSkip = rule.skip && rule.skip !== 'OMIT' && PERIOD_MS[rule.freq] > WEEK_MS;
  if (rule.rscale && ((isGregorian(rule) && !hasSkip) || (PERIOD_MS[rule.freq] <= WEEK_MS && !dateFilter))) {
    delete rule.rscale;
    delete rule.skip;
  }
  if (rule.byDay && (PERIOD_MS[rule.freq] <= WEEK_MS || rule.byWeekNo))
    rule.byDay = [...new Set(rule.byDay.map((day) => day.slice(-2)))];
  return rule;
}
