import type { LockDifference, ReviewItem, Timesheet, TimesheetEntry } from '@calbus/protocol';
import { formatDay, formatTimeRange } from '../format/times.ts';
import { createReviewLookup } from '../review/review-lookup.ts';
import { getSettledLabel } from '../review/review-texts.ts';
import { formatRate } from './entry-terms.ts';
import { UNASSIGNED_LABEL } from './totals.ts';

type TimeSlot = Pick<TimesheetEntry, 'date' | 'start' | 'end'>;

/** Returns a function that finds the review item that carries a difference forward, if there is one. */
export function createDifferenceItemLookup({ review, settledReview }: Timesheet) {
  const findItems = createReviewLookup(
    [...review, ...settledReview].filter(({ code }) => code === 'lock_difference'),
  );
  return ({ lockId, before, after }: LockDifference): ReviewItem | undefined =>
    [after, before]
      .flatMap((entry) => (entry ? findItems(entry) : []))
      .find((item) => item.lockId === lockId);
}

export function formatDifferenceOutcome(item: ReviewItem | undefined): string {
  if (!item) return 'Nothing to carry forward';
  return item.decision ? getSettledLabel(item.code, item.decision) : 'Waiting for you under Review';
}

export function formatDifferenceType({ type, before, after, movedTo }: LockDifference): string {
  if (movedTo) return movedTo.client === before?.client ? 'Moved' : 'Reassigned';
  if (!before || !after) return type === 'added' ? 'Added' : 'Removed';
  const isMoved = before.date !== after.date || (before.start !== after.start && before.end !== after.end);
  return isMoved ? 'Moved' : 'Changed';
}

/** Returns a line for each field that differs, other than hours and amount. */
export function formatChangedFields({ before, after, movedTo }: LockDifference, timeZone: string): string[] {
  if (!before) return [];
  const formatSlot = ({ date, start, end }: TimeSlot): string =>
    start && end ? `${formatDay(date)}, ${formatTimeRange(start, end, timeZone)}` : formatDay(date);
  const formatters: Record<string, (entry: TimesheetEntry) => string> = {
    When: formatSlot,
    Title: ({ title }) => title || '(No title)',
    Client: ({ client }) => client ?? UNASSIGNED_LABEL,
    Project: ({ project }) => project ?? 'None',
    Rate: formatRate,
  };
  const current = after ?? { ...before, ...movedTo };
  return Object.entries(formatters)
    .filter(([, formatField]) => formatField(before) !== formatField(current))
    .map(([label, formatField]) => `${label}: ${formatField(before)} → ${formatField(current)}`);
}
