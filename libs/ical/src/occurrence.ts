import {
  type Attendee,
  type CalendarEvent,
  type Conference,
  type EventTime,
  getContentKey,
  getShowAs,
  type Person,
  type ShowAs,
} from './event.ts';
import { formatDate, formatInstant } from './time/wall-time.ts';
import type { Zone } from './time/zone.ts';

/** One time span of a series. */
export interface Occurrence {
  /** The master or override that defines it: the same object that was passed to `groupSeries`. */
  event: CalendarEvent;
  /** Instants. An all-day occurrence runs between midnights in the window's `tz`. */
  start: number;
  end: number;
  /** For an all-day occurrence, the wall times of its first day and of the day after its last. */
  allDayRange: { start: number; end: number } | null;
  /**
   * The original start before any override: an instant, or a date's wall time. Null for a non-recurring
   * event.
   */
  recurrenceId: number | null;
  recurrenceIdIsDate: boolean;
  /** The zone in which its wall time was resolved. */
  zone: Zone;
  /** The `id` of its source in `mergeOccurrences`, else empty. */
  sourceId: string;
  /** In `mergeOccurrences`, the number of preceding occurrences with an otherwise equal sort key. */
  tieBreakIndex: number;
}

/** An occurrence in its API format, without `calendarId` and `archived`. */
export interface FormattedOccurrence {
  uid: string | null;
  recurrenceId: string | null;
  /** `2024-03-31T01:00:00Z`, or `2024-03-31` when all-day. */
  start: string;
  /** Exclusive. */
  end: string;
  allDay: boolean;
  summary: string | null;
  description: string | null;
  location: string | null;
  url: string | null;
  conferences: Conference[];
  categories: string[];
  status: string | null;
  class: string | null;
  transparent: boolean;
  showAs: ShowAs;
  organizer: Person | null;
  attendees: Attendee[];
}

const formatStart = ({ start, allDayRange }: Occurrence): string =>
  allDayRange ? formatDate(allDayRange.start) : formatInstant(start);
const formatEnd = ({ end, allDayRange }: Occurrence): string =>
  allDayRange ? formatDate(allDayRange.end) : formatInstant(end);

function formatRecurrenceId(
  { start, allDayRange, recurrenceId, recurrenceIdIsDate }: Occurrence,
  startText: string,
): string | null {
  if (recurrenceId === null) return null;
  if (recurrenceIdIsDate) return formatDate(recurrenceId);
  return recurrenceId === start && !allDayRange ? startText : formatInstant(recurrenceId);
}

/** Sets the key order. Occurrences are copied from it, and are not object literals: see "Allocation" in index.ts. */
const OCCURRENCE_TEMPLATE: Record<keyof FormattedOccurrence, null> = {
  uid: null,
  recurrenceId: null,
  start: null,
  end: null,
  allDay: null,
  summary: null,
  description: null,
  location: null,
  url: null,
  conferences: null,
  categories: null,
  status: null,
  class: null,
  transparent: null,
  showAs: null,
  organizer: null,
  attendees: null,
};

/** The result shares `conferences`, `categories`, `organizer` and `attendees` with the event; they are not copied. */
export function formatOccurrence(occurrence: Occurrence): FormattedOccurrence {
  const { event } = occurrence;
  const start = formatStart(occurrence);
  return {
    ...OCCURRENCE_TEMPLATE,
    uid: event.uid,
    recurrenceId: formatRecurrenceId(occurrence, start),
    start,
    end: formatEnd(occurrence),
    allDay: occurrence.allDayRange !== null,
    summary: event.summary ?? null,
    description: event.description ?? null,
    location: event.location ?? null,
    url: event.url ?? null,
    conferences: event.conferences ?? [],
    categories: event.categories ?? [],
    status: event.status ?? null,
    class: event.class ?? null,
    transparent: event.transparent ?? false,
    showAs: getShowAs(event),
    organizer: event.organizer ?? null,
    attendees: event.attendees ?? [],
  };
}

/**
 * Returns an event that expands to only `occurrence`, with the same UID and recurrence id, and needs no
 * VTIMEZONE. Dates and floating times keep their type; all other times are converted to UTC.
 */
export function toStandaloneEvent(occurrence: Occurrence): CalendarEvent {
  const { event, start, end, allDayRange, recurrenceId, recurrenceIdIsDate, zone } = occurrence;
  const { rules, exrules, rdates, exdates, duration, thisAndFuture, recurrenceId: _, ...content } = event;
  const isFloating = !event.start.date && !event.start.zone;
  const toDateValue = (wallTime: number): EventTime => ({ wall: wallTime, date: true });
  const toDateTimeValue = (instant: number): EventTime =>
    isFloating && zone.toInstant(zone.toWallTime(instant)) === instant
      ? { wall: zone.toWallTime(instant) }
      : { wall: instant, zone: 'UTC' };
  return {
    ...content,
    start: allDayRange ? toDateValue(allDayRange.start) : toDateTimeValue(start),
    end: allDayRange ? toDateValue(allDayRange.end) : toDateTimeValue(end),
    ...(recurrenceId !== null && {
      recurrenceId: (recurrenceIdIsDate ? toDateValue : toDateTimeValue)(recurrenceId),
    }),
  };
}

export function compareText(a: string, b: string): number {
  return a === b ? 0 : a < b ? -1 : 1;
}

/** Orders by start, end, source and UID. Occurrences that compare equal have identical content. */
export function compareOccurrences(a: Occurrence, b: Occurrence): number {
  return (
    a.start - b.start ||
    a.end - b.end ||
    compareText(a.sourceId, b.sourceId) ||
    compareText(a.event.uid ?? '', b.event.uid ?? '') ||
    (a.recurrenceId ?? 0) - (b.recurrenceId ?? 0) ||
    (a.event === b.event ? 0 : compareText(getContentKey(a.event), getContentKey(b.event)))
  );
}
