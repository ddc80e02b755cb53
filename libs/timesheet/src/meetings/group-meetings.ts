import { compareText } from '../work-item.ts';
import type { MeetingCopy } from './meeting-copies.ts';

/** The copies of one occurrence. The first is counted, and the others are duplicates. */
export type Meeting = [MeetingCopy, ...MeetingCopy[]];

function compareByPreference(a: MeetingCopy, b: MeetingCopy): number {
  return (
    Number(a.question !== undefined) - Number(b.question !== undefined) ||
    Number(a.assignment.isExcluded) - Number(b.assignment.isExcluded) ||
    a.assignment.rank - b.assignment.rank ||
    Number(a.isArchived) - Number(b.isArchived) ||
    compareText(a.occurrence.calendarId, b.occurrence.calendarId) ||
    compareText(b.occurrence.end, a.occurrence.end)
  );
}

export function groupMeetings(copies: MeetingCopy[]): Meeting[] {
  const meetings = [...Map.groupBy(copies, ({ key }) => key).values()];
  for (const meeting of meetings) if (meeting.length > 1) meeting.sort(compareByPreference);
  return meetings as Meeting[];
}
