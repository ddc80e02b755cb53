import { type AdjustedOccurrence, getOccurrenceKey, type TimesheetRule } from '@calbus/protocol';
import type { CalculationContext } from '../calculation-context.ts';
import type { Meeting } from './group-meetings.ts';
import type { CopyFactory, MeetingCopy } from './meeting-copies.ts';
import type { MeetingIndex } from './meeting-index.ts';

export interface AdjustmentMatches {
  adjustmentByMeeting: Map<Meeting, AdjustedOccurrence>;
  /** One meeting for each adjustment whose occurrence no longer exists, with `question` set. */
  orphanedMeetings: Meeting[];
}

const UNASSIGNED_FIELDS = { client: null, project: null, billable: true, isExcluded: false };

const isMatchUnknown = ({ match }: TimesheetRule): boolean =>
  match?.category !== undefined || match?.attendeeDomain !== undefined;

/** A reference records no CLASS, categories or attendees, so the copy is private, and may be unassigned. */
function createOrphanedCopy(
  { occurrence, adjustment }: AdjustedOccurrence,
  removalId: string | undefined,
  createCopy: CopyFactory,
  { reviewList, settings }: CalculationContext,
): MeetingCopy {
  const { id: occurrenceId, start, end = start } = occurrence;
  const allDay = !start.endsWith('Z');
  const isEndValid = end >= start && end.endsWith('Z') !== allDay && !Number.isNaN(Date.parse(end));
  const source = { ...occurrence, occurrenceId, end: isEndValid ? end : start, allDay };
  const id = reviewList.createId('adjustment', [
    occurrence.calendarId,
    occurrenceId ?? getOccurrenceKey(occurrence),
    removalId,
  ]);
  const copy = createCopy({ ...source, categories: [], organizer: null, attendees: [], isPrivate: true });
  const { assignment } = copy;
  const isClientUnknown =
    adjustment.client === undefined &&
    settings.rules.some((rule, index) => index < assignment.rank && isMatchUnknown(rule));
  const detail = isClientUnknown ? ' Its client is unknown, so assign the restored entry.' : '';
  return {
    ...copy,
    assignment: isClientUnknown ? { ...assignment, ...UNASSIGNED_FIELDS } : assignment,
    question: { id, code: 'orphaned_adjustment', detail, isCounted: reviewList.isCounted(id, false) },
  };
}

/** If several adjustments denote one meeting, an exact match takes precedence, and then the newest. */
export async function matchAdjustments(
  adjustments: AdjustedOccurrence[],
  meetingIndex: MeetingIndex,
  createCopy: CopyFactory,
  context: CalculationContext,
): Promise<AdjustmentMatches> {
  const { days, isCalendarAbsent } = context;
  const exactMatches = new Map<Meeting, AdjustedOccurrence>();
  const adjustmentByMeeting = new Map<Meeting, AdjustedOccurrence>();
  const orphanedMeetings: Meeting[] = [];
  for (const adjusted of adjustments) {
    const { occurrence } = adjusted;
    const match = await meetingIndex.findMeeting(occurrence);
    // An exclusion must not pass from a deleted duplicate to the event that remains.
    const isAmbiguous = match?.isContentMatch && occurrence.id && adjusted.adjustment.excluded;
    if (match && !isAmbiguous) {
      (match.isExact ? exactMatches : adjustmentByMeeting).getOrInsert(match.meeting, adjusted);
      continue;
    }
    // Comparing text first avoids converting a stored date that is out of range.
    const startDate = occurrence.start.slice(0, 10);
    if (!days.periods.some(({ from, to }) => from <= startDate && startDate <= to)) continue;
    const start = days.parseInstant(occurrence.start);
    if (days.getOverlappingDays(start, start).length === 0) continue;
    if (!match && isCalendarAbsent(occurrence.calendarId)) continue;
    if (await meetingIndex.existsElsewhere(occurrence)) continue;
    const removalId = await meetingIndex.findRemovalId(occurrence);
    const orphanedMeeting: Meeting = [createOrphanedCopy(adjusted, removalId, createCopy, context)];
    orphanedMeetings.push(orphanedMeeting);
    adjustmentByMeeting.set(orphanedMeeting, adjusted);
  }
  for (const [meeting, adjusted] of exactMatches) adjustmentByMeeting.set(meeting, adjusted);
  return { adjustmentByMeeting, orphanedMeetings };
}
