import type { Calendar } from '@calbus/client';
import type { PublishedFeed, TimesheetRule, Webhook } from '@calbus/protocol';
import { foldCase } from '@calbus/protocol/text-matching';
import { formatRuleAssignment } from '../billing/rules.ts';

export interface Dependent {
  key: string;
  name: string;
  /** What deleting the calendar does to it. */
  effect: string;
}

export interface UserResources {
  calendars: Calendar[];
  rules: TimesheetRule[];
  webhooks: Webhook[];
  feeds: PublishedFeed[];
}

function listRules({ id, name }: Calendar, { calendars, rules }: UserResources): Dependent[] {
  const foldedName = foldCase(name);
  const isNameShared = calendars.some((other) => other.id !== id && foldCase(other.name) === foldedName);
  return rules.flatMap((rule, index) => {
    const idOrName = foldCase(rule.match?.calendar ?? '');
    if (idOrName !== id && idOrName !== foldedName) return [];
    const effect =
      idOrName === foldedName && isNameShared
        ? 'Still applies to your other calendar of this name.'
        : 'Stays in your rules, but no longer matches anything.';
    return { key: String(index), name: `Rule ${index + 1}: ${formatRuleAssignment(rule)}`, effect };
  });
}

function listWebhooks({ id: calendarId }: Calendar, { webhooks }: UserResources): Dependent[] {
  return webhooks
    .filter(({ calendars }) => calendars?.includes(calendarId) ?? true)
    .map(({ id, name, url, calendars }) => ({
      key: id,
      name: name ?? url,
      effect:
        calendars?.length === 1
          ? 'Has no other calendar, so it will send nothing. Its deliveries are deleted.'
          : 'Continues for other calendars. This calendar’s deliveries are deleted.',
    }));
}

function listFeeds({ id: calendarId }: Calendar, { feeds }: UserResources): Dependent[] {
  const effect = 'Stops working for its subscribers until you change its calendars under Settings.';
  return feeds
    .filter(({ calendars }) => calendars.includes(calendarId))
    .map(({ id, name }) => ({ key: id, name, effect }));
}

/** Returns what uses `calendar`, by heading. Omits empty groups. */
export function groupDependents(calendar: Calendar, resources: UserResources): [string, Dependent[]][] {
  return Object.entries({
    'Published feeds': listFeeds(calendar, resources),
    'Timesheet rules': listRules(calendar, resources),
    Webhooks: listWebhooks(calendar, resources),
  }).filter(([, dependents]) => dependents.length > 0);
}
