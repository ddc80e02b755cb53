import type { AdjustedOccurrence, LeftOut } from '@calbus/protocol';
import type { CalculationContext } from './calculation-context.ts';
import { createManualWorkItem, createMeetingWorkItem } from './create-work-items.ts';
import { groupMeetings, type Meeting } from './meetings/group-meetings.ts';
import { matchAdjustments } from './meetings/match-adjustments.ts';
import { createCopyFactory, loadMeetingCopies, type MeetingCopy } from './meetings/meeting-copies.ts';
import { MeetingIndex } from './meetings/meeting-index.ts';
import { markOutdatedCopies } from './meetings/outdated-copies.ts';
import type { AttendanceDoubt } from './meetings/participation.ts';
import { createRemovalQuestionFactory } from './meetings/removed-copies.ts';
import type { OccurrenceReader } from './occurrence-reader.ts';
import { listOtherClientHosts } from './review/ambiguous-clients.ts';
import { reviewExcludedOverlaps } from './review/excluded-overlaps.ts';
import { describeWorkItem, reviewWorkItem } from './review/work-item-questions.ts';
import type { TimesheetRequest } from './timesheet-request.ts';
import { isBillable, type Span, type WorkItem } from './work-item.ts';

export interface LoadedWorkItems {
  workItems: WorkItem[];
  leftOut: LeftOut[];
  /** Time that the user has deducted from whatever overlaps it. */
  deductedSpans: Span[];
  meetingIndex: MeetingIndex;
}

function getAttendanceDoubt(meeting: Meeting): AttendanceDoubt | undefined {
  // A title does not say who declined, so a copy without the prefix may be the user's.
  const hasDeclinedTitle = meeting.some(({ titleStatus }) => titleStatus === 'declined');
  if (hasDeclinedTitle && meeting.some(({ participation }) => participation !== 'declined'))
    return 'unclear_attendance';
  const doubts = meeting.flatMap(({ participation }) =>
    participation && participation !== 'declined' ? participation : [],
  );
  return doubts.includes('unclear_attendance') ? 'unclear_attendance' : doubts[0];
}

function getExclusionReason(
  { adjustment, secondsPerDay }: WorkItem,
  meeting: Meeting,
): LeftOut['reason'] | null {
  if (adjustment?.excluded) return 'excluded';
  if (adjustment?.excluded === undefined) {
    if (meeting[0].isWorkingLocation) return 'working_location';
    if (meeting.some(({ titleStatus }) => titleStatus === 'cancelled')) return 'cancelled';
    const isDeclined = meeting.some(({ participation }) => participation === 'declined');
    if (isDeclined && getAttendanceDoubt(meeting) !== 'unclear_attendance') return 'declined';
    if (meeting[0].assignment.isExcluded) return 'excluded';
  }
  return secondsPerDay === 0 ? 'all_day' : null;
}

/** Reads the occurrences of `context.days`, and applies rules, adjustments and review decisions to them. */
export async function loadWorkItems(
  { adjustments = [], manualEntries = [] }: TimesheetRequest,
  readOccurrences: OccurrenceReader,
  context: CalculationContext,
): Promise<LoadedWorkItems> {
  const { days, period, reviewList } = context;
  const createCopy = createCopyFactory(context);
  const copies = await loadMeetingCopies(readOccurrences, createCopy, context);
  const createRemovalQuestion = createRemovalQuestionFactory(context);
  for (const copy of copies)
    if (copy.removal) copy.question = createRemovalQuestion(copy.occurrence.calendarId, copy.removal);
  markOutdatedCopies(copies, context);
  const isCounted = ({ question, isSuperseded }: MeetingCopy): boolean =>
    !isSuperseded && question?.isCounted !== false;
  const meetings = groupMeetings(copies.filter(isCounted));
  const meetingIndex = new MeetingIndex(meetings, copies, context, readOccurrences, createRemovalQuestion);
  const { adjustmentByMeeting, orphanedMeetings } = await matchAdjustments(
    adjustments,
    meetingIndex,
    createCopy,
    context,
  );

  const workItems: WorkItem[] = [];
  const excludedItems: WorkItem[] = [];
  const leftOut: LeftOut[] = [];

  function addLeftOut(reason: LeftOut['reason'], copy: MeetingCopy, workItem: WorkItem): void {
    const [date] = days.getDatesInPeriod(workItem.start, workItem.end, period);
    const { title, client, adjustment } = workItem;
    const { start, end } = copy.occurrence;
    const occurrence = workItem.occurrence ?? copy.occurrence;
    if (date)
      leftOut.push({
        reason,
        date,
        start,
        end,
        title,
        client,
        occurrence,
        adjustment,
      });
  }

  function addMeeting(meeting: Meeting, adjusted?: AdjustedOccurrence): void {
    const [copy, ...duplicates] = meeting;
    const isPrivate = meeting.some((meetingCopy) => meetingCopy.isPrivate);
    const workItem = createMeetingWorkItem(copy, adjusted, isPrivate, context);
    for (const duplicate of duplicates)
      addLeftOut('duplicate', duplicate, createMeetingWorkItem(duplicate, adjusted, isPrivate, context));

    let reason = getExclusionReason(workItem, meeting);
    const { question } = copy;
    if (question && (question.code === 'orphaned_adjustment' || (reason === null && isBillable(workItem))))
      reviewList.addQuestion({ ...question, ...describeWorkItem(workItem, context) });
    if (question?.isCounted === false) return;
    const doubts = {
      attendanceDoubt: getAttendanceDoubt(meeting),
      overriddenTag: copy.assignment.overriddenTag,
      otherClientHosts: listOtherClientHosts(meeting, context),
    };
    if (reason === null && !reviewWorkItem(workItem, doubts, context)) reason = 'skipped';
    if (reason === 'excluded') excludedItems.push(workItem);
    if (reason === null) workItems.push(workItem);
    else addLeftOut(reason, copy, workItem);
  }

  for (const meeting of meetings) addMeeting(meeting, adjustmentByMeeting.get(meeting));
  const countedKeys = new Set(meetings.map(([{ key }]) => key));
  for (const meeting of orphanedMeetings) addMeeting(meeting, adjustmentByMeeting.get(meeting));
  for (const copy of copies) {
    if (copy.isSuperseded)
      addLeftOut('duplicate', copy, createMeetingWorkItem(copy, undefined, copy.isPrivate, context));
    else if (!isCounted(copy) && !(copy.removal && countedKeys.has(copy.key))) addMeeting([copy]);
  }
  for (const entry of manualEntries) {
    const workItem = createManualWorkItem(entry, context);
    if (reviewWorkItem(workItem, {}, context)) workItems.push(workItem);
  }
  const deductedSpans = reviewExcludedOverlaps(workItems, excludedItems, context);
  return { workItems, leftOut, deductedSpans, meetingIndex };
}
