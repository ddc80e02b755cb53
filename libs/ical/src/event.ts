import { decodeDefaultTzid } from './time/default-tzid.ts';

/** A DATE or DATE-TIME value, with its TZID unresolved. */
export interface EventTime {
  /** The local date and time, in ms since 1970 as if it were UTC. */
  wall: number;
  /** The TZID, or `UTC`. Absent on dates and floating times. */
  zone?: string;
  date?: true;
}

/** `days` is nominal, added to the wall time across offset transitions; `ms` is exact elapsed time. */
export interface Duration {
  days: number;
  ms: number;
}

/** A start with at most one of `end` and `duration`. */
export interface EventPeriod {
  start: EventTime;
  end?: EventTime;
  duration?: Duration;
}

export type Person = {
  /** Without `mailto:`, in its original letter case. */
  email: string | null;
  name: string | null;
};

export type Attendee = Person & {
  /** PARTSTAT in upper case, such as ACCEPTED or DECLINED. */
  status: string | null;
  /** ROLE in upper case, such as OPT-PARTICIPANT. */
  role: string | null;
};

/** A way to join a meeting. */
export type Conference = {
  url: string;
  label: string | null;
};

/** How an event affects its owner's time. A working location only states where the owner is. */
export type ShowAs = 'busy' | 'tentative' | 'free' | 'working_location';

/** One VEVENT as plain JSON, independent of zone definitions. Properties that the VEVENT omits are undefined. */
export interface CalendarEvent extends EventPeriod {
  uid: string | null;
  sequence?: number;
  recurrenceId?: EventTime;
  thisAndFuture?: true;
  /** RRULE values, validated and normalized. */
  rules?: string[];
  exrules?: string[];
  rdates?: EventPeriod[];
  exdates?: EventTime[];
  summary?: string;
  description?: string;
  location?: string;
  /** In upper case: CONFIRMED, TENTATIVE or CANCELLED. */
  status?: string;
  /** In upper case: PUBLIC, PRIVATE or CONFIDENTIAL. */
  class?: string;
  transparent?: true;
  /** Set only where `transparent` and `status` do not imply it. Read it with `getShowAs`. */
  showAs?: 'tentative' | 'working_location';
  url?: string;
  conferences?: Conference[];
  categories?: string[];
  organizer?: Person;
  attendees?: Attendee[];
}

export function getTimeKey(time: EventTime): string {
  // Small integers convert to strings several times faster.
  const seconds = time.wall / 1000;
  return time.date ? `${seconds}D` : `${seconds}@${time.zone ?? ''}`;
}

/** Identifies `event` within its UID: the empty string for a master, else the key of its RECURRENCE-ID. */
export function getInstanceKey(event: { recurrenceId?: EventTime | undefined }): string {
  return event.recurrenceId ? getTimeKey(event.recurrenceId) : '';
}

function getPeriodKey({ start, end, duration }: EventPeriod): string {
  return `${getTimeKey(start)}/${end ? getTimeKey(end) : ''}/${duration ? `${duration.days}+${duration.ms}` : ''}`;
}

/** Parsed text never contains NUL, so NUL can delimit fields, which is much faster than JSON. */
const getTextKey = (text: string | null | undefined): string => (text == null ? '\0-' : `${text}\0,`);

function getSetKey<Item>(items: Item[] | undefined, getKey: (item: Item) => string): string {
  return items ? `${items.map(getKey).sort().join('\0+')}\0;` : '\0;';
}

const getPersonKey = ({ email, name }: Person): string => getTextKey(email) + getTextKey(name);

/** Returns a key that is equal for two events if and only if no change-relevant field differs. */
export function getContentKey(event: CalendarEvent): string {
  return (
    getTextKey(getPeriodKey(event)) +
    getTextKey(getInstanceKey(event)) +
    `${event.thisAndFuture ? 'F' : '-'}${event.transparent ? 'T' : '-'}` +
    getSetKey(event.rules, getTextKey) +
    getSetKey(event.exrules, getTextKey) +
    getSetKey(event.rdates, getPeriodKey) +
    getSetKey(event.exdates, getTimeKey) +
    getTextKey(event.summary?.trimEnd()) +
    // Producers use an empty value and an absent property interchangeably for these two fields.
    getTextKey(event.description?.trimEnd() || null) +
    getTextKey(event.location?.trimEnd() || null) +
    getTextKey(event.status) +
    getTextKey(event.class) +
    getSetKey(event.categories, getTextKey) +
    getTextKey(event.organizer && getPersonKey(event.organizer)) +
    getSetKey(
      event.attendees,
      (attendee) => getPersonKey(attendee) + getTextKey(attendee.status) + getTextKey(attendee.role),
    ) +
    getOptionalFieldsKey(event)
  );
}

/** Empty for an event without these fields, because the stored content hashes of such events omit them. */
function getOptionalFieldsKey({ showAs, url, conferences }: CalendarEvent): string {
  if (!(showAs ?? url ?? conferences)) return '';
  const getConferenceKey = (conference: Conference) =>
    getTextKey(conference.url) + getTextKey(conference.label);
  return getTextKey(showAs) + getTextKey(url) + getSetKey(conferences, getConferenceKey);
}

export function getShowAs({ showAs, transparent, status }: CalendarEvent): ShowAs {
  return showAs ?? (transparent ? 'free' : status === 'TENTATIVE' ? 'tentative' : 'busy');
}

/** Returns the TZIDs that `event` references (never `UTC`), and whether its start is floating. */
export function getZoneUsage(event: CalendarEvent): { tzids: string[]; floating: boolean } {
  const tzids: string[] = [];
  let seenTzids: Set<string> | undefined;
  const addTzid = (time: EventTime | undefined) => {
    const zone = time?.zone;
    if (zone === undefined || zone === 'UTC' || zone === tzids[0] || seenTzids?.has(zone)) return;
    if (tzids.push(zone) > 1) seenTzids = (seenTzids ?? new Set<string>()).add(zone);
  };
  addTzid(event.start);
  const defaultTzid = event.start.zone && decodeDefaultTzid(event.start.zone);
  if (defaultTzid) addTzid({ wall: 0, zone: defaultTzid });
  addTzid(event.end);
  addTzid(event.recurrenceId);
  event.exdates?.forEach(addTzid);
  for (const { start, end } of event.rdates ?? []) {
    addTzid(start);
    addTzid(end);
  }
  // Other times without a TZID inherit the zone of the start.
  return { tzids, floating: !event.start.date && event.start.zone === undefined };
}

/** An unknown CLASS is treated as PRIVATE (RFC 5545 3.8.1.3). */
export const isPrivateEvent = (event: CalendarEvent): boolean => (event.class ?? 'PUBLIC') !== 'PUBLIC';

export function isRecurring(event: CalendarEvent): boolean {
  return event.rules !== undefined || event.rdates !== undefined;
}
