import { getOccurrenceKey, type TimesheetRule } from '@calbus/protocol';
import {
  createRulePredicate,
  getSummary,
  type OccurrenceReader,
  type SourceOccurrence,
  type TimesheetCalendar,
} from '@calbus/timesheet';
import type { Entry } from '../evidence/load-evidence.ts';

/** The timesheet compares calendars that share events, so its result then depends on all their occurrences. */
function hasSharedEvents(occurrences: SourceOccurrence[]): boolean {
  const calendarIdsByUid = new Map<string | null, string | undefined>();
  return occurrences.some(
    ({ uid, calendarId }) => calendarIdsByUid.getOrInsert(uid, calendarId) !== calendarId,
  );
}

/**
 * Returns a function that creates a reader without the entries that stay unassigned after `rules` are appended.
 * Unassigned time never reduces a client's, so the clients' minutes are the same and take less time to calculate.
 */
export function createReducedReaderFactory(
  readOccurrences: OccurrenceReader,
  allOccurrences: SourceOccurrence[],
  entries: Entry[],
  calendars: TimesheetCalendar[] = [],
): (rules: TimesheetRule[]) => OccurrenceReader {
  if (hasSharedEvents(allOccurrences)) return () => readOccurrences;
  const getKey = (occurrence: SourceOccurrence): string =>
    getOccurrenceKey({ uid: occurrence.uid, start: occurrence.start, summary: getSummary(occurrence) });
  const unassignedByKey = new Map(
    entries.flatMap((entry) =>
      entry.decision || entry.isAdjusted ? [] : entry.copies.map((copy) => [getKey(copy), entry] as const),
    ),
  );
  const entriesByOccurrence = new Map<SourceOccurrence, Entry | undefined>();

  return (rules) => {
    const predicates = rules.map(({ match }) => createRulePredicate(match, calendars));
    function isRequired(occurrence: SourceOccurrence): boolean {
      const entry = entriesByOccurrence.getOrInsertComputed(occurrence, () =>
        unassignedByKey.get(getKey(occurrence)),
      );
      return (
        !entry || predicates.some((isMatch) => entry.copies.some((copy) => isMatch(copy, entry.title.key)))
      );
    }
    return async (window) => (await Array.fromAsync(await readOccurrences(window))).filter(isRequired);
  };
}
