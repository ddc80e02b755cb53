import type { CalculationContext } from '../calculation-context.ts';
import { isGoogleFeed, type TimesheetCalendar } from '../calendars.ts';
import { compareText } from '../work-item.ts';
import type { MeetingCopy } from './meeting-copies.ts';

/** An upload is a snapshot of another calendar if that has at least this fraction of its occurrences. */
const MIN_SHARED_RATIO = 0.5;

/** Feeds sort first, in their given order, and then uploads from the newest. */
function compareByRecency(a: TimesheetCalendar, b: TimesheetCalendar): number {
  if (!a.isUpload || !b.isUpload) return Number(a.isUpload ?? false) - Number(b.isUpload ?? false);
  return compareText(b.lastSuccessAt ?? '', a.lastSuccessAt ?? '');
}

const haveSameGoogleName = (a: TimesheetCalendar, b: TimesheetCalendar): boolean =>
  Boolean(a.feedName) && a.feedName === b.feedName && isGoogleFeed(a) && isGoogleFeed(b);

/** Unrelated feeds can share a simple UID, so the same identity is not enough. */
const isSameMeeting = (a: MeetingCopy, b: MeetingCopy): boolean =>
  a.occurrence.summary === b.occurrence.summary || a.key === b.key;

/**
 * Finds copies that a more recent calendar contradicts. A copy in an uploaded snapshot is superseded by that
 * calendar's copy. Any other contradiction sets `question`.
 */
export function markOutdatedCopies(
  copies: MeetingCopy[],
  { calendars, reviewList }: CalculationContext,
): void {
  if (calendars.length < 2) return;
  const identifiedCopies = copies.filter(
    ({ occurrence, question }) => occurrence.id && question?.isCounted !== false,
  );
  const copiesByCalendar = Map.groupBy(identifiedCopies, ({ occurrence }) => occurrence.calendarId);
  const sortedCalendars = calendars.toSorted(compareByRecency);
  /** Holds the copies of the calendars visited so far, which are the more recent ones. */
  const recentCopiesById = new Map<string | undefined, MeetingCopy[]>();
  const getRecentCopies = ({ occurrence }: MeetingCopy): MeetingCopy[] =>
    recentCopiesById.get(occurrence.id) ?? [];

  function findOriginalCalendar(upload: TimesheetCalendar, index: number, uploadCopies: MeetingCopy[]) {
    const sharedCopies = uploadCopies.flatMap((copy) =>
      getRecentCopies(copy).filter((other) => isSameMeeting(copy, other)),
    );
    const sharedByCalendar = Map.groupBy(sharedCopies, ({ occurrence }) => occurrence.calendarId);
    return sortedCalendars
      .slice(0, index)
      .find(
        (calendar) =>
          haveSameGoogleName(upload, calendar) ||
          (sharedByCalendar.get(calendar.id)?.length ?? 0) >= MIN_SHARED_RATIO * uploadCopies.length,
      );
  }

  function setQuestion(copy: MeetingCopy, detail: string, isCountedByDefault: boolean): void {
    const { calendarId, start, end } = copy.occurrence;
    const id = reviewList.createId('copy', [calendarId, copy.occurrence.id, start, end]);
    copy.question = {
      id,
      code: 'outdated_copy',
      detail,
      isCounted: reviewList.isCounted(id, isCountedByDefault),
    };
  }

  for (const [index, calendar] of sortedCalendars.entries()) {
    const calendarCopies = copiesByCalendar.get(calendar.id);
    if (!calendarCopies) continue;
    const original = calendar.isUpload ? findOriginalCalendar(calendar, index, calendarCopies) : undefined;
    for (const copy of calendarCopies) {
      const recentCopies = getRecentCopies(copy);
      if (original) {
        copy.isSuperseded = recentCopies.some(
          ({ key, occurrence }) => key === copy.key || occurrence.calendarId === original.id,
        );
        // Any other calendar may be a window or a partial export, which omits events that did take place.
        const isOriginalComplete = isGoogleFeed(original);
        if (!copy.isSuperseded)
          setQuestion(
            copy,
            'is in an uploaded file, but not in a more recent copy of that calendar',
            !isOriginalComplete,
          );
        continue;
      }
      const recentCopy = recentCopies.find((other) => isSameMeeting(copy, other));
      if (recentCopy && (recentCopy.key !== copy.key || recentCopy.occurrence.end !== copy.occurrence.end))
        setQuestion(
          copy,
          'has a different time in another of your calendars, and only that time is billed',
          false,
        );
    }
    for (const copy of calendarCopies)
      if (!copy.isSuperseded) recentCopiesById.getOrInsert(copy.occurrence.id, []).push(copy);
  }
}
