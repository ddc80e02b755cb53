import { SeriesExpander } from './expand-series.ts';
import { createTooManyOccurrencesError, MAX_OCCURRENCES } from './feed-error.ts';
import { compareText, type FormattedOccurrence, formatOccurrence, type Occurrence } from './occurrence.ts';
import { OccurrenceResolver } from './occurrence-resolver.ts';
import type { Series } from './series.ts';
import type { TimeWindow } from './time/window.ts';
import type { ZoneResolver } from './time/zone-resolver.ts';

/** Series that share a ZoneResolver, such as one calendar's. `id` becomes each occurrence's `sourceId`. */
export interface SeriesSource {
  id: string;
  series: Iterable<Series>;
  zones: ZoneResolver;
  filter?: OccurrenceFilter;
}

/** Selects some of a source's occurrences. They all lie from `from` to `to`, which bounds the expansion. */
interface OccurrenceFilter {
  from: number;
  to: number;
  isSelected(occurrence: Occurrence): boolean;
}

/** An occurrence's sort key, as JSON that is short enough for a cursor. */
export type OccurrenceSortKey = [
  start: number,
  end: number,
  sourceId: string,
  uidPrefix: string,
  tieBreakIndex: number,
];

const getUidPrefix = ({ event }: Occurrence) => event.uid?.slice(0, 100) ?? '';

export function getOccurrenceSortKey(occurrence: Occurrence): OccurrenceSortKey {
  return [
    occurrence.start,
    occurrence.end,
    occurrence.sourceId,
    getUidPrefix(occurrence),
    occurrence.tieBreakIndex,
  ];
}

/**
 * Lazily yields the occurrences of all `sources` in a total order, primarily by start. With `after`, resumes
 * after that sort key without expanding earlier pages. Iteration can throw `too_many_occurrences`.
 */
export function* mergeOccurrences(
  sources: Iterable<SeriesSource>,
  window: TimeWindow,
  after?: OccurrenceSortKey | null,
): Generator<Occurrence, void> {
  const expander = new SeriesExpander();
  for (const { id, series: seriesList, zones, filter } of sources) {
    const sourceWindow = filter
      ? { ...window, from: Math.max(window.from, filter.from), to: Math.min(window.to, filter.to) }
      : window;
    const resolver = new OccurrenceResolver(zones, sourceWindow, id, after?.[0]);
    const sourceExpander = filter ? new SeriesExpander() : expander;
    for (const series of seriesList) sourceExpander.addSeries(series, resolver);
    if (filter) expander.addStream(applyFilter(sourceExpander.getOccurrences(), filter));
  }
  let previous: Occurrence | undefined;
  for (const occurrence of expander.getOccurrences()) {
    const { start, end, sourceId } = occurrence;
    if (previous?.start === start && previous.end === end && previous.sourceId === sourceId)
      if (getUidPrefix(previous) === getUidPrefix(occurrence))
        occurrence.tieBreakIndex = previous.tieBreakIndex + 1;
    previous = occurrence;
    if (!after || start > after[0] || isAfterSortKey(occurrence, after)) yield occurrence;
  }
}

function* applyFilter(
  occurrences: Iterable<Occurrence>,
  { isSelected }: OccurrenceFilter,
): Generator<Occurrence, void> {
  let skippedCount = 0;
  for (const occurrence of occurrences) {
    if (isSelected(occurrence)) yield occurrence;
    else if (++skippedCount > MAX_OCCURRENCES) throw createTooManyOccurrencesError(occurrence.event.uid);
  }
}

function isAfterSortKey(
  occurrence: Occurrence,
  [, end, sourceId, uidPrefix, tieBreakIndex]: OccurrenceSortKey,
): boolean {
  const comparison =
    occurrence.end - end ||
    compareText(occurrence.sourceId, sourceId) ||
    compareText(getUidPrefix(occurrence), uidPrefix);
  return (comparison || occurrence.tieBreakIndex - tieBreakIndex) > 0;
}

/**
 * Returns `occurrences` formatted, as an array. Above MAX_OCCURRENCES, throws `too_many_occurrences` with the most
 * frequent UID.
 */
export function collectOccurrences(occurrences: Iterable<Occurrence>): FormattedOccurrence[] {
  const items: FormattedOccurrence[] = [];
  for (const occurrence of occurrences)
    if (items.push(formatOccurrence(occurrence)) > MAX_OCCURRENCES)
      throw createTooManyOccurrencesError(findMostFrequentUid(items));
  return items;
}

function findMostFrequentUid(items: FormattedOccurrence[]): string | null {
  const countsByUid = new Map<string | null, number>();
  for (const { uid } of items) countsByUid.set(uid, (countsByUid.get(uid) ?? 0) + 1);
  return [...countsByUid].reduce((maxEntry, entry) => (entry[1] > maxEntry[1] ? entry : maxEntry))[0];
}
