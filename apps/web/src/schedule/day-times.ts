import { formatTime, formatTimeRange, type TimeSpan } from '../format/times.ts';

/** Formats the part of a span that lies on one of its days. */
export function formatDayTimes(
  { start, end, allDay }: TimeSpan,
  isFirstDay: boolean,
  isLastDay: boolean,
): string {
  if (allDay || (!isFirstDay && !isLastDay)) return 'All day';
  if (isFirstDay && isLastDay) return formatTimeRange(start, end);
  if (isFirstDay) return `From ${formatTime(start)}`;
  return new Date(end).toTimeString().startsWith('00:00') ? 'All day' : `Until ${formatTime(end)}`;
}
