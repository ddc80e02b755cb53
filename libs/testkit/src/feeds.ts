import { escapeText, formatContentLines, formatIcalTime } from './content-lines.ts';
import { type FeedZone, formatGoogleZone, formatOutlookZone, ZONES } from './feed-zones.ts';

export type { FeedZone };

/**
 * Times are ISO 8601: `2026-03-02` is a date, `2026-03-02T09:00Z` is in UTC, and `2026-03-02T09:00` is
 * wall-clock time in `zone`.
 */
export interface FeedEvent {
  uid: string;
  start: string;
  /** Defaults to `start` plus one hour, or plus one day if `start` is a date. */
  end?: string;
  /** Defaults to the feed's `zone`. Any other value must also be in the feed's `otherZones`. */
  zone?: FeedZone;
  summary?: string;
  description?: string;
  location?: string;
  categories?: string[];
  rrule?: string;
  exdates?: string[];
  /** The original start of the occurrence that this event overrides. */
  recurrenceId?: string;
  status?: 'CONFIRMED' | 'TENTATIVE' | 'CANCELLED';
  transparent?: boolean;
  organizer?: string;
  attendees?: (string | { email: string; partstat: string })[];
  /** Additional content lines, written without escaping. */
  extraLines?: string[];
}

export interface FeedOptions {
  provider?: 'google' | 'outlook';
  name?: string;
  /** Defaults to Europe/Copenhagen. */
  zone?: FeedZone;
  otherZones?: FeedZone[];
  /** The DTSTAMP of every event. */
  dtstamp?: string;
}

export function createGoogleFeed(events: FeedEvent[], options: FeedOptions = {}): string {
  return [...generateFeedParts(events, { ...options, provider: 'google' })].join('');
}

export function createOutlookFeed(events: FeedEvent[], options: FeedOptions = {}): string {
  return [...generateFeedParts(events, { ...options, provider: 'outlook' })].join('');
}

/** Yields the calendar header, each event, and the closing line. */
export function* generateFeedParts(
  events: Iterable<FeedEvent>,
  options: FeedOptions = {},
): Generator<string> {
  const { provider = 'google', name = 'Work', zone = 'Europe/Copenhagen', otherZones = [] } = options;
  const isOutlook = provider === 'outlook';
  const dtstamp = formatIcalTime(options.dtstamp ?? '2026-01-01T00:00Z');
  yield formatContentLines([
    'BEGIN:VCALENDAR',
    isOutlook ? 'PRODID:Microsoft Exchange Server 2010' : 'PRODID:-//Google Inc//Google Calendar 70.9054//EN',
    'VERSION:2.0',
    !isOutlook && 'CALSCALE:GREGORIAN',
    'METHOD:PUBLISH',
    `X-WR-CALNAME:${escapeText(name)}`,
    !isOutlook && `X-WR-TIMEZONE:${zone}`,
    ...[...new Set([zone, ...otherZones])].flatMap(isOutlook ? formatOutlookZone : formatGoogleZone),
  ]);
  for (const event of events) yield formatEvent({ ...event, zone: event.zone ?? zone }, isOutlook, dtstamp);
  yield 'END:VCALENDAR\r\n';
}

function formatEvent(event: FeedEvent & { zone: FeedZone }, isOutlook: boolean, dtstamp: string): string {
  const { summary = event.uid, description = '', location = '', exdates = [], attendees = [] } = event;
  const tzid = isOutlook ? ZONES[event.zone].windowsName : event.zone;
  const formatTimeProperty = (name: string, ...values: string[]): string =>
    `${name}${formatTimeParameter(values[0] as string, tzid)}:${values.map(formatIcalTime).join(',')}`;
  const exdateGroups = isOutlook && exdates.length > 0 ? [exdates] : exdates.map((date) => [date]);
  return formatContentLines([
    'BEGIN:VEVENT',
    formatTimeProperty('DTSTART', event.start),
    formatTimeProperty('DTEND', event.end ?? getDefaultEnd(event.start)),
    event.rrule && `RRULE:${event.rrule}`,
    ...exdateGroups.map((dates) => formatTimeProperty('EXDATE', ...dates)),
    `DTSTAMP:${dtstamp}`,
    event.organizer && `ORGANIZER;CN=${event.organizer}:mailto:${event.organizer}`,
    `UID:${event.uid}`,
    ...attendees.map(formatAttendeeLine),
    event.recurrenceId && formatTimeProperty('RECURRENCE-ID', event.recurrenceId),
    `DESCRIPTION:${escapeText(description)}`,
    `LOCATION:${escapeText(location)}`,
    event.categories && `CATEGORIES:${event.categories.map(escapeText).join(',')}`,
    'SEQUENCE:0',
    `STATUS:${event.status ?? 'CONFIRMED'}`,
    `SUMMARY:${escapeText(summary)}`,
    `TRANSP:${event.transparent ? 'TRANSPARENT' : 'OPAQUE'}`,
    ...(isOutlook
      ? formatOutlookProperties(event)
      : ['CREATED:20241201T080000Z', 'LAST-MODIFIED:20241201T080000Z']),
    ...(event.extraLines ?? []),
    'END:VEVENT',
  ]);
}

const isDate = (time: string): boolean => !time.includes('T');

function formatTimeParameter(time: string, tzid: string): string {
  if (isDate(time)) return ';VALUE=DATE';
  return time.endsWith('Z') ? '' : `;TZID=${tzid}`;
}

function getDefaultEnd(start: string): string {
  if (isDate(start)) return new Date(Date.parse(start) + 86_400_000).toISOString().slice(0, 10);
  const end = new Date(Date.parse(start.replace(/Z?$/, 'Z')) + 3_600_000).toISOString();
  return start.endsWith('Z') ? end : end.slice(0, -1);
}

function formatAttendeeLine(attendee: string | { email: string; partstat: string }): string {
  const { email, partstat } =
    typeof attendee === 'string' ? { email: attendee, partstat: 'ACCEPTED' } : attendee;
  return `ATTENDEE;CUTYPE=INDIVIDUAL;ROLE=REQ-PARTICIPANT;PARTSTAT=${partstat};CN=${email}:mailto:${email}`;
}

function formatOutlookProperties({ start, transparent, recurrenceId, rrule }: FeedEvent): string[] {
  const instanceType = recurrenceId ? 3 : Number(Boolean(rrule));
  return [
    'CLASS:PUBLIC',
    'PRIORITY:5',
    'X-MICROSOFT-CDO-APPT-SEQUENCE:0',
    `X-MICROSOFT-CDO-BUSYSTATUS:${transparent ? 'FREE' : 'BUSY'}`,
    'X-MICROSOFT-CDO-INTENDEDSTATUS:BUSY',
    `X-MICROSOFT-CDO-ALLDAYEVENT:${isDate(start) ? 'TRUE' : 'FALSE'}`,
    'X-MICROSOFT-CDO-IMPORTANCE:1',
    `X-MICROSOFT-CDO-INSTTYPE:${instanceType}`,
    'X-MICROSOFT-DONOTFORWARDMEETING:FALSE',
    'X-MICROSOFT-DISALLOW-COUNTER:FALSE',
  ];
}
