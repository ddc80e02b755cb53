export const BROWSER_TIME_ZONE = new Intl.DateTimeFormat().resolvedOptions().timeZone;

/** The UI is in English, so dates use the user's preferred English locale, or en-GB if there is none. */
export const LOCALE = navigator.languages.find((tag) => tag.startsWith('en')) ?? 'en-GB';

const createFormat = (options: Intl.DateTimeFormatOptions) => new Intl.DateTimeFormat(LOCALE, options);

const DAY_OPTIONS = { weekday: 'short', day: 'numeric', month: 'short' } as const;
const TIME_OPTIONS = { hour: 'numeric', minute: '2-digit' } as const;

// A date without a time parses as midnight in UTC.
const dayFormat = createFormat({ ...DAY_OPTIONS, timeZone: 'UTC' });
const dayWithYearFormat = createFormat({ ...DAY_OPTIONS, year: 'numeric', timeZone: 'UTC' });
const dateFormat = createFormat({ dateStyle: 'medium', timeZone: 'UTC' });
const monthFormat = createFormat({ month: 'long', year: 'numeric', timeZone: 'UTC' });
const shortMonthFormat = createFormat({ month: 'short', timeZone: 'UTC' });
const dateTimeFormat = createFormat({ ...DAY_OPTIONS, ...TIME_OPTIONS, year: 'numeric' });
const zonedDateTimeFormat = createFormat({
  ...DAY_OPTIONS,
  ...TIME_OPTIONS,
  year: 'numeric',
  timeZoneName: 'short',
});
const relativeTimeFormat = new Intl.RelativeTimeFormat(LOCALE, { numeric: 'auto' });

export const formatDay = (date: string): string => dayFormat.format(new Date(date));
export const formatDate = (date: string): string => dateFormat.format(new Date(date));
export const formatMonth = (date: string): string => monthFormat.format(new Date(date));
export const formatShortMonth = (date: string): string => shortMonthFormat.format(new Date(date));
export const formatDateTime = (instant: string): string => dateTimeFormat.format(new Date(instant));

const DAY_MS = 86_400_000;

const getInclusiveEndMs = (from: string, to: string) => Math.max(Date.parse(from), Date.parse(to) - DAY_MS);

/** `to` is exclusive. */
export const formatPeriod = (from: string, to: string): string =>
  dateFormat.formatRange(new Date(from), getInclusiveEndMs(from, to));

const timeFormatCache = new Map<string, Intl.DateTimeFormat>();

function getTimeFormat(timeZone: string, timeZoneName?: 'short'): Intl.DateTimeFormat {
  const key = `${timeZone} ${timeZoneName}`;
  const timeFormat = timeFormatCache.get(key) ?? createFormat({ ...TIME_OPTIONS, timeZone, timeZoneName });
  timeFormatCache.set(key, timeFormat);
  return timeFormat;
}

/** The amounts by which zones set their clocks back, in either direction. */
const CLOCK_SHIFTS_MS = [-120, -60, -30, 30, 60, 120].map((minutes) => minutes * 60_000);

/** Whether the local time of `instant` occurs twice, at the end of daylight saving time. */
function isRepeatedTime(instant: string, timeZone: string): boolean {
  const { format } = getTimeFormat(timeZone);
  const instantMs = Date.parse(instant);
  const localTime = format(instantMs);
  return CLOCK_SHIFTS_MS.some((shiftMs) => format(instantMs + shiftMs) === localTime);
}

const getZoneName = (instant: string, timeZone: string) =>
  getTimeFormat(timeZone, 'short')
    .formatToParts(new Date(instant))
    .find(({ type }) => type === 'timeZoneName')?.value;

/** Whether local times alone would misstate the range, because one is repeated or the offset changes between them. */
const needsZoneNames = (start: string, end: string, timeZone: string): boolean =>
  getZoneName(start, timeZone) !== getZoneName(end, timeZone) ||
  [start, end].some((instant) => isRepeatedTime(instant, timeZone));

/** Includes the zone's name if the time is repeated. */
export function formatTime(instant: string): string {
  const timeZoneName = isRepeatedTime(instant, BROWSER_TIME_ZONE) ? 'short' : undefined;
  return getTimeFormat(BROWSER_TIME_ZONE, timeZoneName).format(new Date(instant));
}

/** Formats the times of a range within one day. */
export function formatTimeRange(start: string, end: string, timeZone = BROWSER_TIME_ZONE): string {
  const { format } = getTimeFormat(timeZone, needsZoneNames(start, end, timeZone) ? 'short' : undefined);
  return start === end ? format(new Date(start)) : `${format(new Date(start))} – ${format(new Date(end))}`;
}

/** Instants, or dates if `allDay`. `end` is exclusive. */
export interface TimeSpan {
  start: string;
  end: string;
  allDay: boolean;
}

export const isSameLocalDay = (instant: string, otherInstant: string): boolean =>
  new Date(instant).toDateString() === new Date(otherInstant).toDateString();

/** Formats the dates and times of a span. */
export function formatTimeSpan({ start, end, allDay }: TimeSpan): string {
  if (allDay) return dayWithYearFormat.formatRange(new Date(start), getInclusiveEndMs(start, end));
  if (!needsZoneNames(start, end, BROWSER_TIME_ZONE))
    return dateTimeFormat.formatRange(new Date(start), new Date(end));
  // `formatRange` compares local times, so it would omit the end of the repeated hour.
  const endFormat = isSameLocalDay(start, end)
    ? getTimeFormat(BROWSER_TIME_ZONE, 'short')
    : zonedDateTimeFormat;
  const startText = zonedDateTimeFormat.format(new Date(start));
  return start === end ? startText : `${startText} – ${endFormat.format(new Date(end))}`;
}

/** Formats only the times of a timed span within one day, in the style of `formatTimeSpan`. */
export function formatTimeSpanWithoutDate({ start, end }: TimeSpan): string {
  return needsZoneNames(start, end, BROWSER_TIME_ZONE)
    ? formatTimeRange(start, end)
    : getTimeFormat(BROWSER_TIME_ZONE).formatRange(new Date(start), new Date(end));
}

export function formatRelativeTime(instant: string): string {
  const minutes = Math.round((Date.parse(instant) - Date.now()) / 60_000);
  if (minutes === 0) return 'just now';
  if (Math.abs(minutes) < 60) return relativeTimeFormat.format(minutes, 'minute');
  if (Math.abs(minutes) < 1440) return relativeTimeFormat.format(Math.round(minutes / 60), 'hour');
  return relativeTimeFormat.format(Math.round(minutes / 1440), 'day');
}
