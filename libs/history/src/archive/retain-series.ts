import {
  type CalendarEvent,
  DAY_MS,
  expandSeries,
  getZoneUsage,
  isPrivateEvent,
  isRecurring,
  type Occurrence,
  OccurrenceResolver,
  type Series,
  type TimeWindow,
  toStandaloneEvent,
  type ZoneResolver,
} from '@calbus/ical';
import { toSeries } from '../event-rows.ts';
import { getPrimaryMaster, InstanceTimeReader } from '../identity/instance-times.ts';
import type { SeriesPattern } from '../identity/series-pattern.ts';
import { UNBOUNDED_WINDOW } from '../resolve-period.ts';
import { findLastItem, takeItems } from '../sequence-search.ts';
import { createZoneResolver, type StoredZones } from '../stored-zones.ts';
import {
  type InstanceRange,
  isInRanges,
  mergeRanges,
  subtractRanges,
  toPointRange,
} from './instance-ranges.ts';
import { expandRetainedSeries, getRetainedSpan, type RetainedSeries } from './retained-series.ts';

/** Whether an override, rather than a rule, determines the time of `occurrence`. */
const isMovable = ({ event }: Occurrence): boolean => !!event.recurrenceId && !event.thisAndFuture;

/** Returns the occurrences of the overrides of `series` that apply to one instance. */
function listOverrideOccurrences(series: Series, zones: ZoneResolver, tz: string): Occurrence[] {
  if (series.overrides.length === 0) return [];
  // The masters determine the overrides' recurrence IDs.
  const masters = series.masters.map((master) => ({ ...master, status: 'CANCELLED' }));
  const overrides = series.overrides.filter(({ thisAndFuture }) => !thisAndFuture);
  return [...expandSeries({ ...series, masters, overrides }, zones, { ...UNBOUNDED_WINDOW, tz })];
}

export interface RetentionOptions {
  pattern: SeriesPattern;
  zones: ZoneResolver;
  storedZones: StoredZones;
  now: number;
  /** Only earlier instances left the feed. Undefined if the whole series did. */
  trimTime: number | undefined;
}

/** Selects the occurrences that `series` lost and that had ended. Returns undefined if there can be none. */
export function retainEndedOccurrences(
  series: Series,
  { pattern, zones, storedZones, now, trimTime = Infinity }: RetentionOptions,
): { retained: RetainedSeries; includesFuture: boolean } | undefined {
  if (pattern.kind === 'single' && series.overrides.length === 0) {
    const [occurrence] = expandSeries(series, zones, UNBOUNDED_WINDOW);
    if (!occurrence || occurrence.end > now) return undefined;
    return { retained: { events: [toStandaloneEvent(occurrence)] }, includesFuture: false };
  }

  const timeReader = new InstanceTimeReader(series, new OccurrenceResolver(zones, UNBOUNDED_WINDOW));
  const getTime = (occurrence: Occurrence) => timeReader.getInstanceTime(occurrence);
  const [firstUnended] = takeItems(
    expandSeries(series, zones, { ...UNBOUNDED_WINDOW, from: now }).filter((item) => !isMovable(item)),
    1,
  );
  const unendedTime = firstUnended ? getTime(firstUnended) : Infinity;
  const endTime = Math.min(trimTime, unendedTime, firstUnended ? Infinity : pattern.lastTime + 1);
  const { ended = [], unended = [] } = Object.groupBy(
    listOverrideOccurrences(series, zones, 'UTC').filter((occurrence) => getTime(occurrence) < trimTime),
    ({ end }) => (end <= now ? 'ended' : 'unended'),
  );
  const toRanges = (occurrences: Occurrence[]) => occurrences.map(getTime).map(toPointRange);
  // A cancelled rule can be unbounded without having an unended occurrence.
  const ruleRange: InstanceRange = [pattern.firstTime, endTime === Infinity ? now + DAY_MS : endTime];
  const ranges = subtractRanges(mergeRanges([ruleRange, ...toRanges(ended)]), toRanges(unended));
  if (ranges.length === 0) return undefined;

  const events = selectEvents(series, ranges, timeReader);
  const tzids = [storedZones.feedZone, ...events.flatMap((event) => getZoneUsage(event).tzids)];
  const usedTzids = new Set(tzids.map((tzid) => tzid?.toLowerCase()));
  const definitions = storedZones.definitions.filter(({ tzid }) => usedTzids.has(tzid.toLowerCase()));
  return {
    retained: {
      events,
      selection: { ranges, zones: { definitions, feedZone: storedZones.feedZone }, cutoff: now },
      ...(series.masters.length > 1 && { hadSeveralMasters: true }),
    },
    includesFuture: unendedTime < trimTime || unended.length > 0,
  };
}

