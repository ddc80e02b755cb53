import type { CalendarEvent, Duration, EventTime } from '../event.ts';
import { createTooManyOccurrencesError, MAX_OCCURRENCES } from '../feed-error.ts';
import { mergeSorted } from '../merge-sorted.ts';
import type { OccurrenceResolver } from '../occurrence-resolver.ts';
import { DAY_MS, getStartOfDay, HOUR_MS, isMidnight, SECOND_MS, YEAR_MS } from '../time/wall-time.ts';
import type { Zone } from '../time/zone.ts';
import { Recurrence } from './recurrence.ts';
import { parseRule } from './rule.ts';

/** DTSTART or an RDATE. */
export interface ExplicitInstance {
  id: number;
  wallTime: number;
  /** Set only for an RDATE of type PERIOD. */
  duration: Duration | undefined;
}

/** Selects instances by id or, in a timed series, by local date. */
export interface InstanceSelector {
  ids: Set<number>;
  days: Set<number>;
}

/**
 * The recurrence set of a master. EXDATE and RECURRENCE-ID reference an instance by its id: its instant or,
 * in an all-day series, the wall time of its date.
 */
export class RecurrenceSet {
  readonly zone: Zone;
  readonly isAllDay: boolean;
  readonly #master: CalendarEvent;
  readonly #resolver: OccurrenceResolver;
  readonly #rules: Recurrence[];
  readonly #exrules: ((wallTime: number, id: number) => boolean)[];
  readonly #exclusions: InstanceSelector[] = [];
  readonly #explicitInstances = new Map<number, ExplicitInstance>();
  /** Saves most rule instances a lookup in `#explicitInstances`. */
  readonly #maxExplicitId: number;
  #explicitInstancesByDay: Map<number, ExplicitInstance[]> | undefined;
  #idsByMidnight: Map<number, number> | undefined;

