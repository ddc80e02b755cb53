import { DAY_MS, floorMod, getWeekday, WEEK_MS } from '../time/wall-time.ts';
import { PERIOD_MS, type Rule, WEEKDAYS } from './rule.ts';

/** A rule with the same offsets in every fixed-length cycle, so that its nth instance has a closed form. */
export class FixedCycleRule {
  readonly #start: number;
  readonly #cycleMs: number;
  readonly #offsetsMs: number[];

  private constructor(start: number, cycleMs: number, offsetsMs: number[]) {
    this.#start = start;
    this.#cycleMs = cycleMs;
    this.#offsetsMs = offsetsMs;
  }

  /** Returns undefined unless `rule` has a fixed cycle, as most real rules do. */
  static tryCreate(rule: Rule, start: number): FixedCycleRule | undefined {
    const { freq, interval, byDay } = rule;
    const filter = rule.bySecond ?? rule.byMinute ?? rule.byHour ?? rule.byMonthDay ?? rule.byYearDay;
    if (filter || rule.byWeekNo || rule.byMonth || rule.bySetPos || PERIOD_MS[freq] > WEEK_MS)
      return undefined;
    const stepMs = PERIOD_MS[freq] * interval;
    if (!byDay) return new FixedCycleRule(start, stepMs, [0]);
    if (stepMs < DAY_MS || PERIOD_MS[freq] < DAY_MS) return undefined;

    const weekdays = byDay.map((day) => WEEKDAYS.indexOf(day));
    if (freq === 'DAILY') {
      const offsetsMs = [0, 1, 2, 3, 4, 5, 6].map((stepCount) => stepCount * stepMs);
      return new FixedCycleRule(
        start,
        7 * stepMs,
        offsetsMs.filter((offsetMs) => weekdays.includes(getWeekday(start + offsetMs))),
      );
    }
    const getOffsetInWeekMs = (weekday: number) =>
      floorMod(weekday - WEEKDAYS.indexOf(rule.wkst ?? 'MO'), 7) * DAY_MS;
    const offsetsMs = weekdays.map((weekday) =>
      floorMod(getOffsetInWeekMs(weekday) - getOffsetInWeekMs(getWeekday(start)), stepMs),
    );
    return new FixedCycleRule(
      start,
      stepMs,
      offsetsMs.sort((a, b) => a - b),
    );
  }

  /** Returns the wall time of the instance at the 0-based `index`, or Infinity if the rule has no instances. */
  getTimeAt(index: number): number {
    const { length } = this.#offsetsMs;
    if (!length) return Number.POSITIVE_INFINITY;
    return (
      this.#start + Math.floor(index / length) * this.#cycleMs + (this.#offsetsMs[index % length] as number)
    );
  }

  /** Returns the index of the first instance at or after `wallTime`. */
  getFirstIndexFrom(wallTime: number): number {
    let index = Math.max(0, Math.floor((wallTime - this.#start) / this.#cycleMs)) * this.#offsetsMs.length;
    while (this.getTimeAt(index) < wallTime) index++;
    return index;
  }
}
