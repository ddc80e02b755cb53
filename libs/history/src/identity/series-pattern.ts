import {
  type CalendarEvent,
  DAY_MS,
  expandSeries,
  getEventSpan,
  getStartOfDay,
  isRecurring,
  mergeSorted,
  type OccurrenceResolver,
  parseRule,
  type Series,
  type Zone,
  type ZoneResolver,
} from '@calbus/ical';
import { type InstanceRange, toPointRange } from '../archive/instance-ranges.ts';
import { UNBOUNDED_WINDOW } from '../resolve-period.ts';
import { findLastItem, takeItems } from '../sequence-search.ts';
import { getPrimaryMaster, hasSeveralDailyInstances, InstanceTimeReader } from './instance-times.ts';

/** The instance times of a series, regardless of its EXDATEs, overrides and status. Holds no event text. */
export class SeriesPattern {
  /** `irregular`: several masters, or only overrides. */
  readonly kind: 'single' | 'recurring' | 'irregular';
  readonly zone: Zone;
  readonly firstTime: number;
  /** The rules without COUNT and UNTIL, which change when a series is trimmed or split. */
  readonly ruleKey: string;
  readonly ruleCount: number | undefined;
  readonly hasSeveralDailyInstances: boolean;
  readonly #zones: ZoneResolver;
  readonly #recurringMasters: CalendarEvent[];
  /** The sorted instance times that no recurring master generates. */
  readonly #explicitTimes: number[];
  readonly #overrideTimes: number[];
  #lastTime: number | undefined;

  constructor(series: Series, resolver: OccurrenceResolver) {
    const { masters, overrides } = series;
    const primaryEvent = getPrimaryMaster(series) ?? (overrides[0] as CalendarEvent);
    const timeReader = new InstanceTimeReader(series, resolver);
    const rules = (primaryEvent.rules ?? []).map((text) => parseRule(text));
    this.kind = masters.length !== 1 ? 'irregular' : isRecurring(primaryEvent) ? 'recurring' : 'single';
    this.zone = resolver.getZone(primaryEvent.start);
    this.ruleKey = rules.map(({ count, until, ...rule }) => JSON.stringify(rule)).join();
    this.ruleCount = rules[0]?.count;
    this.#zones = resolver.zones;
    this.hasSeveralDailyInstances = hasSeveralDailyInstances(series);
    this.#recurringMasters = masters.filter(isRecurring).map(({ start, rules, rdates }) => ({
      uid: null,
      start,
      ...(rules && { rules }),
      ...(rdates && { rdates: rdates.map(({ start }) => ({ start })) }),
    }));
    this.#overrideTimes = overrides.map((event) =>
      timeReader.toInstanceTime(event.recurrenceId ?? event.start, event),
    );
    this.#explicitTimes = (
      masters.length
        ? masters.filter((master) => !isRecurring(master)).map(({ start }) => start.wall)
        : this.#overrideTimes
    ).toSorted((a, b) => a - b);
    this.firstTime = this.listTimes(Number.NEGATIVE_INFINITY, 1)[0] ?? primaryEvent.start.wall;
  }

  /** Infinity if the series has no end. */
  get lastTime(): number {
    this.#lastTime ??= this.#findLastTime();
    return this.#lastTime;
  }

  /** Returns the first `limit` instance times at or after `from`. */
  listTimes(from: number, limit: number): number[] {
    return takeItems(this.#iterateTimes(from), limit);
  }

  hasInstanceAt(time: number): boolean {
    return this.listTimes(time, 1)[0] === time;
  }

  /** Returns the last instance time before `to`. */
  findTimeBefore(to: number): number | undefined {
    const iterateFrom = (from: number) => this.#iterateTimes(from, to);
    return findLastItem(iterateFrom, (time) => time, [this.firstTime, to]);
  }

  /** Returns the instance times that the series accounts for: whole dates, if it has one instance a day. */
  getCoveredRanges(): InstanceRange[] {
    if (this.#recurringMasters.length === 0)
      return [...this.#explicitTimes, ...this.#overrideTimes].map(toPointRange);
    const toRange = (first: number, last = first): InstanceRange =>
      this.hasSeveralDailyInstances
        ? [first, last + 1]
        : [getStartOfDay(first), getStartOfDay(last) + DAY_MS];
    return [toRange(this.firstTime, this.lastTime), ...this.#overrideTimes.map((time) => toRange(time))];
  }

  #findLastTime(): number {
    const spanEnd = this.#recurringMasters.reduce(
      (max, master) => Math.max(max, getEventSpan(master).end ?? Number.POSITIVE_INFINITY),
      this.#explicitTimes.at(-1) ?? this.firstTime,
    );
    if (this.#recurringMasters.length === 0 || spanEnd === Number.POSITIVE_INFINITY) return spanEnd;
    return this.findTimeBefore(spanEnd + DAY_MS) ?? this.firstTime;
  }

  *#iterateTimes(from: number, to = Number.POSITIVE_INFINITY): Generator<number, void> {
    const explicitTimes = this.#explicitTimes.values().filter((time) => time >= from);
    const ruleTimes = this.#recurringMasters.map((master) => this.#iterateMasterTimes(master, from));
    for (const time of ruleTimes.length
      ? mergeSorted([explicitTimes, ...ruleTimes], (time) => time)
      : explicitTimes) {
      if (time >= to) return;
      yield time;
    }
  }

  #iterateMasterTimes(master: CalendarEvent, from: number): Iterable<number> {
    // Several masters can have different zones.
    const marginMs = this.kind === 'irregular' ? 2 * DAY_MS : 0;
    const fromInstant = Number.isFinite(from) ? this.zone.toInstant(from) - marginMs : from;
    const series = { uid: null, masters: [master], overrides: [] };
    return expandSeries(series, this.#zones, { ...UNBOUNDED_WINDOW, from: fromInstant })
      .map(({ zone, start }) => zone.toWallTime(start))
      .filter((time) => time >= from);
  }
}
