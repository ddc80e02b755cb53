import {
  type CalendarEvent,
  DAY_MS,
  expandSeries,
  type Occurrence,
  OccurrenceResolver,
  parseRule,
  type Series,
  type TimeWindow,
  type ZoneResolver,
} from '@calbus/ical';
import { MAX_COMPARED_OCCURRENCES } from '@calbus/protocol';
import { toEpochDay } from '../../event-rows.ts';
import { InstanceTimeReader } from '../../identity/instance-times.ts';
import type { SeriesSummary } from '../../identity/series-summary.ts';
import { UNBOUNDED_WINDOW } from '../../resolve-period.ts';
import { takeItems } from '../../sequence-search.ts';

/** A series in one version. */
export interface SeriesRevision {
  series: Series;
  zones: ZoneResolver;
  summary: SeriesSummary;
}

/** An occurrence, or an instance that an EXDATE or STATUS:CANCELLED suppresses. */
export interface Instance {
  occurrence: Occurrence;
  isCancelled: boolean;
  /** The local epoch day before any override. */
  originalDay: number;
}

export interface Expansion {
  instances: Instance[];
  /** Instances that start after this instant may be missing. Infinity if the series has none. */
  coveredUntil: number;
  /** True if `MAX_COMPARED_OCCURRENCES` ended the expansion. */
  isTruncated: boolean;
}

/** A truncated expansion is assumed to continue like this many of its last instances. */
const TRUNCATED_TAIL_LENGTH = 100;

/** Returns the start before any override: an instant, or a date's wall time. */
export const getOriginalStart = ({ recurrenceId, allDayRange, start }: Occurrence): number =>
  recurrenceId ?? allDayRange?.start ?? start;

const listEvents = ({ masters, overrides }: Series) => [...masters, ...overrides];

const listRules = ({ masters }: Series) => masters.flatMap(({ rules = [] }) => rules.map(parseRule));

const isEndless = (series: Series) => listRules(series).some(({ count, until }) => !count && !until);

export const hasExceptions = ({ masters, overrides }: Series): boolean =>
  overrides.length > 0 || masters.some(({ exdates }) => exdates);

/**
 * Expands `revisions` far enough to compare them. After `tailStart` only endless rules have instances, so a
 * difference there recurs without end. `marginMs` extends the expansion of those rules.
 */
export function expandRevisions(
  revisions: SeriesRevision[],
  tz: string,
  marginMs: number,
): { expansions: Expansion[]; tailStart: number } {
  const window = { ...UNBOUNDED_WINDOW, tz };
  const finiteExpansions = revisions.map((revision) =>
    isEndless(revision.series) ? undefined : expandRevision(revision, window),
  );
  const lastFiniteTime = [
    ...revisions.flatMap(({ series }) => listExplicitTimes(series)),
    ...finiteExpansions.flatMap((expansion) => expansion?.instances.at(-1)?.occurrence.start ?? []),
  ].reduce((max, time) => Math.max(max, time));
  // Explicit times are wall times, and a date can stand for any time of its day.
  let tailStart = lastFiniteTime + 2 * DAY_MS;
  const to = tailStart + getTailDurationMs(revisions) + marginMs;
  const expansions = revisions.map(
    (revision, index) => finiteExpansions[index] ?? expandRevision(revision, { ...window, to }),
  );
  for (const { instances, isTruncated } of expansions)
    if (isTruncated)
      tailStart = Math.min(tailStart, instances.at(-TRUNCATED_TAIL_LENGTH)?.occurrence.start ?? tailStart);
  return { expansions, tailStart };
}

function listExplicitTimes(series: Series): number[] {
  return listEvents(series).flatMap(({ start, recurrenceId = start, exdates = [], rdates = [] }) =>
    [start, recurrenceId, ...exdates, ...rdates.map((period) => period.start)].map(({ wall }) => wall),
  );
}

/** Covers every season and, for a yearly rule, a leap year. */
function getTailDurationMs(revisions: SeriesRevision[]): number {
  const yearCount = revisions
    .flatMap(({ series }) => listRules(series))
    .reduce((max, { freq, interval }) => Math.max(max, freq === 'YEARLY' ? 4 * interval : 1), 1);
  return yearCount * 366 * DAY_MS;
}

function expandRevision({ series, zones }: SeriesRevision, window: TimeWindow): Expansion {
  const listOccurrences = (expandedSeries: Series) =>
    takeItems(expandSeries(expandedSeries, zones, window), MAX_COMPARED_OCCURRENCES);
  const occurrences = listOccurrences(series);
  const hasCancellations = listEvents(series).some(
    ({ exdates, status }) => exdates || status === 'CANCELLED',
  );
  const scheduledOccurrences = hasCancellations ? listOccurrences(removeCancellations(series)) : occurrences;
  const isTruncated = scheduledOccurrences.length === MAX_COMPARED_OCCURRENCES;
  const coveredUntil = isTruncated ? (scheduledOccurrences.at(-1) as Occurrence).start : window.to;

  const timeReader = new InstanceTimeReader(series, new OccurrenceResolver(zones, window));
  const toInstance = (occurrence: Occurrence, isCancelled: boolean): Instance => ({
    occurrence,
    isCancelled,
    originalDay: toEpochDay(timeReader.getInstanceTime(occurrence)),
  });
  const activeStarts = new Set(occurrences.map(getOriginalStart));
  const instances = [
    ...occurrences.map((occurrence) => toInstance(occurrence, false)),
    ...scheduledOccurrences
      .filter((occurrence) => !activeStarts.has(getOriginalStart(occurrence)))
      .map((occurrence) => toInstance(occurrence, true)),
  ].sort((a, b) => a.occurrence.start - b.occurrence.start);
  return { instances, coveredUntil, isTruncated };
}

function removeCancellations({ uid, masters, overrides }: Series): Series {
  const restoreEvent = ({ exdates, status, ...event }: CalendarEvent): CalendarEvent => event;
  return { uid, masters: masters.map(restoreEvent), overrides: overrides.map(restoreEvent) };
}
