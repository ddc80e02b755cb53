import { getOccurrenceKey, type LeftOut, type TimesheetEntry } from '@calbus/protocol';
import {
  buildTimesheet,
  compareText,
  createAssigner,
  createTagParser,
  getSummary,
  OccurrenceCache,
  type OccurrenceReader,
  parseTitlePrefix,
  type SourceOccurrence,
  type TimesheetRequest,
} from '@calbus/timesheet';
import { getDistinct } from '../collections.ts';
import { parseTitle, type Title } from './title.ts';
import { createOffHoursPredicate } from './working-hours.ts';

/** What has assigned an entry. `personal` is an exclusion, or an adjustment that bills no client. */
export type Decision =
  | { source: 'adjustment' | 'listed_tag' | 'unlisted_tag'; client: string }
  | { source: 'rule'; client: string; ruleIndex: number }
  | { source: 'personal'; client?: undefined };

/** A timesheet entry, or an excluded occurrence, with the fields that rules can match. */
export interface Entry {
  /** Undefined for an excluded occurrence. */
  id: string | undefined;
  date: string;
  minutes: number;
  /** Entries with equal titles share the object. */
  title: Title;
  /** One for each calendar that has the occurrence. */
  copies: SourceOccurrence[];
  /** The organizer's and the attendees', in lower case. */
  addresses: string[];
  decision: Decision | undefined;
  /** An appended rule that matches the entry would set its client. */
  isReachable: boolean;
  isAdjusted: boolean;
  isOffHours: boolean;
}

const getTitleText = (copy: SourceOccurrence): string => parseTitlePrefix(getSummary(copy) ?? '').title;

function listAddresses(copies: SourceOccurrence[]): string[] {
  const participants = copies.flatMap(({ organizer, attendees }) => [organizer, ...attendees]);
  return getDistinct(participants.flatMap((participant) => participant?.email?.toLowerCase() ?? []));
}

/** Calculates the timesheet of `request`, and returns its calendar entries in chronological order. */
export async function loadEvidence(
  request: TimesheetRequest,
  readOccurrences: OccurrenceReader,
): Promise<Entry[]> {
  const { settings, calendars = [] } = request;
  const cache = new OccurrenceCache(readOccurrences);
  const timesheet = await buildTimesheet(request, cache.readOccurrences);
  const copiesByKey = Map.groupBy(cache.listOccurrences(), (copy) =>
    getOccurrenceKey({ uid: copy.uid, start: copy.start, summary: getSummary(copy) }),
  );
  const assignOccurrence = createAssigner(settings, calendars);
  const parseTag = createTagParser(settings);
  const isOffHours = createOffHoursPredicate(timesheet, settings);
  const confirmedKeys = new Set(
    timesheet.settledReview.flatMap(({ code, occurrence }) =>
      code === 'ambiguous_client' && occurrence ? getOccurrenceKey(occurrence) : [],
    ),
  );
  const titlesByText = new Map<string, Title>();

  function classifyRow(
    row: TimesheetEntry | LeftOut,
    copies: SourceOccurrence[],
    titleText: string,
  ): Pick<Entry, 'decision' | 'isReachable'> {
    const { client, adjustment } = row;
    if ('reason' in row || adjustment?.client === null)
      return { decision: { source: 'personal' }, isReachable: false };
    const isConfirmed = row.occurrence !== null && confirmedKeys.has(getOccurrenceKey(row.occurrence));
    if (client !== null && (adjustment?.client !== undefined || row.flags.includes('locked') || isConfirmed))
      return { decision: { source: 'adjustment', client }, isReachable: false };
    const assignments = copies.map((copy) => assignOccurrence(copy, getTitleText(copy)));
    const rank = Math.min(...assignments.flatMap(({ isExcluded, rank }) => (isExcluded ? [] : rank)));
    const hasRule = rank >= 0 && rank < settings.rules.length;
    if (client === null) {
      const isBillable = adjustment?.billable ?? assignments.every(({ billable }) => billable);
      return { decision: isBillable ? undefined : { source: 'personal' }, isReachable: !hasRule };
    }
    if (hasRule) return { decision: { source: 'rule', client, ruleIndex: rank }, isReachable: false };
    // Once any client is listed, rules outrank the tags of the others.
    const isListed = parseTag(titleText)?.isListed === true;
    return { decision: { source: isListed ? 'listed_tag' : 'unlisted_tag', client }, isReachable: !isListed };
  }

  const rows = [
    ...timesheet.entries.filter(({ correction }) => !correction),
    ...timesheet.leftOut.filter(({ reason }) => reason === 'excluded'),
  ];
  const entries = rows.flatMap((row): Entry | [] => {
    const { occurrence, date } = row;
    const copies = occurrence && copiesByKey.get(getOccurrenceKey(occurrence));
    if (!copies) return [];
    const titleText = parseTitlePrefix(occurrence.summary ?? '').title;
    return {
      id: 'id' in row ? row.id : undefined,
      date,
      minutes: 'id' in row ? row.minutes + row.overlapMinutes : 0,
      title: titlesByText.getOrInsertComputed(titleText, parseTitle),
      copies,
      addresses: listAddresses(copies),
      isAdjusted: row.adjustment !== null,
      isOffHours: isOffHours(row),
      ...classifyRow(row, copies, titleText),
    };
  });
  return entries.sort((a, b) => compareText(a.date, b.date));
}

/**
 * Omits each entry from `date` on that equals an earlier one of its series. Endless series would otherwise outweigh
 * the single events, which are rarely scheduled far ahead.
 */
export function omitLaterRepetitions(entries: Entry[], date: string): Entry[] {
  const seenKeys = new Set<string>();
  return entries.filter((entry) => {
    const { copies, title, addresses, decision } = entry;
    const key = JSON.stringify([copies[0]?.uid, copies[0]?.categories, title.key, addresses, decision]);
    const isRepetition = seenKeys.has(key);
    seenKeys.add(key);
    return entry.date < date || !isRepetition;
  });
}
