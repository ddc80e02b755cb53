import {
  type CalendarEvent,
  type EventPeriod,
  expandSeries,
  type Occurrence,
  type TimeWindow,
  type ZoneResolver,
} from '@calbus/ical';

export const UNBOUNDED_WINDOW: TimeWindow = {
  from: Number.NEGATIVE_INFINITY,
  to: Number.POSITIVE_INFINITY,
  tz: 'UTC',
};

/** Resolves a period to an occurrence, ignoring the rules, status and overrides of its event. */
export function resolvePeriod(
  { start, end, duration }: EventPeriod,
  zones: ZoneResolver,
  tz = 'UTC',
): Occurrence {
  const event: CalendarEvent = { uid: null, start, ...(end && { end }), ...(duration && { duration }) };
  const [occurrence] = expandSeries({ uid: null, masters: [event], overrides: [] }, zones, {
    ...UNBOUNDED_WINDOW,
    tz,
  });
  return occurrence as Occurrence;
}
