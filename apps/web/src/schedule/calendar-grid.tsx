import type { Occurrence } from '@calbus/client';
import FullCalendar, { type EventDisplayInfo, type EventInput } from '@fullcalendar/react';
import dayGrid from '@fullcalendar/react/daygrid';
import breezy from '@fullcalendar/react/themes/breezy';
import timeGrid from '@fullcalendar/react/timegrid';
import { useComputedColorScheme } from '@mantine/core';
import { memo, useMemo } from 'react';
import { FIRST_WEEKDAY } from '../format/dates.ts';
import { formatCount } from '../format/numbers.ts';
import { LOCALE } from '../format/times.ts';
import { NEUTRAL_COLOR } from '../ui/palette.ts';
import { formatDayTimes } from './day-times.ts';
import { groupByOverlappingDay } from './group-by-day.ts';
import { getOccurrenceTitle } from './occurrence-details.tsx';
import { findOverflowingOccurrences } from './overflow.ts';

const PLUGINS = [dayGrid, timeGrid, breezy];

interface Props {
  view: 'month' | 'week';
  date: string;
  from: string;
  to: string;
  occurrences: Occurrence[];
  getColor(calendarId: string): string;
  onSelectDay(date: string): void;
  onSelectOccurrence(occurrence: Occurrence): void;
}

/** The grid positions events by local time, in which an event of the repeated hour can end before it starts. */
function getLayoutEnd({ start, end }: Occurrence): Date {
  const [startTime, endTime] = [new Date(start), new Date(end)];
  const repeatedMs = (endTime.getTimezoneOffset() - startTime.getTimezoneOffset()) * 60_000;
  return Number(endTime) - Number(startTime) <= repeatedMs ? new Date(Number(endTime) + repeatedMs) : endTime;
}

/** Replaces FullCalendar's time text, which labels each day of a multi-day event as if it were a whole event. */
function renderWeekEvent({ event, isStart, isEnd }: EventDisplayInfo) {
  if (event.allDay) return true;
  return (
    <div className="schedule-timed-event">
      <div className="schedule-timed-title">{event.title}</div>
      <div>{formatDayTimes(event.extendedProps.occurrence, isStart, isEnd)}</div>
    </div>
  );
}

function toGridEvents({
  view,
  from,
  to,
  occurrences,
  getColor,
}: Omit<Props, 'date' | 'onSelectDay' | 'onSelectOccurrence'>): EventInput[] {
  const occurrencesByDay = groupByOverlappingDay(occurrences, from, to);
  const overflowingOccurrences = findOverflowingOccurrences(view, occurrencesByDay.values());
  const events = occurrences
    .filter((occurrence) => !overflowingOccurrences.has(occurrence))
    .map((occurrence): EventInput => {
      const { start, end, allDay, calendarId } = occurrence;
      return {
        start,
        end: allDay ? end : getLayoutEnd(occurrence),
        allDay,
        title: getOccurrenceTitle(occurrence),
        color: getColor(calendarId),
        rank: 0,
        occurrence,
      };
    });
  for (const [day, dayOccurrences] of occurrencesByDay) {
    const overflowCount = dayOccurrences.filter((occurrence) =>
      overflowingOccurrences.has(occurrence),
    ).length;
    if (overflowCount > 0)
      events.push({
        start: day,
        title: `+${formatCount(overflowCount)} more`,
        color: NEUTRAL_COLOR,
        rank: 1,
        day,
      });
  }
  return events;
}

export const CalendarGrid = memo(function CalendarGrid({
  view,
  date,
  from,
  to,
  occurrences,
  getColor,
  onSelectDay,
  onSelectOccurrence,
}: Props) {
  const events = useMemo(
    () => toGridEvents({ view, from, to, occurrences, getColor }),
    [view, from, to, occurrences, getColor],
  );
  return (
    <div className="schedule-grid" data-color-scheme={useComputedColorScheme()}>
      <FullCalendar
        plugins={PLUGINS}
        initialView={view === 'month' ? 'dayGridMonth' : 'timeGridWeek'}
        initialDate={date}
        headerToolbar={false}
        borderless
        height={view === 'month' ? 'auto' : 'max(480px, 100dvh - 200px)'}
        locale={LOCALE}
        firstDay={FIRST_WEEKDAY % 7}
        fixedWeekCount={false}
        nowIndicator
        scrollTime="07:30"
        dayCellClass="schedule-day"
        eventDisplay="block"
        displayEventTime={false}
        eventContent={view === 'week' ? renderWeekEvent : undefined}
        nextDayThreshold="00:00"
        defaultTimedEventDuration="00:00:01"
        slotEventOverlap={false}
        rowEventClass="schedule-row-event"
        columnEventClass="schedule-column-event"
        eventMinHeight={24}
        eventTitleClass="schedule-title"
        events={events}
        eventOrder="rank,start,-duration,allDay,title"
        eventOrderStrict={view === 'month'}
        eventInteractive
        eventClick={({ event: { extendedProps } }) =>
          extendedProps.day ? onSelectDay(extendedProps.day) : onSelectOccurrence(extendedProps.occurrence)
        }
      />
    </div>
  );
});
