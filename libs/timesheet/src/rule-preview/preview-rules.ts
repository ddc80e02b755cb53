import type { LockDifference, RulePreview, Timesheet, TimesheetEntry } from '@calbus/protocol';
import { LockIndex } from '../locks/lock-index.ts';
import { NameNormalizer } from '../name-normalizer.ts';
import type { OccurrenceReader } from '../occurrence-reader.ts';
import { createPercentLookup } from '../terms/discounts.ts';
import { buildTimesheet } from '../timesheet.ts';
import type { TimesheetRequest } from '../timesheet-request.ts';
import { compareTotals } from './compare-totals.ts';
import { OccurrenceCache } from './occurrence-cache.ts';
import { countRuleMatches } from './rule-matches.ts';

export interface RuleProposal extends Pick<TimesheetRequest, 'adjustments'> {
  rules: TimesheetRequest['settings']['rules'];
  /** The index in `rules` of the rule whose matches are counted. */
  ruleIndex?: number | undefined;
}

/** Returns the number of keys that only one of the maps has, or whose values differ. */
function countChangedKeys(before: Map<string, string>, after: Map<string, string>): number {
  const keys = new Set([...before.keys(), ...after.keys()]);
  return [...keys].filter((key) => before.get(key) !== after.get(key)).length;
}

const serializeAssignment = ({ client, project, billable }: TimesheetEntry): string =>
  JSON.stringify([client, project, billable]);

const indexAssignments = ({ entries }: Timesheet) =>
  new Map(entries.map((entry) => [entry.id, serializeAssignment(entry)]));

const toDifferenceState = ({ before, after }: LockDifference): [entryId: string, state: string] => [
  (before ?? after)?.id ?? '',
  after ? `${serializeAssignment(after)} ${after.billedMinutes}` : 'removed',
];

/** An entry that moves between two locked clients has two differences, and one key. */
function indexDifferences({ differences }: Timesheet): Map<string, string> {
  const statesByEntryId = new Map<string, string>();
  for (const [entryId, state] of differences.map(toDifferenceState))
    statesByEntryId.set(entryId, `${statesByEntryId.get(entryId) ?? ''}\n${state}`);
  return statesByEntryId;
}

/** Calculates the timesheet of `request` as it is and with `proposal`, and returns how they differ. */
export async function previewRules(
  request: TimesheetRequest,
  { rules, ruleIndex, adjustments = request.adjustments }: RuleProposal,
  readOccurrences: OccurrenceReader,
): Promise<Omit<RulePreview, 'etag'>> {
  const cache = new OccurrenceCache(readOccurrences);
  const storedRequest = { ...request, now: request.now ?? new Date() };
  const proposedRequest = { ...storedRequest, adjustments, settings: { ...request.settings, rules } };
  const before = await buildTimesheet(storedRequest, cache.readOccurrences);
  const after = await buildTimesheet(proposedRequest, cache.readOccurrences);
  const lockIndex = new LockIndex(request.locks ?? [], new NameNormalizer(request.settings));
  const getPercent = createPercentLookup(request.settings.clients, lockIndex);
  return {
    from: request.from,
    to: request.to,
    changedEntryCount: countChangedKeys(indexAssignments(before), indexAssignments(after)),
    lockDifferenceCount: countChangedKeys(indexDifferences(before), indexDifferences(after)),
    totals: compareTotals(
      [...before.entries, ...before.charges],
      [...after.entries, ...after.charges],
      getPercent,
    ),
    matches:
      ruleIndex === undefined
        ? null
        : countRuleMatches(proposedRequest, ruleIndex, [before, after], cache.listOccurrences()),
  };
}
