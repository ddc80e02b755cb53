import { type CalendarEvent, DAY_MS, findIanaZone, getShowAs, type Zone } from '@calbus/ical';
import { ApiError } from '@calbus/protocol';
import {
  escapeText,
  formatContentLine,
  formatDateValue,
  formatLocalTime,
  formatUtcTime,
} from './content-format.ts';
import type { PublishedEntry } from './publication-filter.ts';
import { formatVtimezone } from './vtimezone.ts';

const MAX_FEED_CHARACTERS = 64 * 2 ** 20;
const BUSY_SUMMARY_LINE = 'SUMMARY:Busy\r\n';

/**
 * Times outside this range are written in UTC: earlier offsets have seconds, which few clients accept, and
 * later transitions are unbounded.
 */
const MIN_ZONED_INSTANT = Date.UTC(1980, 0);
const MAX_ZONED_INSTANT = Date.UTC(2100, 0);

/**
 * Omits ORGANIZER and ATTENDEE, so that third-party addresses are not published, and URL and CONFERENCE, which can
 * admit anyone to a meeting.
 */
function formatEventDetails(event: CalendarEvent): string {
  const { summary, description, location, categories, transparent } = event;
  const status = getShowAs(event) === 'tentative' ? 'TENTATIVE' : event.status;
  return [
    summary !== undefined && formatContentLine('SUMMARY', escapeText(summary)),
    description && formatContentLine('DESCRIPTION', escapeText(description)),
    location && formatContentLine('LOCATION', escapeText(location)),
    categories?.length && formatContentLine('CATEGORIES', categories.map(escapeText).join(',')),
    (status === 'CONFIRMED' || status === 'TENTATIVE') && formatContentLine('STATUS', status),
    transparent && formatContentLine('TRANSP', 'TRANSPARENT'),
  ]
    .filter(Boolean)
    .join('');
}

/** Calendar clients disagree on how to resolve a wall time that occurs twice. */
function isAmbiguousWallTime(zone: Zone, instant: number): boolean {
  const wallTime = zone.toWallTime(instant);
  const offsetsMs = [zone.getOffsetAt(instant - DAY_MS), zone.getOffsetAt(instant + DAY_MS)];
  return offsetsMs.some(
    (offsetMs) => wallTime - offsetMs !== instant && zone.toWallTime(wallTime - offsetMs) === wallTime,
  );
}

/** Writes each occurrence as a separate VEVENT, so that subscribers do not need to expand recurrence rules. */
export class FeedWriter {
  readonly #name: string;
  readonly #dtstamp: string;
  readonly #vevents: string[] = [];
  readonly #detailsByEvent = new WeakMap<CalendarEvent, string>();
  readonly #ianaZoneCache = new Map<Zone, Zone | undefined>();
  readonly #usedRangesByZoneName = new Map<string, { zone: Zone; from: number; to: number }>();
  #characterCount = 0;

  constructor(name: string, modifiedAt: Date) {
    this.#name = name;
    this.#dtstamp = formatUtcTime(modifiedAt.getTime());
  }

  add(entry: PublishedEntry): void {
    const { uid, visibleEvent } = entry;
    const details = visibleEvent
      ? this.#detailsByEvent.getOrInsertComputed(visibleEvent, formatEventDetails)
      : BUSY_SUMMARY_LINE;
    const vevent = `BEGIN:VEVENT\r\nUID:${uid}\r\nDTSTAMP:${this.#dtstamp}\r\n${this.#formatStartAndEnd(entry)}${details}END:VEVENT\r\n`;
    this.#vevents.push(vevent);
    this.#characterCount += vevent.length;
    if (this.#characterCount > MAX_FEED_CHARACTERS)
      throw new ApiError(
        422,
        'too_large',
        'The feed exceeds the limit of 64 MiB. Publish fewer calendars or days.',
      );
  }

  end(): string {
    const headerLines = [
      'BEGIN:VCALENDAR\r\nVERSION:2.0\r\nPRODID:-//calbus//calbus//EN\r\n',
      formatContentLine('NAME', escapeText(this.#name)),
      formatContentLine('X-WR-CALNAME', escapeText(this.#name)),
      'REFRESH-INTERVAL;VALUE=DURATION:PT15M\r\nX-PUBLISHED-TTL:PT15M\r\n',
    ];
    const vtimezones = [...this.#usedRangesByZoneName.values()].map(({ zone, from, to }) =>
      formatVtimezone(zone, from, to),
    );
    // A VCALENDAR must contain at least one component.
    if (this.#vevents.length === 0)
      vtimezones.push(formatVtimezone(findIanaZone('UTC') as Zone, MIN_ZONED_INSTANT, MIN_ZONED_INSTANT));
    return `${headerLines.join('')}${vtimezones.join('')}${this.#vevents.join('')}END:VCALENDAR\r\n`;
  }

  #formatStartAndEnd({
    occurrence: { event, start, end, allDayRange, zone },
    calendarZone,
    visibleEvent,
  }: PublishedEntry): string {
    if (allDayRange)
      return `DTSTART;VALUE=DATE:${formatDateValue(allDayRange.start)}\r\nDTEND;VALUE=DATE:${formatDateValue(allDayRange.end)}\r\n`;
    const isFloating = !calendarZone && event.start.zone === undefined;
    // For a Busy entry, the event's zone would disclose the user's location.
    const outputZone = this.#resolveIanaZone(visibleEvent ? zone : calendarZone);
    const formatValue = (instant: number): string =>
      isFloating
        ? `:${formatLocalTime(zone.toWallTime(instant))}`
        : this.#formatDateTime(instant, outputZone);
    // RFC 5545 3.8.2.2 requires DTEND to be later than DTSTART.
    return `DTSTART${formatValue(start)}\r\n${end > start ? `DTEND${formatValue(end)}\r\n` : ''}`;
  }

  #formatDateTime(instant: number, zone: Zone | undefined): string {
    if (
      !zone ||
      instant < MIN_ZONED_INSTANT ||
      instant > MAX_ZONED_INSTANT ||
      isAmbiguousWallTime(zone, instant)
    )
      return `:${formatUtcTime(instant)}`;
    const range = this.#usedRangesByZoneName.getOrInsert(zone.name, { zone, from: instant, to: instant });
    range.from = Math.min(range.from, instant);
    range.to = Math.max(range.to, instant);
    return `;TZID=${zone.name}:${formatLocalTime(zone.toWallTime(instant))}`;
  }

  /**
   * Returns the IANA zone for `zone`, or undefined to write UTC. Only IANA names are unambiguous across
   * calendars.
   */
  #resolveIanaZone(zone: Zone | undefined): Zone | undefined {
    if (!zone) return undefined;
    if (!this.#ianaZoneCache.has(zone)) {
      const ianaZone = findIanaZone(zone.name);
      this.#ianaZoneCache.set(zone, ianaZone?.name === 'UTC' ? undefined : ianaZone);
    }
    return this.#ianaZoneCache.get(zone);
  }
}
