import { type CalendarEvent, type Duration, type EventTime, isRecurring } from './event.ts';
import { mergeSorted } from './merge-sorted.ts';
import { compareOccurrences, type Occurrence } from './occurrence.ts';
import { OccurrenceResolver } from './occurrence-resolver.ts';
import { type InstanceSelector, RecurrenceSet } from './recurrence/recurrence-set.ts';
import { type Series, selectLatestRevisions } from './series.ts';
import { DAY_MS, getStartOfDay } from './time/wall-time.ts';
import type { TimeWindow } from './time/window.ts';
import type { Zone } from './time/zone.ts';
import type { ZoneResolver } from './time/zone-resolver.ts';

/** The instances with `fromId <= id < toId`, and the master or THISANDFUTURE override that applies to them. */
interface InstanceRange {
  event: CalendarEvent;
  fromId: number;
  toId: number;
  zone: Zone;
  duration: Duration;
  /** The offset added to each instance's wall time. */
  shiftMs: number;
}

/** Collects series and yields their occurrences in order. Rules are expanded lazily. */
export class SeriesExpander {
  readonly #resolvedOccurrences: Occurrence[] = [];
  readonly #ruleStreams: Iterable<Occurrence>[] = [];

  addSeries({ masters, overrides }: Series, resolver: OccurrenceResolver): void {
    if (!overrides.length) {
      for (const master of masters) {
        if (isRecurring(master) || master.exdates)
          this.#addMaster(master, new RecurrenceSet(master, resolver), overrides, resolver);
        else this.#addOccurrence(resolver.resolveEvent(master));
      }
      return;
    }
    const recurrenceSets = masters.map((master) => new RecurrenceSet(master, resolver));
    const primarySet = recurrenceSets[Math.max(0, masters.findIndex(isRecurring))];
    const getInstanceId = ({ recurrenceId, start }: CalendarEvent) => {
      const time = recurrenceId as EventTime;
      if (primarySet) return primarySet.getInstanceId(time);
      return time.date
        ? time.wall
        : resolver.getInstant(time, start.date ? undefined : resolver.getZone(start));
    };
    // Overrides can reference one instance in different zones, which `groupSeries` cannot detect.
    const selectedOverrides = selectLatestRevisions(overrides, getInstanceId);
    for (const override of selectedOverrides) {
      const isDate = primarySet ? primarySet.isAllDay : !!override.recurrenceId?.date;
      this.#addOccurrence(setRecurrenceId(resolver.resolveEvent(override), getInstanceId(override), isDate));
    }
    const rangeOverrides = selectedOverrides.filter(({ thisAndFuture }) => thisAndFuture);
    const recurrenceIds = overrides.map(({ recurrenceId }) => recurrenceId as EventTime);
    // Computed at most twice, for timed and for all-day masters, regardless of the number of masters.
    const overriddenByAllDay = new Map<boolean, InstanceSelector>();
    if (primarySet) overriddenByAllDay.set(primarySet.isAllDay, primarySet.createSelector(recurrenceIds));
    masters.forEach((master, index) => {
      const recurrenceSet = recurrenceSets[index] as RecurrenceSet;
      const overriddenInstances =
        overriddenByAllDay.get(recurrenceSet.isAllDay) ?? recurrenceSet.createSelector(recurrenceIds);
      overriddenByAllDay.set(recurrenceSet.isAllDay, overriddenInstances);
      recurrenceSet.excludeInstances(overriddenInstances);
      this.#addMaster(master, recurrenceSet, recurrenceSet === primarySet ? rangeOverrides : [], resolver);
    });
  }

  /** `occurrences` must be in order. */
  addStream(occurrences: Iterable<Occurrence>): void {
    this.#ruleStreams.push(occurrences);
  }

  getOccurrences(): Generator<Occurrence, void> {
    return mergeSorted(
      [this.#resolvedOccurrences.sort(compareOccurrences), ...this.#ruleStreams],
      ({ start }) => start,
      compareOccurrences,
    );
  }

  #addOccurrence(occurrence: Occurrence | undefined): void {
    if (occurrence) this.#resolvedOccurrences.push(occurrence);
  }

  #addMaster(
    master: CalendarEvent,
    recurrenceSet: RecurrenceSet,
    rangeOverrides: CalendarEvent[],
    resolver: OccurrenceResolver,
  ): void {
    const explicitInstances = recurrenceSet.getExplicitInstances();
    let instanceIndex = 0;
    for (const range of getInstanceRanges(master, recurrenceSet, rangeOverrides, resolver)) {
      const { event, zone, shiftMs } = range;
      const isCancelled = event.status === 'CANCELLED';
      for (
        let instance = explicitInstances[instanceIndex];
        instance && instance.id < range.toId;
        instance = explicitInstances[++instanceIndex]
      ) {
        if (isCancelled) continue;
        const isAllDay = !!event.start.date;
        const wallTime = isAllDay ? getStartOfDay(instance.wallTime + shiftMs) : instance.wallTime + shiftMs;
        const start = event === master && !isAllDay ? instance.id : zone.toInstant(wallTime);
        const duration = (event === master && instance.duration) || range.duration;
        const occurrence = resolver.resolveOccurrence(event, zone, wallTime, start, duration, isAllDay);
        this.#addOccurrence(
          isRecurring(master) ? setRecurrenceId(occurrence, instance.id, recurrenceSet.isAllDay) : occurrence,
        );
      }
      if (master.rules && !isCancelled)
        this.#ruleStreams.push(generateRuleOccurrences(recurrenceSet, range, resolver));
    }
  }
}

