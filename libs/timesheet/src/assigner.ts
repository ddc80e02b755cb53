import { containsWords, foldCase, type TimesheetRule, type TimesheetSettings } from '@calbus/protocol';
import { createTagParser } from './client-tags.ts';
import type { SourceOccurrence } from './occurrence-reader.ts';
import type { Assignment } from './work-item.ts';

export interface AssignmentResult extends Assignment {
  isExcluded: boolean;
  /** Lower takes precedence: -1 for a tag, the index for a rule, and more for an unlisted tag or no match. */
  rank: number;
  /** The client comes from a tag that the client list does not contain. */
  isUnlistedTag: boolean;
  /** An unlisted tag that names another client than the rule that took precedence over it. */
  overriddenTag?: string | undefined;
}

export interface NamedCalendar {
  id: string;
  name: string;
}

type RulePredicate = (occurrence: SourceOccurrence, foldedTitle: string) => boolean;

export function findCalendarIds(idOrName: string, calendars: NamedCalendar[]): string[] {
  const expectedIdOrName = foldCase(idOrName);
  return calendars
    .filter(({ id, name }) => id === expectedIdOrName || foldCase(name) === expectedIdOrName)
    .map(({ id }) => id);
}

export const normalizeDomain = (domain: string): string => domain.toLowerCase().replace(/^@/, '');

export function createRulePredicate(
  match: TimesheetRule['match'] = {},
  calendars: NamedCalendar[],
): RulePredicate {
  const predicates: RulePredicate[] = [];
  if (match.title !== undefined) {
    const expectedSubstring = foldCase(match.title);
    predicates.push((_, foldedTitle) => foldedTitle.includes(expectedSubstring));
  }
  if (match.titleWords !== undefined) {
    const expectedWords = foldCase(match.titleWords);
    predicates.push((_, foldedTitle) => containsWords(foldedTitle, expectedWords));
  }
  if (match.calendar !== undefined) {
    const calendarIds = findCalendarIds(match.calendar, calendars);
    predicates.push(({ calendarId = '' }) => calendarIds.includes(calendarId));
  }
  if (match.category !== undefined) {
    const expectedCategory = foldCase(match.category);
    predicates.push(({ categories }) =>
      categories.some((category) => foldCase(category.trim()) === expectedCategory),
    );
  }
  if (match.showAs !== undefined) predicates.push(({ showAs }) => showAs === match.showAs);
  if (match.attendeeDomain !== undefined) {
    const domain = normalizeDomain(match.attendeeDomain);
    const [domainSuffix, subdomainSuffix] = [`@${domain}`, `.${domain}`];
    const isInDomain = (participant: SourceOccurrence['organizer']): boolean => {
      const email = participant?.email?.toLowerCase() ?? '';
      return email.endsWith(domainSuffix) || email.endsWith(subdomainSuffix);
    };
    predicates.push(({ organizer, attendees }) => isInDomain(organizer) || attendees.some(isInDomain));
  }
  return (occurrence, foldedTitle) => predicates.every((predicate) => predicate(occurrence, foldedTitle));
}

/**
 * The assigner tries the tag of a listed client, then the rules, then any other tag. While no client is listed,
 * every tag counts as listed.
 */
export function createAssigner(
  settings: TimesheetSettings,
  calendars: NamedCalendar[],
): (occurrence: SourceOccurrence, title: string) => AssignmentResult {
  const parseTag = createTagParser(settings);
  const rulePredicates = settings.rules.map(({ match }) => createRulePredicate(match, calendars));
  const ruleCount = rulePredicates.length;

  function findRuleIndex(occurrence: SourceOccurrence, title: string): number {
    const foldedTitle = foldCase(title);
    return rulePredicates.findIndex((isMatch) => isMatch(occurrence, foldedTitle));
  }

  return (occurrence, title) => {
    const tag = parseTag(title);
    const isUnlistedTag = tag?.isListed === false && settings.clients.length > 0;
    const ruleIndex = tag && !isUnlistedTag ? -1 : findRuleIndex(occurrence, title);
    if (tag && ruleIndex < 0) {
      const { client, project } = tag;
      const rank = isUnlistedTag ? ruleCount : -1;
      return { title: tag.title, client, project, billable: true, isExcluded: false, rank, isUnlistedTag };
    }
    const {
      client = null,
      project = null,
      billable = true,
      excluded = false,
    } = settings.rules[ruleIndex] ?? {};
    const rank = ruleIndex < 0 ? ruleCount + 1 : ruleIndex;
    const overriddenTag = tag && foldCase(tag.client) !== foldCase(client ?? '') ? tag.client : undefined;
    return {
      title,
      client,
      project,
      billable,
      isExcluded: excluded,
      rank,
      isUnlistedTag: false,
      overriddenTag,
    };
  };
}
