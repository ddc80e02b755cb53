import {
  type CalendarEvent,
  DAY_MS,
  getEventSpan,
  mergeOccurrences,
  type Occurrence,
  OccurrenceResolver,
  type SeriesSource,
  type TimeWindow,
} from '@calbus/ical';
import { sql } from 'kysely';
import { toSeries } from '../event-rows.ts';
import { InstanceTimeReader } from '../identity/instance-times.ts';
import type { SeriesIdentity } from '../identity/series-identities.ts';
import { createZoneResolver, type StoredZones } from '../stored-zones.ts';
import { type InstanceRange, isInRanges } from './instance-ranges.ts';

export type RemovalCause = 'likely_aged' | 'possibly_aged' | 'deleted';

/** Whether only billing reads a retained series. A null `cause` means that it is known to have aged out. */
export const isHidden = (cause: RemovalCause | null): boolean => cause !== null && cause !== 'likely_aged';

/** The negation of `isHidden`, as a condition on `events`. */
export const IS_VISIBLE_ROW = sql`(removal_cause is null or removal_cause = 'likely_aged')`;

/** The past occurrences that one series lost in one sync. Stored as JSON, so the keys must not change. */
export interface RetainedSeries {
  events: CalendarEvent[];
  /** Absent if `events` is one event that expands to one occurrence and needs no VTIMEZONE. */
  selection?: {
    ranges: InstanceRange[];
    zones: Omit<StoredZones, 'setting'>;
    /** The time of the sync, by which all selected occurrences had ended. */
    cutoff: number;
  };
  /** Absent, like the following fields, in a row of release 0.1.0. */
  removalId?: string;
  /** Fixed at the sync, so that later edits of the series do not change these occurrences' IDs. */
  identity?: SeriesIdentity;
  /** The time from the start of the last occurrence to the sync. */
  ageMs?: number;
  /** True if the whole series left the feed, and false if only its early instances did. */
  isEntireSeries?: boolean;
  /** True if the series had several masters, even if `events` has only one of them. */
  hadSeveralMasters?: boolean;
}

/** Release 0.1.0 stored each archived occurrence as a standalone event. */
export function parseRetainedSeries(json: string): RetainedSeries {
  const value: RetainedSeries | CalendarEvent = JSON.parse(json);
  return 'events' in value ? value : { events: [value] };
}

/** Returns finite instants that enclose the occurrences of `retained` in any zone. */
export function getRetainedSpan({ events, selection }: RetainedSeries): { start: number; end: number } {
  if (!selection) return getEventSpan(events[0] as CalendarEvent) as { start: number; end: number };
  const { ranges, cutoff } = selection;
  const [rangeStart, rangeEnd] = [ranges[0]?.[0] ?? cutoff, ranges.at(-1)?.[1] ?? cutoff];
  let [start, end] = [rangeStart, rangeEnd];
  for (const { rules, exrules, rdates, thisAndFuture, ...event } of events) {
    const span = getEventSpan(event);
    const spanEnd = rdates || thisAndFuture ? cutoff : (span.end ?? cutoff);
    if (event.recurrenceId) start = Math.min(start, span.start);
    end = Math.max(end, spanEnd, rules ? rangeEnd + spanEnd - event.start.wall : end);
  }
  return { start: start - DAY_MS, end: Math.min(end, cutoff + DAY_MS) + DAY_MS };
}

/** Returns the source that expands `retained` in `window`. `zones` are the calendar's. */
export function toRetainedSource(
  retained: RetainedSeries,
  sourceId: string,
  zones: StoredZones,
  window: TimeWindow,
): SeriesSource {
  const { events, selection } = retained;
  const series = toSeries(events);
  const zoneResolver = createZoneResolver({ ...zones, ...selection?.zones });
  const source = { id: sourceId, series: [series], zones: zoneResolver };
  if (!selection) return source;
  const timeReader = new InstanceTimeReader(series, new OccurrenceResolver(zoneResolver, window));
  const { start, end } = getRetainedSpan(retained);
  const isSelected = (occurrence: Occurrence) =>
    isInRanges(selection.ranges, timeReader.getInstanceTime(occurrence));
  return { ...source, filter: { from: start, to: end, isSelected } };
}

/** Lazily yields the occurrences of `retained` in `window`, in order. `zones` are the calendar's. */
export function expandRetainedSeries(
  retained: RetainedSeries,
  zones: StoredZones,
  window: TimeWindow,
): Generator<Occurrence, void> {
  return mergeOccurrences([toRetainedSource(retained, '', zones, window)], window);
}
