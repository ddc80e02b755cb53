import { createRequire } from 'node:module';
import { LRUCache } from 'lru-cache';
import type { RRuleTemporal } from 'rrule-temporal';
import { createRuleTooComplexError } from '../feed-error.ts';
import { DAY_MS, formatInstant, getStartOfDay, MINUTE_MS, SECOND_MS, YEAR_MS } from '../time/wall-time.ts';
import { PERIOD_MS, type Rule } from './rule.ts';
import { isRuleSatisfiable } from './rule-satisfiability.ts';

let RRuleConstructor: typeof RRuleTemporal | undefined;

/** The target number of instances per rrule-temporal call. */
const TARGET_SLICE_SIZE = 500;
/**
 * The cost limit of the search for the next instance. An empty slice costs 1, and one that exceeds the
 * library's iteration limit FAILED_SLICE_COST.
 */
const MAX_SEARCH_COST = 60;
const FAILED_SLICE_COST = 10;

function createRRule({ count: _count, until: _until, ...pattern }: Rule, start: number): RRuleTemporal {
  // Loaded on first use: many feeds, and many processes, never need it.
  RRuleConstructor ??= (createRequire(import.meta.url)('rrule-temporal') as typeof import('rrule-temporal'))
    .RRuleTemporal;
  const dtstart = { timeZoneId: 'UTC', toString: () => `${formatInstant(start)}[UTC]` };
  return new RRuleConstructor({ ...pattern, dtstart, tzid: 'UTC', cache: false });
}

const rruleCache = new LRUCache<string, RRuleTemporal>({ max: 2000 });

/**
 * Cached, because construction costs more than expanding a month, and every query of a calendar uses the same
 * rules.
 */
function getCachedRRule(rule: Rule, start: number): RRuleTemporal {
  const key = `${start} ${JSON.stringify(rule)}`;
  const rrule = rruleCache.get(key) ?? createRRule(rule, start);
  rruleCache.set(key, rrule);
  return rrule;
}

/** A Gregorian rule, without COUNT and UNTIL, that rrule-temporal expands in slices of wall time. */
export class LibraryRule {
  readonly #rule: Rule;
  readonly #start: number;
  readonly #uid: string | null;
  #rrule: RRuleTemporal | undefined;
  #dayRule: LibraryRule | undefined;
  #isSatisfiable: boolean | undefined;

  constructor(rule: Rule, start: number, uid: string | null) {
    this.#rule = rule;
    this.#start = start;
    this.#uid = uid;
  }

  /** Yields the wall times in [`from`, `to`), in order. */
  *getTimesBetween(from: number, to: number): Generator<number, void> {
    const { freq, interval, byHour, byMinute, bySecond } = this.#rule;
    const periodMs = PERIOD_MS[freq] * interval;
    const timesPerDay = (byHour?.length ?? 1) * (byMinute?.length ?? 1) * (bySecond?.length ?? 1);
    let sliceMs = Math.max(SECOND_MS, (Math.min(periodMs, 8 * DAY_MS) * TARGET_SLICE_SIZE) / timesPerDay);
    let searchCost = 0;
    let emptySince = Math.max(from, this.#start);
    for (let sliceStart = emptySince; sliceStart < to && this.#isSatisfiable !== false;) {
      const end = Math.min(to, sliceStart + Math.ceil(sliceMs));
      const times = this.#expandSlice(sliceStart, end);
      if (!times) {
        searchCost += FAILED_SLICE_COST;
        if (searchCost > MAX_SEARCH_COST) throw createRuleTooComplexError(this.#uid);
        sliceMs = (end - sliceStart) / 16;
        continue;
      }
      yield* times;
      sliceStart = end;
      if (times.length) {
        searchCost = 0;
        emptySince = end;
      } else if (sliceStart < to) {
        this.#isSatisfiable ??= isRuleSatisfiable(
          this.#rule,
          this.#start,
          (rule, start, end) =>
            createRRule(rule, start).between(new Date(start), new Date(end), true).length > 0,
        );
        if (this.#isSatisfiable) sliceStart = this.#skipExcludedDays(sliceStart, to);
        // The Gregorian calendar repeats every 400 years.
        if (sliceStart - emptySince > 400 * YEAR_MS * interval) return;
        if (++searchCost > MAX_SEARCH_COST) throw createRuleTooComplexError(this.#uid);
      }
      if (times.length < TARGET_SLICE_SIZE / 2) sliceMs *= 2;
    }
  }

  /**
   * Skips the days that a MINUTELY or SECONDLY rule excludes. A slice that grew across them would exceed the
   * library's iteration limit.
   */
  #skipExcludedDays(from: number, to: number): number {
    const { freq, byHour, byMinute, bySecond, bySetPos, ...dayParts } = this.#rule;
    const dayFilter =
      dayParts.byDay ?? dayParts.byMonth ?? dayParts.byMonthDay ?? dayParts.byYearDay ?? dayParts.byWeekNo;
    if (PERIOD_MS[freq] > MINUTE_MS || !dayFilter) return from;
    this.#dayRule ??= new LibraryRule(
      { ...dayParts, freq: 'DAILY', interval: 1 },
      getStartOfDay(this.#start),
      this.#uid,
    );
    const [day = to] = this.#dayRule.getTimesBetween(getStartOfDay(from), to);
    return Math.max(from, day);
  }

  /** Returns undefined if the slice exceeds the library's iteration limit. */
  #expandSlice(from: number, to: number): number[] | undefined {
    this.#rrule ??= getCachedRRule(this.#rule, this.#start);
    try {
      return this.#rrule
        .between(new Date(from), new Date(to - 1), true)
        .map((time) => time.epochMilliseconds);
    } catch (error) {
      if (error instanceof Error && error.message.startsWith('Maximum')) return undefined;
      throw error;
    }
  }
}
