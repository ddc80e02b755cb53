import { expand } from '@calbus/ical';
import { getOccurrenceKey, type Suggestion, type TimesheetEntry, TimesheetSettings } from '@calbus/protocol';
import { applySuggestion, listSuggestions } from '@calbus/suggestions';
import {
  addDays,
  buildTimesheet,
  type OccurrenceReader,
  type SourceOccurrence,
  type TimesheetRequest,
} from '@calbus/timesheet';
import type { Quarter } from './quarter.ts';

const MAX_ACCEPTANCES = 50;
const FIRST_MONTH_DAYS = 31;

export interface FirstMonthResult {
  /** The quarter's `ambiguous_client` items. */
  reviewItemCount: number;
  /** Entries at the wrong client that have no such item. */
  wrongEntries: TimesheetEntry[];
}

export interface QuarterResult {
  entryCount: number;
  clientEntryCount: number;
  /** The accepted suggestions, under their suggested names. */
  suggestions: Suggestion[];
  /** Client entries that suggestions gave to their true client. */
  correctCount: number;
  /** Entries that suggestions gave to another client, including personal and internal ones. */
  wrongEntries: TimesheetEntry[];
  /** Acceptances, one selection for each client with leftover entries, and marking the rest as personal. */
  decisionCount: number;
  /** The same, with one decision for each client and distinct title among the leftover entries. */
  perTitleDecisionCount: number;
}

/** Returns the arguments of `listSuggestions`. The reader expands each window once. */
export function createInputs({ from, to, feeds, settings = {} }: Quarter): {
  request: TimesheetRequest;
  readOccurrences: OccurrenceReader;
} {
  const now = new Date(to);
  const calendars = Object.keys(feeds).map((name, index) => ({
    id: `calendar-${index}`,
    name,
    lastSuccessAt: now.toISOString(),
    failing: false,
  }));
  const occurrencesByWindow = new Map<string, Promise<SourceOccurrence[]>>();
  const expandFeeds = async (window: Parameters<OccurrenceReader>[0]): Promise<SourceOccurrence[]> => {
    const expansions = calendars.map(async ({ id, name }) => {
      const { occurrences } = await expand(Buffer.from(feeds[name] ?? ''), window);
      return occurrences.map((occurrence) => ({ ...occurrence, calendarId: id }));
    });
    return (await Promise.all(expansions)).flat();
  };
  return {
    request: { from, to, settings: TimesheetSettings.parse(settings), calendars, now },
    readOccurrences: (window) =>
      occurrencesByWindow.getOrInsertComputed(JSON.stringify(window), () => expandFeeds(window)),
  };
}

const findTrueClient = ({ clientsByUid }: Quarter, { occurrence }: TimesheetEntry): string | null =>
  clientsByUid[occurrence?.uid ?? ''] ?? null;

/**
 * Accepts the first suggestion until none is left, and rejects none. Each is accepted under the name of the client
 * that most of its entries belong to, so one that is mostly personal or internal time is entirely wrong.
 */
async function acceptAllSuggestions(
  quarter: Quarter,
  request: TimesheetRequest,
  readOccurrences: OccurrenceReader,
) {
  const getTrueClient = (entry: TimesheetEntry) => findTrueClient(quarter, entry);
  const listEntries = async (settings: TimesheetSettings) =>
    (await buildTimesheet({ ...request, settings }, readOccurrences)).entries;
  const suggestions: Suggestion[] = [];
  let { settings } = request;
  let entries = await listEntries(settings);

  while (suggestions.length < MAX_ACCEPTANCES) {
    const [suggestion] = (await listSuggestions({ ...request, settings }, readOccurrences)).items;
    if (!suggestion) break;
    const unassignedIds = new Set(entries.filter(({ client }) => client === null).map(({ id }) => id));
    const assignedEntries = (
      await listEntries({ ...settings, rules: [...settings.rules, ...suggestion.rules] })
    ).filter(({ id, client }) => client !== null && unassignedIds.has(id));
    const [[trueClient] = []] = [...Map.groupBy(assignedEntries, getTrueClient)].sort(
      ([, a], [, b]) => b.length - a.length,
    );
    ({ settings } = applySuggestion(
      settings,
      { suggestion, taggedClients: [] },
      trueClient ?? suggestion.client,
    ));
    suggestions.push(suggestion);
    entries = await listEntries(settings);
  }
  return { suggestions, settings, entries };
}

/** Accepts the suggestions of the first 31 days while no later event exists, and then calculates the whole quarter. */
export async function simulateFirstMonth(quarter: Quarter): Promise<FirstMonthResult> {
  const { request, readOccurrences } = createInputs(quarter);
  const to = addDays(request.from, FIRST_MONTH_DAYS);
  const readFirstMonth: OccurrenceReader = async (window) =>
    (await Array.fromAsync(await readOccurrences(window))).filter(({ start }) => start < to);
  const { settings } = await acceptAllSuggestions(quarter, { ...request, to }, readFirstMonth);
  const { entries, review } = await buildTimesheet({ ...request, settings }, readOccurrences);
  const questionedKeys = new Set(
    review.flatMap(({ code, occurrence }) =>
      code === 'ambiguous_client' && occurrence ? getOccurrenceKey(occurrence) : [],
    ),
  );
  const wrongEntries = entries.filter(
    (entry) =>
      entry.client !== null &&
      entry.client !== findTrueClient(quarter, entry) &&
      !(entry.occurrence && questionedKeys.has(getOccurrenceKey(entry.occurrence))),
  );
  return { reviewItemCount: questionedKeys.size, wrongEntries };
}

/** Accepts the suggestions of the whole quarter. */
export async function simulateUser(quarter: Quarter): Promise<QuarterResult> {
  const { request, readOccurrences } = createInputs(quarter);
  const getTrueClient = (entry: TimesheetEntry) => findTrueClient(quarter, entry);
  const { suggestions, entries } = await acceptAllSuggestions(quarter, request, readOccurrences);
  const clientEntries = entries.filter(getTrueClient);
  const leftovers = clientEntries.filter(({ client }) => client === null);
  const fixedDecisionCount =
    suggestions.length + Number(entries.some((entry) => !entry.client && !getTrueClient(entry)));
  return {
    entryCount: entries.length,
    clientEntryCount: clientEntries.length,
    suggestions,
    correctCount: clientEntries.filter((entry) => entry.client === getTrueClient(entry)).length,
    wrongEntries: entries.filter((entry) => entry.client !== null && entry.client !== getTrueClient(entry)),
    decisionCount: fixedDecisionCount + new Set(leftovers.map(getTrueClient)).size,
    perTitleDecisionCount:
      fixedDecisionCount + new Set(leftovers.map((entry) => `${getTrueClient(entry)}\n${entry.title}`)).size,
  };
}
