import type { Suggestion, TimesheetRule } from '@calbus/protocol';
import { formatHoursAndMinutes } from '@calbus/timesheet-export/duration';
import { createCalendarNameLookup, toShortId } from './find-calendar.ts';
import { formatEntryCount, joinNonEmpty } from './format.ts';
import { type CommonOptions, createCliClient } from './gateway-client.ts';
import { formatPeriod, formatPeriodOptions, type PeriodOptions, resolvePeriod } from './periods.ts';
import { formatWarning, printDiagnostic, printJson, printLine } from './terminal.ts';

type SuggestionOptions = CommonOptions & PeriodOptions & { client?: string };

const CONDITION_LABELS: Record<keyof NonNullable<TimesheetRule['match']>, string> = {
  title: 'title contains',
  titleWords: 'title has',
  calendar: 'calendar',
  category: 'category',
  showAs: 'shown as',
  attendeeDomain: 'attendee at',
};

function formatRule({ match = {}, project }: TimesheetRule, getCalendarName: (id: string) => string): string {
  const conditions = Object.entries(match).map(
    ([key, value]) =>
      `${CONDITION_LABELS[key as keyof typeof match]} "${key === 'calendar' ? getCalendarName(value) : value}"`,
  );
  return joinNonEmpty([conditions.join(' and '), project && `(project ${project})`], ' ');
}

const formatSize = ({ entryCount, minutes }: Suggestion): string =>
  `${formatEntryCount(entryCount)}, ${formatHoursAndMinutes(minutes)} h`;

export async function listSuggestions(options: SuggestionOptions): Promise<void> {
  const client = createCliClient(options);
  const period = resolvePeriod(options);
  const { items, warnings } = await client.listSuggestions(period);
  for (const warning of warnings) printDiagnostic(formatWarning(warning));
  if (options.json) return printJson(items);
  const periodOptions = formatPeriodOptions(period);
  if (items.length === 0)
    return printDiagnostic(
      `There are no suggestions from ${formatPeriod(period)}. \`calbus entries --unassigned ${periodOptions}\` lists any unassigned time.`,
    );
  const getCalendarName = createCalendarNameLookup(await client.all('listCalendars'));
  for (const suggestion of items) {
    const { id, client: clientName, isNewClient, rules, sampleTitles } = suggestion;
    await printLine(
      `${toShortId(id)}  ${clientName}${isNewClient ? ' (new client)' : ''}: ${formatSize(suggestion)}`,
    );
    await printLine(`  Rules:   ${rules.map((rule) => formatRule(rule, getCalendarName)).join('; ')}`);
    await printLine(`  Titles:  ${sampleTitles.join('; ')}`);
  }
  printDiagnostic(`Accept them with \`calbus suggestions accept ID... ${periodOptions}\`.`);
}

export async function acceptSuggestions(ids: string[], options: SuggestionOptions): Promise<void> {
  const client = createCliClient(options);
  const period = resolvePeriod(options);
  const { items } = await client.listSuggestions(period);
  const fullIds = ids.map((requestedId) => {
    const [match, ...otherMatches] = items.filter(({ id }) => [id, toShortId(id)].includes(requestedId));
    if (match && otherMatches.length === 0) return match.id;
    throw new Error(
      `"${requestedId}" does not identify a suggestion from ${formatPeriod(period)}. Pass the period that listed it, or list them again.`,
    );
  });
  const acceptedSuggestions = [];
  for (const id of new Set(fullIds)) {
    const { suggestion } = await client.acceptSuggestion({ ...period, id, client: options.client });
    acceptedSuggestions.push(suggestion);
    if (!options.json)
      await printLine(`Accepted ${toShortId(id)} for ${suggestion.client}: ${formatSize(suggestion)}.`);
  }
  if (options.json) await printJson(acceptedSuggestions);
}
