import type { Occurrence } from '@calbus/client';
import { listDatesInRange } from '../format/dates.ts';

function toLocalDate(instant: string | number): string {
  const time = new Date(instant);
  return new Date(time.getTime() - time.getTimezoneOffset() * 60_000).toISOString().slice(0, 10);
}

export const getFirstDay = ({ allDay, start }: Occurrence): string => (allDay ? start : toLocalDate(start));

export function getLastDay({ allDay, start, end }: Occurrence): string {
  const inclusiveEndMs = Math.max(Date.parse(start), Date.parse(end) - 1);
  return allDay ? new Date(inclusiveEndMs).toISOString().slice(0, 10) : toLocalDate(inclusiveEndMs);
}

/** Maps each date in [`from`, `to`) to the occurrences that overlap it. */
export function groupByOverlappingDay(
  occurrences: Occurrence[],
  from: string,
  to: string,
): Map<string, Occurrence[]> {
  const spans = occurrences.map((occurrence) => ({
    occurrence,
    firstDay: getFirstDay(occurrence),
    lastDay: getLastDay(occurrence),
  }));
  const getSpansOnDay = (day: string) =>
    spans.filter(({ firstDay, lastDay }) => firstDay <= day && day <= lastDay);
  return new Map(
    listDatesInRange(from, to).map((day) => [day, getSpansOnDay(day).map(({ occurrence }) => occurrence)]),
  );
}
