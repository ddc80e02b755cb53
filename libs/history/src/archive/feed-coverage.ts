import { type CalendarEvent, DAY_MS } from '@calbus/ical';
import { getTimeOfDay } from '../identity/replacement-rules.ts';
import { findInstanceAtStart, type SeriesSummary, shareFirstInstance } from '../identity/series-summary.ts';
import { type InstanceRange, isInRanges, mergeRanges, subtractRanges } from './instance-ranges.ts';
import { withRanges } from './retain-series.ts';
import type { RetainedSeries } from './retained-series.ts';

/** Bounds the comparisons per retained series, since a free/busy feed gives all events one title. */
const MAX_CANDIDATES = 200;

const getContentKey = ({ titleHash, durationMs }: SeriesSummary) => `${titleHash} ${durationMs}`;
const getStartKey = (series: SeriesSummary) => `${getContentKey(series)} ${series.start}`;
const getTimeKey = (series: SeriesSummary) =>
  `${getContentKey(series)} ${getTimeOfDay(series.pattern.firstTime)}`;

/** Finds the retained occurrences that the series written by a sync duplicate. */
export class FeedCoverage {
  readonly #byOrigin: Map<number, SeriesSummary[]>;
  readonly #byUidHash: Map<number, SeriesSummary>;
  readonly #byTimeKey: Map<string, SeriesSummary[]>;
  readonly #recurringByContentKey: Map<string, SeriesSummary[]>;
  readonly #startKeys: Set<string>;

  constructor(writtenSeries: SeriesSummary[]) {
    const recurringSeries = writtenSeries.filter(({ pattern }) => pattern.kind !== 'single');
    this.#byOrigin = Map.groupBy(writtenSeries, ({ identity }) => identity.origin);
    this.#byUidHash = new Map(writtenSeries.map((series) => [series.uidHash, series]));
    this.#byTimeKey = Map.groupBy(writtenSeries, getTimeKey);
    this.#recurringByContentKey = Map.groupBy(recurringSeries, getContentKey);
    this.#startKeys = new Set(writtenSeries.map(getStartKey));
  }

  /** Returns `retained` itself if the feed lists none of it, and undefined if it lists all. */
  subtractFrom(retained: RetainedSeries, summary: SeriesSummary): RetainedSeries | undefined {
    const { selection } = retained;
    if (!selection) return this.#isOccurrenceListed(retained, summary) ? undefined : retained;
    const ranges = subtractRanges(selection.ranges, this.#getListedRanges(summary));
    if (ranges.length === 0) return undefined;
    return ranges.join() === selection.ranges.join() ? retained : withRanges(retained, ranges);
  }

  #getListedRanges(summary: SeriesSummary): InstanceRange[] {
    const { origin, dayOffset } = summary.identity;
    const relatedRanges = (this.#byOrigin.get(origin) ?? []).flatMap(({ identity, pattern }) => {
      const shiftMs = (dayOffset - identity.dayOffset) * DAY_MS;
      return pattern.getCoveredRanges().map(([from, to]): InstanceRange => [from + shiftMs, to + shiftMs]);
    });
    // Duplicates that could not be linked unambiguously, or that the feed now lists as single events.
    const duplicateRanges = (this.#byTimeKey.get(getTimeKey(summary)) ?? [])
      .slice(0, MAX_CANDIDATES)
      .filter(({ pattern }) => pattern.kind === 'single' || pattern.ruleKey === summary.pattern.ruleKey)
      .filter((series) => shareFirstInstance(series, summary))
      .flatMap(({ pattern }) => pattern.getCoveredRanges());
    return [...relatedRanges, ...duplicateRanges];
  }

  #isOccurrenceListed({ events, identity }: RetainedSeries, summary: SeriesSummary): boolean {
    if (this.#startKeys.has(getStartKey(summary))) return true;
    if (!identity && this.#isLegacyOccurrenceListed(events[0] as CalendarEvent, summary)) return true;
    return (this.#recurringByContentKey.get(getContentKey(summary)) ?? [])
      .slice(0, MAX_CANDIDATES)
      .some((series) => series.start <= summary.start && findInstanceAtStart(series, summary) !== undefined);
  }

  /** A row of release 0.1.0 has no identity, so it is matched by UID and original start. */
  #isLegacyOccurrenceListed(event: CalendarEvent, { uidHash }: SeriesSummary): boolean {
    const pattern = this.#byUidHash.get(uidHash)?.pattern;
    if (!pattern) return false;
    if (pattern.kind === 'single' && !event.recurrenceId) return true;
    const { wall, zone } = event.recurrenceId ?? event.start;
    return isInRanges(mergeRanges(pattern.getCoveredRanges()), zone ? pattern.zone.toWallTime(wall) : wall);
  }
}