  constructor(master: CalendarEvent, resolver: OccurrenceResolver) {
    const { start, uid } = master;
    this.#master = master;
    this.#resolver = resolver;
    this.zone = resolver.getZone(start);
    const isAllDay = !!start.date;
    this.isAllDay = isAllDay;
    this.#rules = (master.rules ?? []).map(
      (text) => new Recurrence(parseRule(text), start.wall, uid, { isAllDay }),
    );
    this.#exrules = (master.exrules ?? []).map((text) =>
      this.#createExruleMatcher(
        new Recurrence(parseRule(text), start.wall, uid, { isAllDay, isExrule: true }),
      ),
    );

    const startId = this.toInstanceId(start.wall);
    const endsBeforeStart =
      this.#rules.length > 0 &&
      this.#rules.every((rule) =>
        this.#isAfterUntil(this.#getUntil(rule), start.wall - DAY_MS, startId - DAY_MS),
      );
    if (!endsBeforeStart)
      this.#explicitInstances.set(startId, { id: startId, wallTime: start.wall, duration: undefined });
    for (const period of master.rdates ?? []) {
      const id = this.#resolveTime(period.start);
      const zone = resolver.getZone(period.start, this.zone);
      const hasPeriodDuration = (period.end ?? period.duration) && !!period.start.date === isAllDay;
      const duration = hasPeriodDuration
        ? resolver.getDuration(period, zone)
        : this.#explicitInstances.get(id)?.duration;
      this.#explicitInstances.set(id, { id, wallTime: this.toInstanceWallTime(id), duration });
    }
    this.#maxExplicitId = this.#explicitInstances.keys().reduce((max, id) => Math.max(max, id), startId);
    if (master.exdates) this.excludeInstances(this.createSelector(master.exdates));
  }

  toInstanceId(wallTime: number): number {
    return this.isAllDay ? wallTime : this.zone.toInstant(wallTime);
  }

  toInstanceWallTime(id: number): number {
    return this.isAllDay ? id : this.zone.toWallTime(id);
  }

  /**
   * Returns the id of the instance that `time` references, even if its value type differs from that of
   * DTSTART. Outlook can reference an instance of a timed series by the local midnight of its day.
   */
  getInstanceId(time: EventTime): number {
    const id = this.#resolveTime(time);
    if (this.isAllDay || time.date || isMidnight(this.#master.start.wall)) return id;
    const isLocalMidnight =
      (time.zone !== 'UTC' && isMidnight(time.wall)) || isMidnight(this.zone.toWallTime(id));
    if (!isLocalMidnight) return id;
    this.#idsByMidnight ??= new Map();
    return this.#idsByMidnight.getOrInsertComputed(id, () => this.#findOnlyInstanceOfDay(id) ?? id);
  }

  /** Returns the id of the instance in the day that starts at the instant `midnight`, unless it has none or several. */
  #findOnlyInstanceOfDay(midnight: number): number | undefined {
    const from = this.zone.toWallTime(midnight);
    const to = from + DAY_MS;
    this.#explicitInstancesByDay ??= Map.groupBy(this.#explicitInstances.values(), ({ wallTime }) =>
      getStartOfDay(wallTime),
    );
    const wallTimes = new Set([
      ...[from, to]
        .flatMap((time) => this.#explicitInstancesByDay?.get(getStartOfDay(time)) ?? [])
        .map(({ wallTime }) => wallTime)
        .filter((wallTime) => wallTime >= from && wallTime < to),
      ...this.#rules.flatMap((rule) =>
        Iterator.from(this.#getRuleTimes(rule, from, to))
          .take(2)
          .toArray(),
      ),
    ]);
    const [wallTime] = wallTimes;
    return wallTime !== undefined && wallTimes.size === 1 ? this.toInstanceId(wallTime) : undefined;
  }

  #resolveTime(time: EventTime): number {
    if (!this.isAllDay) {
      const { wall } = this.#master.start;
      return time.date
        ? this.toInstanceId(time.wall + wall - getStartOfDay(wall))
        : this.#resolver.getInstant(time, this.zone);
    }
    return this.#inferLocalMidnight(time) ?? getStartOfDay(time.wall);
  }

  /**
   * If the time is a local midnight expressed in UTC, returns that local date. With a positive offset, the
   * UTC date is one day earlier.
   */
  #inferLocalMidnight({ wall, zone }: EventTime): number | undefined {
    if (zone !== 'UTC') return undefined;
    const localWallTime = this.#resolver.zones.floatingZone?.toWallTime(wall);
    if (localWallTime !== undefined) return isMidnight(localWallTime) ? localWallTime : undefined;
    // Exchange omits X-WR-TIMEZONE, so the offset is inferred. 12:00 is excluded: other producers use it for
    // a date in any zone.
    const offsetMs = getStartOfDay(wall) + DAY_MS - wall;
    return offsetMs <= 13 * HOUR_MS && offsetMs !== 12 * HOUR_MS && offsetMs % (HOUR_MS / 2) === 0
      ? wall + offsetMs
      : undefined;
  }

  #getUntil({ rule: { until } }: Recurrence): EventTime | undefined {
    const midnight = until && this.isAllDay ? this.#inferLocalMidnight(until) : undefined;
    return midnight === undefined ? until : { wall: midnight, date: true };
  }

  createSelector(times: EventTime[]): InstanceSelector {
    const selector: InstanceSelector = { ids: new Set(), days: new Set() };
    for (const time of times) {
      if (time.date && !this.isAllDay) selector.days.add(time.wall);
      else selector.ids.add(this.getInstanceId(time));
    }
    return selector;
  }

  excludeInstances(selector: InstanceSelector): void {
    this.#exclusions.push(selector);
  }

  /** Returns the DTSTART and RDATE instances that are not excluded, in order. */
  getExplicitInstances(): ExplicitInstance[] {
    return [...this.#explicitInstances.values()]
      .sort((a, b) => a.id - b.id)
      .filter(({ wallTime, id }) => !this.#isExcluded(wallTime, id));
  }

  /** Yields the rules' wall times in [`from`, `to`) in order, except explicit and excluded instances. */
  *generateRuleTimes(from: number, to: number): Generator<number, void> {
    const streams = this.#rules.map((recurrence) => this.#getRuleTimes(recurrence, from, to));
    let previous: number | undefined;
    let skippedCount = 0;
    for (const wallTime of streams.length === 1
      ? (streams[0] as Iterable<number>)
      : mergeSorted(streams, (time) => time)) {
      if (wallTime === previous) continue;
      previous = wallTime;
      const id = this.toInstanceId(wallTime);
      const isExplicit = id <= this.#maxExplicitId && this.#explicitInstances.has(id);
      if (!isExplicit && !this.#isExcluded(wallTime, id)) yield wallTime;
      else if (++skippedCount > MAX_OCCURRENCES) throw createTooManyOccurrencesError(this.#master.uid);
    }
  }

  #getRuleTimes(recurrence: Recurrence, from: number, to: number): Iterable<number> {
    const until = this.#getUntil(recurrence);
    if (!until) return recurrence.getTimesBetween(from, to);
    if (until.date) return recurrence.getTimesBetween(from, Math.min(to, until.wall + DAY_MS));
    if (!until.zone || this.isAllDay) return recurrence.getTimesBetween(from, Math.min(to, until.wall + 1));
    if (until.wall + DAY_MS < from) return [];
    const latestWallTime = this.zone.getLatestWallTime(until.wall);
    const times = recurrence.getTimesBetween(from, Math.min(to, latestWallTime + 1));
    return latestWallTime === this.zone.getEarliestWallTime(until.wall)
      ? times
      : this.#filterByUntil(until, times);
  }

  /** Near an offset transition, wall times must be converted to instants for comparison with UNTIL. */
  *#filterByUntil(until: EventTime, times: Iterable<number>): Generator<number, void> {
    for (const wallTime of times)
      if (!this.#isAfterUntil(until, wallTime, this.toInstanceId(wallTime))) yield wallTime;
  }

  #isAfterUntil(until: EventTime | undefined, wallTime: number, id: number): boolean {
    if (!until) return false;
    return (until.date ? getStartOfDay(wallTime) : until.zone ? id : wallTime) > until.wall;
  }

  #isExcluded(wallTime: number, id: number): boolean {
    for (const { ids, days } of this.#exclusions)
      if ((ids.size && ids.has(id)) || (days.size && days.has(getStartOfDay(wallTime)))) return true;
    return this.#exrules.length > 0 && this.#exrules.some((isMatch) => isMatch(wallTime, id));
  }

  /**
   * Returns a predicate that tests a time against an EXRULE. Its lookahead adapts to the ratio of lookups to
   * prefetched times.
   */
  #createExruleMatcher(recurrence: Recurrence): (wallTime: number, id: number) => boolean {
    let times = new Set<number>();
    let from = 0;
    let to = 0;
    let lookaheadMs = SECOND_MS;
    let lookupCount = 0;
    const until = this.#getUntil(recurrence);
    return (wallTime, id) => {
      if (this.#isAfterUntil(until, wallTime, id)) return false;
      if (wallTime < from || wallTime >= to) {
        lookaheadMs =
          times.size > Math.min(4 * lookupCount, 1000)
            ? Math.max(SECOND_MS, lookaheadMs / 8)
            : Math.min(YEAR_MS, lookaheadMs * 2);
        from = wallTime;
        to = wallTime + lookaheadMs;
        lookupCount = 0;
        times = new Set();
        for (const time of recurrence.getTimesBetween(from, to))
          if (times.add(time).size > 2000) {
            to = time + 1;
            break;
          }
      }
      lookupCount++;
      return times.has(wallTime);
    };
  }
}
