import type { Occurrence } from '@calbus/client';

const MAX_MONTH_ROWS = 4;
const MAX_WEEK_COLUMNS = 3;
/** The grid renders a shorter event with the height of this duration. */
const MIN_RENDERED_DURATION_MS = 20 * 60_000;

/**
 * Returns the occurrences that fit in `MAX_WEEK_COLUMNS` columns. The limit is on concurrent occurrences, not on
 * the day's total, so that a full morning does not hide the afternoon's.
 */
function selectWeekOccurrences(dayOccurrences: Occurrence[]): Occurrence[] {
  const columnEndTimesMs = Array<number>(MAX_WEEK_COLUMNS).fill(-Infinity);
  const timedOccurrences = dayOccurrences.filter(({ allDay, start, end }) => {
    const columnIndex = allDay ? -1 : columnEndTimesMs.findIndex((endMs) => endMs <= Date.parse(start));
    if (columnIndex >= 0)
      columnEndTimesMs[columnIndex] = Math.max(Date.parse(end), Date.parse(start) + MIN_RENDERED_DURATION_MS);
    return columnIndex >= 0;
  });
  return [...dayOccurrences.filter(({ allDay }) => allDay).slice(0, MAX_WEEK_COLUMNS), ...timedOccurrences];
}

/**
 * Returns the occurrences to omit from the grid, because FullCalendar lays out even the events that it hides. A
 * multi-day occurrence is rendered as one element, so it must fit on each of its days.
 */
export function findOverflowingOccurrences(
  view: 'month' | 'week',
  occurrencesByDay: Iterable<Occurrence[]>,
): Set<Occurrence> {
  const overflowingOccurrences = new Set<Occurrence>();
  for (const dayOccurrences of occurrencesByDay) {
    const candidates = dayOccurrences.filter((occurrence) => !overflowingOccurrences.has(occurrence));
    const rowCount = dayOccurrences.length > MAX_MONTH_ROWS ? MAX_MONTH_ROWS - 1 : MAX_MONTH_ROWS;
    const visibleOccurrences = new Set(
      view === 'week' ? selectWeekOccurrences(candidates) : candidates.slice(0, rowCount),
    );
    for (const occurrence of candidates)
      if (!visibleOccurrences.has(occurrence)) overflowingOccurrences.add(occurrence);
  }
  return overflowingOccurrences;
}
