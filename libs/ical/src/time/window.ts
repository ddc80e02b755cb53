import { getIanaZone } from './iana-zone.ts';
import { HOUR_MS, MINUTE_MS, toWallTime } from './wall-time.ts';

/**
 * Instants, `to` exclusive. `tz` is the IANA zone for all-day events, and for floating times in a calendar
 * without a zone.
 */
export interface TimeWindow {
  from: number;
  to: number;
  tz: string;
}

const WINDOW_BOUND =
  /^(\d{4})-?(\d\d)-?(\d\d)(?:[T ](\d\d):?(\d\d)(?::?(\d\d)([.,]\d+)?)?(?:(Z)|([+ -])([01]\d|2[0-3])(?::?([0-5]\d))?)?)?$/i;

/** Parses an ISO 8601 date or time to an instant, local to `tz` if it has no offset. Throws a RangeError. */
export function parseWindowBound(text: string, tz = 'UTC'): number {
  const [
    ,
    year,
    month,
    day,
    hour = 0,
    minute = 0,
    second = 0,
    fraction = '.0',
    utcSuffix,
    sign,
    offsetHours,
    offsetMinutes = 0,
  ] = WINDOW_BOUND.exec(String(text).trim()) ?? [];
  const wallTime =
    toWallTime(Number(year), Number(month), Number(day), Number(hour), Number(minute), Number(second)) +
    Math.round(Number(`.${fraction.slice(1)}`) * 1000);
  if (Number.isNaN(wallTime))
    throw new RangeError(
      `"${text}" is not an ISO 8601 date or time, such as 2026-03-01 or 2026-03-01T09:00:00Z.`,
    );
  if (utcSuffix) return wallTime;
  // A space is a plus sign that query-string decoding replaced.
  if (sign)
    return (
      wallTime - (sign === '-' ? -1 : 1) * (Number(offsetHours) * HOUR_MS + Number(offsetMinutes) * MINUTE_MS)
    );
  return getIanaZone(tz).toInstant(wallTime);
}

/** Throws a RangeError, with a user-facing message, for an invalid `from`, `to` or `tz`. */
export function parseWindow({
  from,
  to,
  tz = 'UTC',
}: {
  from: string;
  to: string;
  tz?: string | undefined;
}): TimeWindow {
  getIanaZone(tz);
  const window = { from: parseWindowBound(from, tz), to: parseWindowBound(to, tz), tz };
  if (window.to < window.from) throw new RangeError(`The window ends (${to}) before it starts (${from}).`);
  return window;
}
