import {
  type CalendarEvent,
  type EventTime,
  isRecurring,
  type Occurrence,
  type OccurrenceResolver,
  parseRule,
  type Series,
  type Zone,
} from '@calbus/ical';

/** Returns the master that the overrides refer to. */
export function getPrimaryMaster({ masters }: Series): CalendarEvent | undefined {
  return masters.find(isRecurring) ?? masters[0];
}

/** Whether `series` has several masters, or a rule with several instances a day. */
export function hasSeveralDailyInstances({ masters }: Series): boolean {
  if (masters.length > 1) return true;
  return (masters[0]?.rules ?? []).some((text) => {
    const { freq, byHour = [], byMinute = [], bySecond = [] } = parseRule(text);
    return (
      ['HOURLY', 'MINUTELY', 'SECONDLY'].includes(freq) ||
      Math.max(byHour.length, byMinute.length, bySecond.length) > 1
    );
  });
}

/** Computes instance times: the wall time, in the series' zone, of an instance before any override moved it. */
export class InstanceTimeReader {
  readonly #primaryMaster: CalendarEvent | undefined;
  readonly #resolver: OccurrenceResolver;

  constructor(series: Series, resolver: OccurrenceResolver) {
    this.#primaryMaster = getPrimaryMaster(series);
    this.#resolver = resolver;
  }

  getInstanceTime({ event, recurrenceId, recurrenceIdIsDate, zone }: Occurrence): number {
    if (recurrenceId === null) return event.start.wall;
    if (recurrenceIdIsDate) return recurrenceId;
    return (event.recurrenceId ? this.#getSeriesZone(event) : zone).toWallTime(recurrenceId);
  }

  /** Converts `time`, a RECURRENCE-ID or RDATE of `event`, to an instance time. */
  toInstanceTime(time: EventTime, event: CalendarEvent): number {
    if (time.date || this.#primaryMaster?.start.date) return time.wall;
    const zone = this.#getSeriesZone(event);
    return zone.toWallTime(this.#resolver.getInstant(time, zone));
  }

  /** Without a master, an override's RECURRENCE-ID has the series' zone, unless it is in UTC. */
  #getSeriesZone({ start, recurrenceId = start }: CalendarEvent): Zone {
    const isLocal = start.date || (recurrenceId.zone ?? 'UTC') !== 'UTC';
    return this.#resolver.getZone(this.#primaryMaster?.start ?? (isLocal ? recurrenceId : start));
  }
}
