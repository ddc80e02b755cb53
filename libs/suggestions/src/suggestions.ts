import { hash } from 'node:crypto';
import { foldCase, Name, type Suggestion, type Suggestions } from '@calbus/protocol';
import {
  addDays,
  buildTimesheet,
  compareText,
  MAX_PERIOD_DAYS,
  OccurrenceCache,
  type OccurrenceReader,
  sumBy,
  type TimesheetRequest,
  validatePeriod,
} from '@calbus/timesheet';
import { attributeEntries } from './clients/attribute-entries.ts';
import { type Attribution, sumMinutes } from './clients/attribution.ts';
import { getDistinct, rankByFrequency } from './collections.ts';
import { analyzeDomains } from './domains/analyze-domains.ts';
import { type Entry, loadEvidence, omitLaterRepetitions } from './evidence/load-evidence.ts';
import { RuleBuilder } from './rules/build-rules.ts';
import { createReducedReaderFactory } from './rules/reduced-reader.ts';
import { createSpanWarning, findRuleSpans } from './rules/spanned-domains.ts';

/** A shorter period is extended into the past, since rules apply there too. */
const MIN_EVIDENCE_DAYS = 183;
/** Rules also apply to the events that are scheduled after the period. */
const LATER_EVIDENCE_DAYS = 92;
/** Each suggestion costs one calculation of the timesheet. */
const MAX_SUGGESTIONS = 20;
const MAX_SAMPLE_TITLES = 5;

/** A suggestion before its effect is measured. */
interface Draft extends Omit<Suggestion, 'entryCount' | 'minutes' | 'sampleTitles'> {
  /** The IDs of the unassigned entries that `rules` may assign. */
  targetIds: Set<string | undefined>;
}

function createDrafts(
  { from, to, settings, calendars = [] }: TimesheetRequest,
  attribution: Attribution,
): Draft[] {
  const ruleBuilder = new RuleBuilder(attribution, calendars);
  const listedNames = new Set(settings.clients.map(({ name }) => foldCase(name)));
  return [...attribution.groupByPlausibleOwner()]
    .flatMap(([client, entries]) => {
      const targets = entries.filter(
        ({ date, decision, isReachable }) => date >= from && date < to && !decision && isReachable,
      );
      if (targets.length === 0 || !Name.safeParse(client.name).success) return [];
      return { client, entries, targets, minutes: sumMinutes(targets) };
    })
    .sort((a, b) => b.minutes - a.minutes)
    .slice(0, MAX_SUGGESTIONS)
    .flatMap(({ client, entries, targets }) => {
      const { name } = client;
      const { exceptions, matches, sources } = ruleBuilder.buildRules(client, targets);
      if (matches.length === 0) return [];
      const isDecided = entries.some(({ decision }) => decision);
      return {
        // Without the exceptions, because accepting another suggestion can make one unnecessary.
        id: hash('sha256', JSON.stringify([name, matches])).slice(0, 16),
        client: name,
        isNewClient: !listedNames.has(foldCase(name)),
        rules: [
          ...exceptions.map((match) => ({ match })),
          ...matches.map((match) => ({ match, client: name })),
        ],
        sources: getDistinct([...sources, ...(isDecided ? (['earlier_decision'] as const) : [])]),
        targetIds: new Set(targets.map(({ id }) => id)),
      };
    });
}

/**
 * Calculates the timesheet with the draft's rules appended. Returns undefined if they assign nothing, or change
 * the client of any entry that is not a target.
 */
async function measureDraft(
  { targetIds, ...draft }: Draft,
  request: TimesheetRequest,
  entriesById: Map<string | undefined, Entry>,
  readOccurrences: OccurrenceReader,
): Promise<Suggestion | undefined> {
  const settings = { ...request.settings, rules: [...request.settings.rules, ...draft.rules] };
  const timesheet = await buildTimesheet({ ...request, settings }, readOccurrences);
  const changed = timesheet.entries.filter(({ id, client }) => {
    const entry = entriesById.get(id);
    return entry && foldCase(entry.decision?.client ?? '') !== foldCase(client ?? '');
  });
  if (changed.length === 0 || !changed.every(({ id }) => targetIds.has(id))) return undefined;
  return {
    ...draft,
    entryCount: changed.length,
    minutes: sumBy(changed, ({ minutes }) => Math.round(minutes * 60)) / 60,
    sampleTitles: rankByFrequency(changed.map(({ title }) => title))
      .slice(0, MAX_SAMPLE_TITLES)
      .map(([title]) => title),
  };
}

async function analyzePeriod(request: TimesheetRequest, readOccurrences: OccurrenceReader) {
  validatePeriod(request);
  const [from = request.from] = [request.from, addDays(request.to, -MIN_EVIDENCE_DAYS)].sort();
  const [to = request.to] = [addDays(request.to, LATER_EVIDENCE_DAYS), addDays(from, MAX_PERIOD_DAYS)].sort();
  const entries = omitLaterRepetitions(
    await loadEvidence({ ...request, from, to }, readOccurrences),
    request.to,
  );
  const analysis = await analyzeDomains(request, entries);
  const spans = findRuleSpans(request, entries, analysis);
  const disputedEntries = new Set(
    entries.filter(({ decision }) => decision?.source === 'rule' && spans.has(decision.ruleIndex)),
  );
  const attribution = attributeEntries(request, entries, analysis, disputedEntries);
  const entriesById = new Map(entries.map((entry) => [entry.id, entry]));
  return { entries, entriesById, spans, drafts: createDrafts(request, attribution) };
}

export async function listSuggestions(
  request: TimesheetRequest,
  readSource: OccurrenceReader,
): Promise<Suggestions> {
  const cache = new OccurrenceCache(readSource);
  const { readOccurrences } = cache;
  const { entries, entriesById, spans, drafts } = await analyzePeriod(request, readOccurrences);
  const createReader = createReducedReaderFactory(
    readOccurrences,
    cache.listOccurrences(),
    entries,
    request.calendars,
  );
  const items: Suggestion[] = [];
  for (const draft of drafts) {
    const suggestion = await measureDraft(draft, request, entriesById, createReader(draft.rules));
    if (suggestion) items.push(suggestion);
  }
  return {
    items: items.sort((a, b) => b.minutes - a.minutes || compareText(a.client, b.client)),
    warnings: [...spans].map(([ruleIndex, domains]) =>
      createSpanWarning(request.settings.rules[ruleIndex] ?? {}, ruleIndex, domains),
    ),
  };
}

/** Returns the item of `listSuggestions` that has `id`, and the clients that title tags name but the settings do not list. */
export async function findSuggestion(
  request: TimesheetRequest,
  id: string,
  readSource: OccurrenceReader,
): Promise<{ suggestion: Suggestion; taggedClients: string[] } | undefined> {
  const { readOccurrences } = new OccurrenceCache(readSource);
  const { entries, entriesById, drafts } = await analyzePeriod(request, readOccurrences);
  const draft = drafts.find((candidate) => candidate.id === id);
  const suggestion = draft && (await measureDraft(draft, request, entriesById, readOccurrences));
  const taggedClients = entries.flatMap(({ decision }) =>
    decision?.source === 'unlisted_tag' ? decision.client : [],
  );
  return suggestion && { suggestion, taggedClients: getDistinct(taggedClients) };
}
