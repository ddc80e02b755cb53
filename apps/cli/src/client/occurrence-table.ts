import type { Calendar, Occurrence } from '@calbus/client';
import { createDateTimeFormatter, DAY_MS, formatWeekday } from './dates.ts';
import { createCalendarNameLookup } from './find-calendar.ts';
import { Table } from './table.ts';
import { printDiagnostic } from './terminal.ts';

function formatDateAndTime({ start, end, allDay }: Occurrence, formatDateTime: (instant: string) => string) {
  if (allDay) {
    const dayCount = (Date.parse(end) - Date.parse(start)) / DAY_MS;
    return { date: start, time: dayCount > 1 ? `${dayCount} days` : 'all day' };
  }
  const [date = '', startTime] = formatDateTime(start).split(' ');
  const [endDate = '', endTime] = formatDateTime(end).split(' ');
  const endDayOffset = (Date.parse(endDate) - Date.parse(date)) / DAY_MS;
  return { date, time: `${startTime}-${endTime}${endDayOffset ? `+${endDayOffset}` : ''}` };
}

/** Returns a function that prints a batch of occurrences as the next rows of one table, with times in `tz`. */
export function createOccurrencePrinter(calendars: Calendar[], tz: string) {
  const formatDateTime = createDateTimeFormatter(tz);
  const getCalendarName = createCalendarNameLookup(calendars);
  const table = new Table<{ date: string; time: string; occurrence: Occurrence }>([
    { title: 'DATE', getValue: ({ date }) => `${formatWeekday(date)} ${date}` },
    { title: 'TIME', getValue: ({ time }) => time },
    {
      title: 'CALENDAR',
      getValue: ({ occurrence }) => getCalendarName(occurrence.calendarId),
      isShrinkable: true,
    },
    { title: 'TITLE', getValue: ({ occurrence }) => occurrence.summary, isShrinkable: true },
  ]);
  return (occurrences: Occurrence[]): Promise<void> =>
    table.printRows(
      occurrences.map((occurrence) => ({ ...formatDateAndTime(occurrence, formatDateTime), occurrence })),
    );
}

export function warnAboutStaleCalendars(calendars: Calendar[]): void {
  for (const { name, lastError, lastSuccessAt } of calendars)
    if (lastError || !lastSuccessAt)
      printDiagnostic(`warning: "${name}" is not up to date. \`calbus list\` says why.`);
}