/** Omits the events and EXDATEs outside `ranges`, which a rolling feed would otherwise store again on each trim. */
function selectEvents(
  series: Series,
  ranges: InstanceRange[],
  timeReader: InstanceTimeReader,
): CalendarEvent[] {
  const primaryMaster = getPrimaryMaster(series);
  const endTime = (ranges.at(-1) as InstanceRange)[1] + 2 * DAY_MS;
  const masters = series.masters
    .filter(
      (master) => master === primaryMaster || isRecurring(master) || isInRanges(ranges, master.start.wall),
    )
    .map((master) =>
      master.exdates ? { ...master, exdates: master.exdates.filter(({ wall }) => wall < endTime) } : master,
    );
  // A published feed looks up the CLASS of current masters only.
  const privateClass = series.masters.find(isPrivateEvent)?.class;
  const overrides = series.overrides
    .filter((event) => timeReader.toInstanceTime(event.recurrenceId ?? event.start, event) < endTime)
    .map((event) => (privateClass ? { ...event, class: privateClass } : event));
  return [...masters, ...overrides];
}

export function withRanges(retained: RetainedSeries, ranges: InstanceRange[]): RetainedSeries {
  return retained.selection ? { ...retained, selection: { ...retained.selection, ranges } } : retained;
}

/** Returns the occurrence of `retained` in `window` that starts last, among those that satisfy `isIncluded`. */
export function findLastOccurrence(
  retained: RetainedSeries,
  zones: StoredZones,
  window = UNBOUNDED_WINDOW,
  isIncluded: (occurrence: Occurrence) => boolean = () => true,
): Occurrence | undefined {
  if (retained.selection?.ranges.length === 0) return undefined;
  const span = getRetainedSpan(retained);
  const iterateFrom = (time: number) =>
    expandRetainedSeries(retained, zones, { ...window, from: Math.max(window.from, time) }).filter(
      (occurrence) => occurrence.start >= time && isIncluded(occurrence),
    );
  return findLastItem(iterateFrom, ({ start }) => start, [span.start, Math.min(span.end, window.to) + 1]);
}

/** Returns `retained` without its occurrences in `window`, or undefined if none remain. */
export function subtractWindow(
  retained: RetainedSeries,
  zones: StoredZones,
  window: TimeWindow,
): RetainedSeries | undefined {
  const { events, selection } = retained;
  if (!selection) return undefined;
  const series = toSeries(events);
  const zoneResolver = createZoneResolver({ ...zones, ...selection.zones });
  const timeReader = new InstanceTimeReader(series, new OccurrenceResolver(zoneResolver, window));
  const getTime = (occurrence: Occurrence) => timeReader.getInstanceTime(occurrence);
  const isGenerated = (occurrence: Occurrence) => !isMovable(occurrence);
  const [first] = takeItems(expandRetainedSeries(retained, zones, window).filter(isGenerated), 1);
  const last = findLastOccurrence(retained, zones, window, isGenerated);
  const { inside = [], outside = [] } = Object.groupBy(
    listOverrideOccurrences(series, zoneResolver, window.tz),
    ({ start, end }) =>
      start < window.to && (end > window.from || start >= window.from) ? 'inside' : 'outside',
  );
  const toRanges = (occurrences: Occurrence[]) => occurrences.map(getTime).map(toPointRange);
  const generatedRanges: InstanceRange[] = first && last ? [[getTime(first), getTime(last) + 1]] : [];
  const removedRanges = [...subtractRanges(generatedRanges, toRanges(outside)), ...toRanges(inside)];
  const remainder = withRanges(retained, subtractRanges(selection.ranges, removedRanges));
  return findLastOccurrence(remainder, zones) && remainder;
}
