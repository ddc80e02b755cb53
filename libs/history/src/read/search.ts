import type { CalendarEvent, Occurrence, Series } from '@calbus/ical';
import { foldText } from './fold-text.ts';
import { createSearchPatterns } from './search-patterns.ts';

export interface TextSearch {
  isMatch(event: CalendarEvent): boolean;
  /** Let Postgres exclude most events that do not match. */
  patterns: string[];
}

/** A phrase in double quotes, in which `""` is a literal quote, or else a word. */
const TERM_PATTERN = /"((?:[^"]|"")+)"(?!\S)|\S+/g;

function parseTerms(q: string): string[] {
  const terms = foldText(q)
    .matchAll(TERM_PATTERN)
    .map(([word, phrase]) => phrase?.replaceAll('""', '"').trim() ?? word)
    .filter(Boolean);
  const uniqueTerms = [...new Set(terms)];
  // Without a term, as in a `q` of only accents, every event would match.
  return uniqueTerms.length > 0 ? uniqueTerms : [q];
}

/** Converts to lower and then upper case, so that ß equals SS, all sigmas are equal, and Turkish İ and ı equal i. */
function foldCase(text: string): string {
  return text.normalize('NFKC').toLowerCase().toUpperCase().replaceAll('I\u0307', 'I').normalize();
}

/** Matches an event if each of `terms` is in its summary, location or description, after `fold`. */
function createSearch(terms: string[], fold: (text: string) => string): TextSearch {
  const matchCache = new WeakMap<CalendarEvent, boolean>();
  function containsTerms({ summary, description, location }: CalendarEvent): boolean {
    const texts = [summary, location, description].map((text) => fold(text ?? ''));
    return terms.every((term) => texts.some((text) => text.includes(term)));
  }
  return {
    patterns: createSearchPatterns(terms.map(foldText)),
    isMatch: (event) => matchCache.getOrInsertComputed(event, containsTerms),
  };
}

/** Finds the words and phrases of `q` in any order, and ignores case and accents. */
export const createWordSearch = (q: string): TextSearch => createSearch(parseTerms(q), foldText);

/** Ignores only case, because a published feed discloses what matches. Returns undefined if `q` is blank. */
export function createTextFilter(q: string | undefined): TextSearch | undefined {
  const foldedQuery = foldCase(q ?? '').trim();
  return foldedQuery ? createSearch([foldedQuery], foldCase) : undefined;
}

/**
 * Avoids expanding a rule that cannot match. Masters and THISANDFUTURE overrides that do not match are marked
 * cancelled rather than removed, because they determine the instances of the other events.
 */
export function filterSeries(series: Series, { isMatch }: TextSearch): Series[] {
  const { masters, overrides } = series;
  if (masters.every(isMatch) && overrides.every(isMatch)) return [series];
  if (!masters.some(isMatch) && !overrides.some(isMatch)) return [];
  const cancelUnlessMatch = (event: CalendarEvent) =>
    isMatch(event) ? event : { ...event, status: 'CANCELLED' };
  return [
    {
      ...series,
      masters: masters.map(cancelUnlessMatch),
      overrides: overrides.map((event) => (event.thisAndFuture ? cancelUnlessMatch(event) : event)),
    },
  ];
}

export function* filterOccurrences(
  occurrences: Iterable<Occurrence>,
  { isMatch }: TextSearch,
): Generator<Occurrence> {
  for (const occurrence of occurrences) if (isMatch(occurrence.event)) yield occurrence;
}
