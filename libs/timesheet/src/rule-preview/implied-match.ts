import { containsWords, foldCase, type TimesheetRule } from '@calbus/protocol';
import { findCalendarIds, type NamedCalendar, normalizeDomain } from '../assigner.ts';

type Match = NonNullable<TimesheetRule['match']>;

/** Returns true if every possible occurrence that meets `premise` also meets `match`. */
export function isMatchImplied(match: Match = {}, premise: Match = {}, calendars: NamedCalendar[]): boolean {
  const [premiseTitle, premiseWords] = [foldCase(premise.title ?? ''), foldCase(premise.titleWords ?? '')];
  const predicates: Record<keyof Match, (value: string) => boolean> = {
    title: (text) => [premiseTitle, premiseWords].some((part) => part.includes(foldCase(text))),
    titleWords: (words) => containsWords(premiseWords, foldCase(words)),
    calendar(idOrName) {
      const premiseIds = new Set(premise.calendar ? findCalendarIds(premise.calendar, calendars) : []);
      return premiseIds.size > 0 && premiseIds.isSubsetOf(new Set(findCalendarIds(idOrName, calendars)));
    },
    category: (category) => foldCase(category) === foldCase(premise.category ?? ''),
    showAs: (showAs) => showAs === premise.showAs,
    attendeeDomain: (domain) =>
      `.${normalizeDomain(premise.attendeeDomain ?? '')}`.endsWith(`.${normalizeDomain(domain)}`),
  };
  return Object.entries(match).every(([field, value]) => predicates[field as keyof Match](value));
}
