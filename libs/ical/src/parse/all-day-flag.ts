import type { EventPeriod, EventTime } from '../event.ts';
import {
  DAY_MS,
  floorMod,
  getStartOfDay,
  HOUR_MS,
  isMidnight,
  MAX_TIME,
  MINUTE_MS,
} from '../time/wall-time.ts';

/** The greatest UTC offset that is inferred for a midnight written in UTC. */
const MAX_OFFSET_MS = 13 * HOUR_MS;

/** Returns the local midnight that `time` denotes, if any. */
function findMidnight({ wall, zone }: EventTime): number | undefined {
  if (zone === 'UTC') return getStartOfDay(wall + MAX_OFFSET_MS);
  return isMidnight(wall) ? wall : undefined;
}

/**
 * Converts the times of a period that Outlook flags as all-day to dates. Unless they span whole days, they are
 * kept: another client has edited the event and left the flag.
 */
export function applyAllDayFlag(period: EventPeriod): void {
  const { start, end, duration } = period;
  const startDate = start.date ? undefined : findMidnight(start);
  if (startDate === undefined || startDate > MAX_TIME) return;
  const lengthMs = end ? end.wall - start.wall : (duration?.ms ?? 0);
  // The end can be written as 23:59. In UTC, a daylight saving transition also changes the length by an hour.
  const toleranceMs = (start.zone === 'UTC' && lengthMs > DAY_MS / 2 ? HOUR_MS : 0) + MINUTE_MS;
  if (floorMod(lengthMs + toleranceMs, DAY_MS) > 2 * toleranceMs) return;
  const dayCount = Math.round(lengthMs / DAY_MS);
  period.start = { wall: startDate, date: true };
  if (end) period.end = { wall: startDate + dayCount * DAY_MS, date: true };
  else if (duration) period.duration = { days: duration.days + dayCount, ms: 0 };
}
