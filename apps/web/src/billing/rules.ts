import type { TimesheetRule } from '@calbus/protocol';
import { foldCase } from '@calbus/protocol/text-matching';
import { useMemo } from 'react';
import { useCalendars } from '../api/use-calendars.ts';

const UUID_PATTERN = /^[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}$/i;

/** The calendar that a rule's `match.calendar` denotes. `name` is undefined for an ID that is unknown. */
export interface RuleCalendar {
  name: string | undefined;
  isMissing: boolean;
}

/** Returns a lookup by calendar ID or name. No calendar is missing until the calendars have loaded. */
export function useRuleCalendarLookup(): (idOrName: string) => RuleCalendar {
  const calendars = useCalendars().data;
  return useMemo(() => {
    const namesByKey = new Map(
      calendars?.flatMap(({ id, name }) => [id, foldCase(name)].map((key) => [key, name] as const)),
    );
    return (idOrName) => {
      const name = namesByKey.get(foldCase(idOrName));
      return {
        name: name ?? (UUID_PATTERN.test(idOrName) ? undefined : idOrName),
        isMissing: calendars !== undefined && name === undefined,
      };
    };
  }, [calendars]);
}

function formatCalendarCondition({ name, isMissing }: RuleCalendar): string {
  if (name === undefined) return isMissing ? 'it is in a deleted calendar' : 'the calendar is …';
  return `the calendar is “${name}”${isMissing ? ', which does not exist' : ''}`;
}

export function useRuleConditionFormatter(): (rule: TimesheetRule) => string {
  const findCalendar = useRuleCalendarLookup();
  return ({ match = {} }) => {
    const { title, titleWords, calendar, category, attendeeDomain, showAs } = match;
    const conditions = [
      titleWords && `the title has the ${/\s/.test(titleWords) ? 'words' : 'word'} “${titleWords}”`,
      title && `the title contains “${title}”`,
      calendar && formatCalendarCondition(findCalendar(calendar)),
      category && `the category is “${category}”`,
      attendeeDomain && `a guest is from ${attendeeDomain}`,
      showAs && `it is shown as ${showAs}`,
    ].filter(Boolean);
    return conditions.length > 0 ? `When ${conditions.join(' and ')}` : 'Everything else';
  };
}

export function formatRuleAssignment({ client, project, billable, excluded }: TimesheetRule): string {
  if (excluded) return 'Left out';
  return [client ?? 'Unassigned', project, billable === false && 'not billable'].filter(Boolean).join(' · ');
}

export interface Assignment {
  client: string;
  project: string;
  billable: boolean;
  excluded: boolean;
}

export function createRule(
  match: TimesheetRule['match'],
  { client, project, billable, excluded }: Assignment,
): TimesheetRule {
  return { match, ...(excluded ? { excluded } : { ...omitEmptyFields({ client, project }), billable }) };
}

/** Trims the values of `fields` and omits those that are empty or null. */
export function omitEmptyFields<Key extends string>(
  fields: Record<Key, string | null>,
): Partial<Record<Key, string>> {
  const entries = Object.entries<string | null>(fields).map(([key, value]) => [key, value?.trim()]);
  return Object.fromEntries(entries.filter(([, value]) => value));
}
