import type { CalendarEvent, Duration, EventPeriod, EventTime } from './event.ts';
import type { Occurrence } from './occurrence.ts';
import { getIanaZone } from './time/iana-zone.ts';
import { DAY_MS, getStartOfDay, MAX_TIME, MIN_TIME } from './time/wall-time.ts';
import type { TimeWindow } from './time/window.ts';
import type { Zone } from './time/zone.ts';
import type { ZoneResolver } from './time/zone-resolver.ts';

const ZERO_DURATION: Duration = { days: 0, ms: 0 };

/** Not an object literal: see "Allocation" in index.ts. */
class ResolvedOccurrence implements Occurrence {
  declare event: CalendarEvent;
  declare start: number;
  declare end: number;
  declare allDayRange: Occurrence['allDayRange'];
  declare zone: Zone;
  declare sourceId: string;
  recurrenceId: number | null = null;
  recurrenceIdIsDate = false;
  tieBreakIndex = 0;

  constructor(
    event: CalendarEvent,
    start: number,
    end: number,
    allDayRange: Occurrence['allDayRange'],
    zone: Zone,
    sourceId: string,
  ) {
    this.event = event;
    this.start = start;
    this.end = end;
    this.allDayRange = allDayRange;
    this.zone = zone;
    this.sourceId = sourceId;
  }
}

/** Resolves one calendar's event times to occurrences within one window. */
export class OccurrenceResolver {
  readonly from: number;
  readonly to: number;
  /** Occurrences that start before this instant belong to an earlier page. */
  readonly earliestStart: number;
  readonly zones: ZoneResolver;
  readonly #sourceId: string;
  readonly #queryZone: Zone;

  constructor(
    zones: ZoneResolver,
    window: TimeWindow,
    sourceId = '',
    earliestStart = Number.NEGATIVE_INFINITY,
  ) {
    this.from = Math.max(window.from, MIN_TIME - DAY_MS);
    this.to = Math.min(window.to, MAX_TIME + DAY_MS);
    this.earliestStart = earliestStart;
    this.zones = zones;
    this.#sourceId = sourceId;
    this.#queryZone = getIanaZone(window.tz);
  }

  /** `startZone` is the zone of the associated DTSTART, which a `time` without a TZID inherits. */
  getZone(time: EventTime, startZone?: Zone): Zone {
    if (time.date) return startZone ?? this.#queryZone;
    const explicitZone = time.zone === undefined ? startZone : this.zones.findZone(time.zone);
    return explicitZone ?? this.zones.floatingZone ?? this.#queryZone;
  }

  getInstant(time: EventTime, startZone?: Zone): number {
    return this.getZone(time, startZone).toInstant(time.wall);
  }

  /** For an all-day period, returns whole days, at least 1. */
  getDuration({ start, end, duration = ZERO_DURATION }: EventPeriod, zone: Zone): Duration {
    if (start.date) {
      const durationMs = end ? end.wall - start.wall : duration.days * DAY_MS + duration.ms;
      return { days: Math.max(1, Math.ceil(durationMs / DAY_MS)), ms: 0 };
    }
    return end
      ? { days: 0, ms: Math.max(0, this.getInstant(end, zone) - zone.toInstant(start.wall)) }
      : duration;
  }

  /**
   * Returns the occurrence at `wallTime`, whose instant is `start`, or undefined if it is outside the window.
   */
  resolveOccurrence(
    event: CalendarEvent,
    zone: Zone,
    wallTime: number,
    start: number,
    duration: Duration,
    isAllDay: boolean,
  ): Occurrence | undefined {
    if (start >= this.to || start < this.earliestStart) return undefined;
    const endWallTime = Math.min(
      wallTime + duration.days * DAY_MS,
      isAllDay ? getStartOfDay(MAX_TIME) + DAY_MS : MAX_TIME,
    );
    const end = Math.max(
      start,
      Math.min((duration.days ? zone.toInstant(endWallTime) : start) + duration.ms, MAX_TIME),
    );
    if (end <= this.from && start < this.from) return undefined;
    const allDayRange = isAllDay ? { start: wallTime, end: endWallTime } : null;
    return new ResolvedOccurrence(event, start, end, allDayRange, zone, this.#sourceId);
  }

  /**
   * Returns the occurrence at the DTSTART of `event`, or undefined if it is cancelled or outside the window.
   */
  resolveEvent(event: CalendarEvent): Occurrence | undefined {
    const { start } = event;
    // Most events are far outside the window; these checks avoid their zone lookup.
    if (event.status === 'CANCELLED' || start.wall - DAY_MS >= this.to) return undefined;
    if (event.end && Math.max(event.end.wall, start.wall) + 3 * DAY_MS < this.from) return undefined;
    const zone = this.getZone(start);
    return this.resolveOccurrence(
      event,
      zone,
      start.wall,
      zone.toInstant(start.wall),
      this.getDuration(event, zone),
      !!start.date,
    );
  }
}
