import type { Duration, EventTime } from '../event.ts';
import {
  DAY_MS,
  HOUR_MS,
  MAX_TIME,
  MIN_TIME,
  MINUTE_MS,
  SECOND_MS,
  toWallTime,
  YEAR_MS,
} from '../time/wall-time.ts';
import { unescapeText } from './unescape-text.ts';

// Each parser returns undefined for text that is not a valid value of its type.

export function parseTextList(value: string): string[] {
  const items: string[] = [];
  let start = 0;
  for (let index = 0; index <= value.length; index++) {
    if (value[index] === '\\' && index + 1 < value.length) index++;
    else if (index === value.length || value[index] === ',') {
      items.push(unescapeText(value.slice(start, index)).trim());
      start = index + 1;
    }
  }
  return items.filter(Boolean);
}

const BASIC_TIME = /^\d{8}(?:T\d{6}Z?)?$/;
const LENIENT_TIME =
  /^(\d{4})-?(\d\d)-?(\d\d)(?:Z|T|T?(\d\d):?(\d\d)(?::?(\d\d)(?:\.\d+)?)?(Z|[+-]\d\d:?\d\d)?)?$/i;

function parseTwoDigits(text: string, index: number): number {
  return (text.charCodeAt(index) - 48) * 10 + text.charCodeAt(index + 1) - 48;
}

export function parseTime(text: string, tzid?: string): EventTime | undefined {
  if (!BASIC_TIME.test(text)) return parseLenientTime(text, tzid);
  const year = parseTwoDigits(text, 0) * 100 + parseTwoDigits(text, 2);
  const month = parseTwoDigits(text, 4);
  const day = parseTwoDigits(text, 6);
  const isDate = text.length === 8;
  const wallTime = isDate
    ? toWallTime(year, month, day)
    : toWallTime(
        year,
        month,
        day,
        parseTwoDigits(text, 9),
        parseTwoDigits(text, 11),
        parseTwoDigits(text, 13),
      );
  if (Number.isNaN(wallTime)) return undefined;
  if (isDate) return { wall: wallTime, date: true };
  const zone = text.length === 16 ? 'UTC' : tzid;
  return zone ? { wall: wallTime, zone } : { wall: wallTime };
}

/** Parses other unambiguous ISO 8601 formats, which some exporters emit. */
function parseLenientTime(text: string, tzid?: string): EventTime | undefined {
  const [, year, month, day, hour, minute, second = '00', suffix] =
    LENIENT_TIME.exec(text.replace(/\s/g, '')) ?? [];
  if (!year) return undefined;
  const time = parseTime(`${year}${month}${day}${hour ? `T${hour}${minute}${second}` : ''}`, tzid);
  if (!time || !suffix) return time;
  const offsetMs = suffix.length === 1 ? 0 : parseUtcOffset(suffix);
  const wallTime = time.wall - (offsetMs ?? Number.NaN);
  return wallTime >= MIN_TIME && wallTime <= MAX_TIME ? { wall: wallTime, zone: 'UTC' } : undefined;
}

export function parseUtcOffset(text: string): number | undefined {
  const [, sign, hours, minutes = 0, seconds = 0] =
    /^([+-]?)([01]\d|2[0-3]|\d)(?::?([0-5]\d)(?::?([0-5]\d))?)?$/.exec(text.trim()) ?? [];
  if (!hours) return undefined;
  const magnitudeMs = Number(hours) * HOUR_MS + Number(minutes) * MINUTE_MS + Number(seconds) * SECOND_MS;
  return sign === '-' ? 0 - magnitudeMs : magnitudeMs;
}

/** Producers misplace or omit the `T`, so it is ignored. iCalendar has no years or months, so `M` is always minutes. */
const DURATION =
  /^([+-]?)P(?=.*\d)(?:0+Y)?(?:0+M)?T?(?:(\d+)W)?(?:(\d+)D)?T?(?:(\d+(?:\.\d+)?)H)?(?:(\d+(?:\.\d+)?)M)?(?:(\d+(?:\.\d+)?)S)?$/i;

/** `days` and `ms` both have the sign of the duration. */
export function parseDuration(text: string): Duration | undefined {
  const match = DURATION.exec(text.trim());
  if (!match) return undefined;
  const [, sign, weeks = 0, dayCount = 0, hours = 0, minutes = 0, seconds = 0] = match;
  const days = Number(weeks) * 7 + Number(dayCount);
  const ms = Math.round(Number(hours) * 3600 + Number(minutes) * 60 + Number(seconds)) * SECOND_MS;
  if (days * DAY_MS + ms > 10_000 * YEAR_MS) return undefined;
  return sign === '-' ? { days: 0 - days, ms: 0 - ms } : { days, ms };
}
