import type { OccurrenceRef, ReviewDecision, ReviewItem, Timesheet } from '@calbus/protocol';
import { groupByOccurrence, isRemovalItem, listPendingReviewItems, sumBilledMinutes } from './oracle.ts';
import {
  formatSummary,
  getTrueMinutes,
  TIME_ZONE,
  type TrueCalendar,
  type TrueOccurrence,
  toWallTime,
} from './true-calendar.ts';

/** Whether `reference` has the occurrence's true time and title, rather than those before an edit. */
export function isCurrentReference({ fields }: TrueOccurrence, reference: OccurrenceRef): boolean {
  const start = toWallTime(fields).toZonedDateTime(TIME_ZONE).toInstant();
  return (
    start.equals(reference.start) &&
    start.add({ minutes: fields.minutes }).equals(reference.end) &&
    reference.summary.endsWith(formatSummary(fields))
  );
}

/** Returns the decision of a user who knows the truth, or undefined if it depends on another open item. */
export function getTrueDecision(
  calendar: TrueCalendar,
  item: ReviewItem,
  timesheets: Timesheet[],
): ReviewDecision | undefined {
  if (item.code === 'unbilled_item') return 'count';
  const occurrence = item.occurrence && calendar.getOccurrenceAt(item.occurrence.start);
  const isMissing = occurrence && calendar.isMissingFromFeed(occurrence);
  const isRestorable = isMissing && isCurrentReference(occurrence, item.occurrence);
  if (isRemovalItem(item)) return isRestorable ? 'count' : 'skip';

  const seriesItems = listPendingReviewItems(timesheets).filter(
    (other) =>
      other.code !== 'unbilled_item' &&
      other.occurrence &&
      calendar.getOccurrenceAt(other.occurrence.start).originNumber === occurrence?.originNumber,
  );
  if (item.code === 'orphaned_adjustment') {
    if (!isMissing || !seriesItems.some(isRemovalItem)) return 'skip';
    return isRestorable ? 'count' : undefined;
  }
  if (item.code !== 'lock_difference')
    throw new Error(`Unexpected review item ${item.code}: ${item.message}`);
  // A difference is real once the occurrence's time and adjustment are no longer in question.
  if (seriesItems.every(({ code }) => code === 'lock_difference')) return 'count';
  // A credit for time that took place, and is only missing from the feed, is wrong whatever the other answers are.
  const entries =
    groupByOccurrence(
      calendar,
      timesheets.flatMap(({ entries }) => entries),
    ).get(occurrence) ?? [];
  const isBilledCorrectly =
    sumBilledMinutes(entries, item.client) === getTrueMinutes(occurrence, item.client, occurrence.adjustment);
  return isRestorable && isBilledCorrectly && item.minutes < 0 ? 'skip' : undefined;
}
