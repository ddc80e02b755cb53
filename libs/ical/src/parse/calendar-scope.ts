import type { CalendarEvent, EventTime } from '../event.ts';
import { encodeDefaultTzid } from '../time/default-tzid.ts';

/**
 * The properties of a VCALENDAR that are applied to its events. A feed has one zone namespace, so if a later
 * VCALENDAR's zones differ from the first's, the TZIDs of its events are rewritten to unique names.
 * Its JSON, keys included, is hashed into the stored event fingerprints.
 */
export interface CalendarScope {
  /** The X-WR-TIMEZONE of this VCALENDAR. */
  floating: string | undefined;
  /** Maps a lower-case TZID to the unique TZID of this VCALENDAR's definition. */
  renamed: Record<string, string>;
  /** Set by METHOD:CANCEL. */
  isCancellation?: true;
}

export function applyCalendarScope(
  event: CalendarEvent,
  { floating, renamed, isCancellation }: CalendarScope,
): void {
  if (isCancellation) event.status = 'CANCELLED';
  const rewriteTzid = (time: EventTime | undefined) => {
    const key = time?.zone?.toLowerCase();
    if (time && key && Object.hasOwn(renamed, key)) time.zone = renamed[key] as string;
  };
  for (const { start, end } of [event, ...(event.rdates ?? [])]) {
    rewriteTzid(start);
    rewriteTzid(end);
  }
  rewriteTzid(event.recurrenceId);
  event.exdates?.forEach(rewriteTzid);
  if (!floating || event.start.date || event.start.zone) return;
  event.start.zone = floating;
  rewriteTzid(event.start);
  event.start.zone = encodeDefaultTzid(event.start.zone);
}
