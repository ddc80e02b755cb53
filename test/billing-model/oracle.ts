import type { OccurrenceRef, ReviewItem, Timesheet, TimesheetEntry } from '@calbus/protocol';
import { expect } from 'vitest';
import {
  CLIENTS,
  formatFields,
  getTrueMinutes,
  type TrueCalendar,
  type TrueOccurrence,
} from './true-calendar.ts';

const sumValues = (values: number[]): number => values.reduce((sum, value) => sum + value, 0);

export const sumBilledMinutes = (entries: TimesheetEntry[], client: string | null): number =>
  sumValues(entries.map((entry) => (entry.client === client ? entry.billedMinutes : 0)));

export const isRemovalItem = ({ code }: ReviewItem): boolean =>
  code === 'vanished_time' || code === 'removed_time';

/** Returns the open items once each, although several timesheets may list one. */
export function listPendingReviewItems(timesheets: Timesheet[]): ReviewItem[] {
  const items = timesheets.flatMap(({ review }) => review);
  return items.filter(({ id }, index) => items.findIndex((item) => item.id === id) === index);
}

export function groupByOccurrence<Value extends { occurrence: OccurrenceRef | null }>(
  calendar: TrueCalendar,
  values: Value[],
): Map<TrueOccurrence | null, Value[]> {
  return Map.groupBy(values, ({ occurrence }) => occurrence && calendar.getOccurrenceAt(occurrence.start));
}

/** Asserts that each total is the sum of its client's entries, at 100.00 an hour. */
function assertTotalsMatchEntries({ entries, totals }: Timesheet): void {
  const expectedTotals = Map.groupBy(entries, ({ client }) => client)
    .entries()
    .map(([client, clientEntries]) => {
      const billedMinutes = sumBilledMinutes(clientEntries, client);
      return { client, billedMinutes, amount: ((billedMinutes / 30) * 50).toFixed(2) };
    })
    .toArray();
  const actualTotals = totals.map(({ client, billedMinutes, amount }) => ({ client, billedMinutes, amount }));
  expect(new Set(actualTotals)).toEqual(new Set(expectedTotals));
  for (const { client } of totals) expect(CLIENTS).toContain(client);
}

/**
 * Asserts, for each occurrence and client, that the billed minutes equal the true minutes or that open items account
 * for the difference. Without open items, this means that every true minute is billed exactly once.
 *
 * - A `lock_difference` accounts for exactly its minutes. A negative one also delays that many minutes of the same
 *   occurrence for the other client.
 * - An `orphaned_adjustment` accounts for exactly the effect of its occurrence's adjustment.
 * - A removal item names only the first of a series' occurrences, so they share its minutes. It accounts for excess
 *   time if it is `counted`, and otherwise for missing time.
 */
export function assertDifferencesCovered(calendar: TrueCalendar, timesheets: Timesheet[]): void {
  for (const timesheet of timesheets) assertTotalsMatchEntries(timesheet);
  const entriesByOccurrence = groupByOccurrence(
    calendar,
    timesheets.flatMap(({ entries }) => entries),
  );
  expect(entriesByOccurrence.get(null)).toBeUndefined();
  const itemsByOccurrence = groupByOccurrence(calendar, listPendingReviewItems(timesheets));
  // Each timesheet lists a removal item with the minutes of its own period. Items for any client are used last.
  const removalItems = timesheets
    .flatMap(({ review }) => review.filter(isRemovalItem))
    .sort((a, b) => Number(a.client === null) - Number(b.client === null))
    .map((item) => ({
      ...item,
      unusedMinutes: item.minutes,
      originNumber: calendar.getOccurrenceAt(item.occurrence.start).originNumber,
    }));

  const violations: string[] = [];
  for (const occurrence of calendar.occurrences) {
    const entries = entriesByOccurrence.get(occurrence) ?? [];
    const items = itemsByOccurrence.get(occurrence) ?? [];
    const lockItems = items.filter(({ code }) => code === 'lock_difference');
    const seriesRemovalItems = removalItems.filter(
      ({ originNumber }) => originNumber === occurrence.originNumber,
    );
    const isOrphaned = items.some(({ code }) => code === 'orphaned_adjustment');
    for (const client of CLIENTS) {
      const expectedMinutes = getTrueMinutes(occurrence, client, isOrphaned ? {} : occurrence.adjustment);
      const billedMinutes = sumBilledMinutes(entries, client);
      const offeredMinutes = sumValues(lockItems.map((item) => (item.client === client ? item.minutes : 0)));
      const delayedMinutes = sumValues(
        lockItems.map((item) => (item.client === client ? 0 : Math.max(0, -item.minutes))),
      );
      let uncoveredMinutes = expectedMinutes - billedMinutes - offeredMinutes;
      if (uncoveredMinutes > 0) uncoveredMinutes = Math.max(0, uncoveredMinutes - delayedMinutes);
      // Another client's counted copy from before an edit can overlap the edited occurrence, and take its time.
      const displacedMinutes = sumValues(
        seriesRemovalItems.map((item) => (item.counted && item.client !== client ? item.minutes : 0)),
      );
      if (uncoveredMinutes > 0) uncoveredMinutes = Math.max(0, uncoveredMinutes - displacedMinutes);
      for (const item of seriesRemovalItems.filter((item) => (item.client ?? client) === client)) {
        const sign = item.counted ? -1 : 1;
        const usedMinutes = Math.min(item.unusedMinutes, Math.max(0, uncoveredMinutes * sign));
        item.unusedMinutes -= usedMinutes;
        uncoveredMinutes -= usedMinutes * sign;
      }
      if (uncoveredMinutes !== 0)
        violations.push(
          `Occurrence ${occurrence.label} (${occurrence.status}, ${formatFields(occurrence.fields)}) for ${client}: ` +
            `expected ${expectedMinutes} minutes, billed ${billedMinutes}, and no open item covers ${uncoveredMinutes}`,
        );
    }
  }
  if (violations.length > 0) throw new Error(violations.join('\n'));
}

/** Asserts that no adjustment has lost an occurrence that the feed still lists. */
export function assertAdjustmentsAttached(calendar: TrueCalendar, timesheets: Timesheet[]): void {
  const detachedItems = listPendingReviewItems(timesheets).filter(({ code, occurrence: reference }) => {
    if (code !== 'orphaned_adjustment') return false;
    const occurrence = calendar.getOccurrenceAt(reference.start);
    return occurrence.status === 'confirmed' && !calendar.isMissingFromFeed(occurrence);
  });
  expect(detachedItems.map(({ message }) => message)).toEqual([]);
}
