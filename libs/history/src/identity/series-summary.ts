import {
  type CalendarEvent,
  DAY_MS,
  getStartOfDay,
  hashText,
  OccurrenceResolver,
  type Series,
  type ZoneResolver,
} from '@calbus/ical';
import { resolvePeriod, UNBOUNDED_WINDOW } from '../resolve-period.ts';
import { getPrimaryMaster } from './instance-times.ts';
import { getDefaultIdentity, hashSeriesUid, type SeriesIdentity } from './series-identities.ts';
import { SeriesPattern } from './series-pattern.ts';

/** What a sync needs to compare two revisions of a series. It is small, since a sync may replace a whole feed. */
export interface SeriesSummary {
  seriesId: number;
  /** `hashSeriesUid` of the stored UID. */
  uidHash: number;
  /** The `Field.uidHash`, which differs from `uidHash` if the feed has regenerated the UID or has none. */
  feedUidHash: number;
  /** A hash of the UID without Google's split suffix, or null without a UID. */
  baseUidHash: number | null;
  /** 0 without a title. */
  titleHash: number;
  /** The instant of `pattern.firstTime`. */
  start: number;
  durationMs: number;
  pattern: SeriesPattern;
  /** The default until `SeriesLinker` assigns it. */
  identity: SeriesIdentity;
}

/** Google appends the split's start to the UID of a "this and following" series. */
const SPLIT_SUFFIX_PATTERN = /_R\d{8}(T\d{6}Z?)?(?=@|$)/;

export function summarizeSeries(
  series: Series,
  zones: ZoneResolver,
  { calendarId, seriesId, feedUidHash }: { calendarId: string; seriesId: number; feedUidHash: number },
): SeriesSummary {
  const primaryEvent = getPrimaryMaster(series) ?? (series.overrides[0] as CalendarEvent);
  const pattern = new SeriesPattern(series, new OccurrenceResolver(zones, UNBOUNDED_WINDOW));
  const { start, end } = resolvePeriod(primaryEvent, zones);
  const title = primaryEvent.summary?.trim();
  const uidHash = hashSeriesUid(series.uid, calendarId, seriesId);
  return {
    seriesId,
    uidHash,
    feedUidHash,
    baseUidHash: series.uid === null ? null : hashText(series.uid.replace(SPLIT_SUFFIX_PATTERN, '')),
    titleHash: title ? hashText(title) : 0,
    start: pattern.zone.toInstant(pattern.firstTime),
    durationMs: end - start,
    pattern,
    identity: getDefaultIdentity(uidHash),
  };
}

/** Returns the time of the instance of `series` on which `other` starts, if there is one. */
export function findInstanceAtStart(series: SeriesSummary, other: SeriesSummary): number | undefined {
  const { pattern } = series;
  return [...new Set([other.pattern.firstTime, pattern.zone.toWallTime(other.start)])].find((time) =>
    pattern.hasInstanceAt(time),
  );
}

/** Whether one of the series starts on an instance of the other. */
export function shareFirstInstance(a: SeriesSummary, b: SeriesSummary): boolean {
  return (a.start < b.start ? findInstanceAtStart(a, b) : findInstanceAtStart(b, a)) !== undefined;
}

/** Returns the instance of `before` that became the start of `after`, in a sync that both trimmed and moved it. */
function findMovedInstance(before: SeriesSummary, after: SeriesSummary): number | undefined {
  if (before.pattern.kind !== 'recurring' || after.pattern.kind !== 'recurring') return undefined;
  const dayShift = after.identity.dayOffset - before.identity.dayOffset;
  const dayStart = getStartOfDay(after.pattern.firstTime) - dayShift * DAY_MS;
  const [time] = before.pattern.listTimes(dayStart, 1);
  return time !== undefined && time < dayStart + DAY_MS ? time : undefined;
}

/** Returns the instance time of `before` at which `after` starts, if `after` has dropped the earlier instances. */
export function findTrimTime(before: SeriesSummary, after: SeriesSummary): number | undefined {
  const [oldPattern, newPattern] = [before.pattern, after.pattern];
  if (oldPattern.kind === 'single' || after.start <= before.start) return undefined;
  // A series without a rule lists each instance, so those before a later start were dropped rather than moved.
  const isDisjoint = oldPattern.kind === 'irregular' && newPattern.firstTime > oldPattern.lastTime;
  const trimTime = isDisjoint
    ? newPattern.firstTime
    : (findInstanceAtStart(before, after) ?? findMovedInstance(before, after));
  return trimTime === oldPattern.firstTime ? undefined : trimTime;
}
