import { DAY_MS } from '@calbus/ical';
import type { StaleCalendar } from '@calbus/protocol';
import type { TimesheetCalendar } from './calendars.ts';

function getStaleReason(
  { lastSuccessAt, failing }: TimesheetCalendar,
  cutoffMs: number,
): StaleCalendar['reason'] | null {
  if (lastSuccessAt === null) return 'never_synced';
  if (failing) return 'failing';
  return Date.parse(lastSuccessAt) < cutoffMs ? 'outdated' : null;
}

/** A calendar is outdated if `lastSuccessAt` is before `periodEndMs` and more than a day before `nowMs`. */
export function findStaleCalendars(
  calendars: TimesheetCalendar[],
  periodEndMs: number,
  nowMs: number,
): StaleCalendar[] {
  return calendars.flatMap((calendar) => {
    const reason = getStaleReason(calendar, Math.min(periodEndMs, nowMs - DAY_MS));
    const { id: calendarId, name, lastSuccessAt } = calendar;
    return reason ? [{ calendarId, name, reason, lastSuccessAt }] : [];
  });
}
