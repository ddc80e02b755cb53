import { type CalendarEvent, getZoneUsage } from './event.ts';
import { END_BEFORE_START_MESSAGE } from './parse/parse-event.ts';
import type { ZoneResolver } from './time/zone-resolver.ts';
import { quoteValue, type Warning } from './warnings.ts';

export function createUnknownZoneWarning(tzid: string, zones: ZoneResolver): Warning {
  const interpretation = zones.findZone(tzid)
    ? 'at the offset that it states, without daylight saving'
    : 'as floating';
  return {
    code: 'unknown_zone',
    message: `The time zone ${quoteValue(tzid)} is unknown, so its times are read ${interpretation}.`,
  };
}

/**
 * Returns the warnings for `event` that require resolved zones: an unknown TZID, and an end in another zone
 * that precedes the start.
 */
export function getZoneWarnings(event: CalendarEvent, zones: ZoneResolver, lineNumber?: number): Warning[] {
  const { start, end, uid } = event;
  // Most events of a Google feed are single and in UTC.
  if (start.zone === 'UTC' && end?.zone === 'UTC' && !(event.recurrenceId ?? event.exdates ?? event.rdates))
    return [];
  const { tzids, floating } = getZoneUsage(event);
  if (!tzids.length && !floating) return [];
  if (floating && zones.floatingZoneName !== null) tzids.push(zones.floatingZoneName);
  const warnings = zones
    .getUnresolvedTzids(tzids)
    .slice(0, 20)
    .map((tzid) => createUnknownZoneWarning(tzid, zones));
  if (end?.zone && end.zone !== start.zone && !start.date) {
    const startInstant =
      (start.zone ? zones.findZone(start.zone) : zones.floatingZone)?.toInstant(start.wall) ?? start.wall;
    const endInstant = zones.findZone(end.zone)?.toInstant(end.wall) ?? end.wall;
    if (endInstant < startInstant)
      warnings.push({ code: 'end_before_start', message: END_BEFORE_START_MESSAGE });
  }
  return warnings.map((warning) => ({
    ...warning,
    ...(lineNumber && { line: lineNumber }),
    ...(uid !== null && { uid: uid.slice(0, 500).toWellFormed() }),
  }));
}
