import { foldCase, getOccurrenceKey, type RuleMatches, type Timesheet } from '@calbus/protocol';
import { createAssigner, createRulePredicate } from '../assigner.ts';
import { getSummary } from '../meetings/meeting-copies.ts';
import type { SourceOccurrence } from '../occurrence-reader.ts';
import type { TimesheetRequest } from '../timesheet-request.ts';
import { parseTitlePrefix } from '../title-prefixes.ts';
import { isMatchImplied } from './implied-match.ts';

/** Returns the rows that a rule can assign, once each. The last of `timesheets` supplies a row's adjustment. */
function listAssignableRows(timesheets: Timesheet[]) {
  const rowsById = new Map<string, { key: string; isAdjusted: boolean }>();
  for (const { entries, leftOut } of timesheets) {
    const rows = [
      ...entries.filter(({ correction }) => !correction),
      ...leftOut.filter(({ reason }) => reason === 'excluded'),
    ];
    for (const { date, occurrence, adjustment } of rows) {
      if (!occurrence) continue;
      const key = getOccurrenceKey(occurrence);
      const isAdjusted = adjustment?.client !== undefined || adjustment?.excluded === true;
      rowsById.set(`${date}/${key}`, { key, isAdjusted });
    }
  }
  return rowsById.values();
}

/** Counts the rows of `timesheets` that the rule at `ruleIndex` matches, by what assigns them under `settings`. */
export function countRuleMatches(
  { settings, calendars = [] }: TimesheetRequest,
  ruleIndex: number,
  timesheets: Timesheet[],
  occurrences: SourceOccurrence[],
): RuleMatches {
  const { match } = settings.rules[ruleIndex] ?? {};
  const isMatch = createRulePredicate(match, calendars);
  const assignOccurrence = createAssigner(settings, calendars);
  const getTitle = (copy: SourceOccurrence): string => parseTitlePrefix(getSummary(copy) ?? '').title;
  const copiesByKey = Map.groupBy(occurrences, (copy) =>
    getOccurrenceKey({ uid: copy.uid, start: copy.start, summary: getSummary(copy) }),
  );

  let [entryCount, overriddenEntryCount] = [0, 0];
  const entryCountsByRule = new Map<number, number>();
  for (const { key, isAdjusted } of listAssignableRows(timesheets)) {
    const copies = copiesByKey.get(key) ?? [];
    if (!copies.some((copy) => isMatch(copy, foldCase(getTitle(copy))))) continue;
    entryCount++;
    const rank = Math.min(...copies.map((copy) => assignOccurrence(copy, getTitle(copy)).rank));
    if (isAdjusted || rank < 0) overriddenEntryCount++;
    else if (rank < ruleIndex) entryCountsByRule.set(rank, (entryCountsByRule.get(rank) ?? 0) + 1);
  }
  const coveringIndex = settings.rules
    .slice(0, ruleIndex)
    .findIndex((earlierRule) => isMatchImplied(earlierRule.match, match, calendars));
  return {
    entryCount,
    overriddenEntryCount,
    shadowedBy: [...entryCountsByRule]
      .sort(([a], [b]) => a - b)
      .map(([earlierIndex, count]) => ({ ruleIndex: earlierIndex, entryCount: count })),
    unreachableAfter: coveringIndex < 0 ? null : coveringIndex,
  };
}