/**
 * Lazily yields the occurrences of `series` in `window`, in order. Iteration can throw
 * `too_many_occurrences`.
 */
export function expandSeries(
  series: Series,
  zones: ZoneResolver,
  window: TimeWindow,
): Generator<Occurrence, void> {
  const expander = new SeriesExpander();
  expander.addSeries(series, new OccurrenceResolver(zones, window));
  return expander.getOccurrences();
}

function setRecurrenceId(
  occurrence: Occurrence | undefined,
  id: number,
  isDate: boolean,
): Occurrence | undefined {
  if (occurrence) {
    occurrence.recurrenceId = id;
    occurrence.recurrenceIdIsDate = isDate;
  }
  return occurrence;
}

function getInstanceRanges(
  master: CalendarEvent,
  recurrenceSet: RecurrenceSet,
  rangeOverrides: CalendarEvent[],
  resolver: OccurrenceResolver,
): InstanceRange[] {
  const toId = Number.POSITIVE_INFINITY;
  const duration = resolver.getDuration(master, recurrenceSet.zone);
  const ranges: InstanceRange[] = [
    { event: master, fromId: Number.NEGATIVE_INFINITY, toId, zone: recurrenceSet.zone, duration, shiftMs: 0 },
  ];
  for (const event of rangeOverrides) {
    const fromId = recurrenceSet.getInstanceId(event.recurrenceId as EventTime);
    const overrideZone = resolver.getZone(event.start);
    // An override in UTC still uses the wall clock of its series.
    const zone = event.start.zone === 'UTC' && !recurrenceSet.isAllDay ? recurrenceSet.zone : overrideZone;
    const wallTime = zone === overrideZone ? event.start.wall : zone.toWallTime(event.start.wall);
    const originalWallTime = recurrenceSet.toInstanceWallTime(fromId);
    const shiftMs = wallTime - (event.start.date ? getStartOfDay(originalWallTime) : originalWallTime);
    ranges.push({ event, fromId, toId, zone, duration: resolver.getDuration(event, overrideZone), shiftMs });
  }
  ranges.sort((a, b) => a.fromId - b.fromId);
  for (let index = 1; index < ranges.length; index++)
    (ranges[index - 1] as InstanceRange).toId = (ranges[index] as InstanceRange).fromId;
  return ranges;
}

function* generateRuleOccurrences(
  recurrenceSet: RecurrenceSet,
  range: InstanceRange,
  resolver: OccurrenceResolver,
): Generator<Occurrence, void> {
  const { event, zone, duration, shiftMs, fromId, toId } = range;
  const isAllDay = !!event.start.date;
  const earliestOverlappingStart =
    zone.getEarliestWallTime(resolver.from - duration.ms) - duration.days * DAY_MS;
  const minWallTime =
    resolver.earliestStart > earliestOverlappingStart - DAY_MS
      ? Math.max(earliestOverlappingStart, zone.getEarliestWallTime(resolver.earliestStart))
      : earliestOverlappingStart;
  const maxWallTime = zone.getLatestWallTime(resolver.to) + (isAllDay ? DAY_MS : 0);
  const from = Math.max(
    minWallTime - shiftMs,
    Number.isFinite(fromId) ? recurrenceSet.toInstanceWallTime(fromId) : fromId,
  );
  const to = Math.min(
    maxWallTime - shiftMs,
    Number.isFinite(toId) ? recurrenceSet.toInstanceWallTime(toId) : toId,
  );

  // A wall time in a DST gap resolves to an instant among those of later wall times. It is buffered to keep
  // the output sorted, and dropped if a later wall time has the same instant.
  const gapOccurrences: Occurrence[] = [];
  let flushedCount = 0;
  for (const originalWallTime of recurrenceSet.generateRuleTimes(from, to)) {
    const wallTime = isAllDay ? getStartOfDay(originalWallTime + shiftMs) : originalWallTime + shiftMs;
    const start = zone.toInstant(wallTime);
    const occurrence = resolver.resolveOccurrence(event, zone, wallTime, start, duration, isAllDay);
    if (!occurrence) continue;
    setRecurrenceId(
      occurrence,
      event.recurrenceId || isAllDay ? recurrenceSet.toInstanceId(originalWallTime) : start,
      recurrenceSet.isAllDay,
    );
    if (!isAllDay && zone.toWallTime(start) !== wallTime) {
      gapOccurrences.push(occurrence);
      continue;
    }
    while (
      flushedCount < gapOccurrences.length &&
      (gapOccurrences[flushedCount] as Occurrence).start <= start
    ) {
      const gapOccurrence = gapOccurrences[flushedCount++] as Occurrence;
      if (gapOccurrence.start < start) yield gapOccurrence;
    }
    yield occurrence;
  }
  yield* gapOccurrences.slice(flushedCount);
}
