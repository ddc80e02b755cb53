// Instants and wall-clock times are both milliseconds since 1970. A wall time is counted as though it were UTC.

export const SECOND_MS = 1000;
export const MINUTE_MS = 60 * SECOND_MS;
export const HOUR_MS = 60 * MINUTE_MS;
export const DAY_MS = 24 * HOUR_MS;
export const WEEK_MS = 7 * DAY_MS;
export const YEAR_MS = 365.2425 * DAY_MS;

/** The range of times that iCalendar can represent. */
export const MIN_TIME = Date.parse('0001-01-01T00:00:00Z');
export const MAX_TIME = Date.parse('9999-12-31T23:59:59Z');

export const floorMod = (value: number, divisor: number): number =>
  value - Math.floor(value / divisor) * divisor;
export const getStartOfDay = (wallTime: number): number => Math.floor(wallTime / DAY_MS) * DAY_MS;
export const isMidnight = (wallTime: number): boolean => wallTime % DAY_MS === 0;

/** Returns 0 for Monday through 6 for Sunday. */
export const getWeekday = (wallTime: number): number => floorMod(Math.floor(wallTime / DAY_MS) + 3, 7);

/** Returns the days from 1970 to the first of `month`, which is 1 to 13. Several times as fast as `Date.UTC`. */
function getFirstEpochDay(year: number, month: number): number {
  // In a year that starts in March, the leap day is last, and every five months have 153 days.
  const marchYear = month > 2 ? year : year - 1;
  const leapDayCount = Math.floor(marchYear / 4) - Math.floor(marchYear / 100) + Math.floor(marchYear / 400);
  return 365 * marchYear + leapDayCount + Math.floor((153 * ((month + 9) % 12) + 2) / 5) - 719_468;
}

/** Returns NaN for an invalid date or time. 24:00:00 and leap seconds roll over. */
export function toWallTime(
  year: number,
  month: number,
  day: number,
  hour = 0,
  minute = 0,
  second = 0,
): number {
  if (!(year >= 1 && month >= 1 && month <= 12 && day >= 1 && minute < 60 && second <= 60)) return Number.NaN;
  const epochDay = getFirstEpochDay(year, month) + day - 1;
  const timeOfDayMs = hour * HOUR_MS + minute * MINUTE_MS + second * SECOND_MS;
  if (timeOfDayMs > DAY_MS || (day > 28 && epochDay >= getFirstEpochDay(year, month + 1))) return Number.NaN;
  return Math.min(epochDay * DAY_MS + timeOfDayMs, MAX_TIME);
}

/** A direct-mapped cache: the slot of a day is its low bits, so that any 11 consecutive years fit. */
const DATE_SLOT_COUNT = 4096;
const cachedDays = new Float64Array(DATE_SLOT_COUNT).fill(Number.NaN);
const dateTexts = new Array<string>(DATE_SLOT_COUNT).fill('');
const padNumber = (value: number): string => `${value}`.padStart(2, '0');
/** `T00:00:00Z` to `T23:59:00Z`. */
const MINUTE_TEXTS = Array.from(
  { length: DAY_MS / MINUTE_MS },
  (_, minute) => `T${padNumber(Math.floor(minute / 60))}:${padNumber(minute % 60)}:00Z`,
);

/** Formats as `2024-03-31`. Cached, because `toISOString` would dominate the cost of a query. */
export function formatDate(wallTime: number): string {
  const epochDay = Math.floor(wallTime / DAY_MS);
  const slot = epochDay & (DATE_SLOT_COUNT - 1);
  if (cachedDays[slot] !== epochDay) {
    dateTexts[slot] = new Date(epochDay * DAY_MS).toISOString().slice(0, -14);
    cachedDays[slot] = epochDay;
  }
  return dateTexts[slot] as string;
}

/** Formats as `2024-03-31T01:00:00Z`. */
export function formatInstant(instant: number): string {
  const secondOfDay = (floorMod(instant, DAY_MS) / SECOND_MS) | 0;
  const minuteText = MINUTE_TEXTS[(secondOfDay / 60) | 0] as string;
  const second = secondOfDay % 60;
  return formatDate(instant) + (second === 0 ? minuteText : `${minuteText.slice(0, 7)}${padNumber(second)}Z`);
}
