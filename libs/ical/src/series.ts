import { type CalendarEvent, getContentKey, getInstanceKey, getTimeKey } from './event.ts';
import { compareText } from './occurrence.ts';

/** The effective events of one UID. Each event without a UID forms a separate series. */
export interface Series {
  uid: string | null;
  /** Usually one. Several when they share a SEQUENCE and start at different times; none in some free/busy feeds. */
  masters: CalendarEvent[];
  overrides: CalendarEvent[];
}

/** Retains no object or array literal: see "Allocation" in index.ts. */
class EventGroup implements Series {
  uid: string | null;
  masters: CalendarEvent[];
  overrides: CalendarEvent[];

  constructor(event: CalendarEvent) {
    this.uid = event.uid;
    this.masters = (event.recurrenceId ? [] : [event]).slice();
    this.overrides = (event.recurrenceId ? [event] : []).slice();
  }
}

/** Groups `events` by UID without copying them. The selected revisions do not depend on the input order. */
export function groupSeries(events: Iterable<CalendarEvent>): Series[] {
  const seriesList: Series[] = [];
  const seriesByUid = new Map<string, Series>();
  for (const event of events) {
    const { uid } = event;
    const key = uid?.trimEnd();
    const series = key === undefined ? undefined : seriesByUid.get(key);
    if (series) (event.recurrenceId ? series.overrides : series.masters).push(event);
    else {
      const newSeries = new EventGroup(event);
      seriesList.push(newSeries);
      if (key !== undefined) seriesByUid.set(key, newSeries);
    }
  }
  for (const series of seriesList) {
    if (series.overrides.length > 1)
      series.overrides = selectLatestRevisions(series.overrides, getInstanceKey);
    if (series.masters.length > 1) {
      const maxSequence = series.masters.reduce(
        (max, { sequence = 0 }) => Math.max(max, sequence),
        Number.NEGATIVE_INFINITY,
      );
      const latestMasters = series.masters.filter(({ sequence = 0 }) => sequence === maxSequence);
      const getStartKey = ({ start }: CalendarEvent) => getTimeKey(start);
      series.masters = selectLatestRevisions(latestMasters, getStartKey).sort(
        (a, b) => a.start.wall - b.start.wall || compareText(getStartKey(a), getStartKey(b)),
      );
    }
  }
  return seriesList;
}

/** Returns, for each key, the revision that supersedes all others. */
export function selectLatestRevisions(
  events: CalendarEvent[],
  getKey: (event: CalendarEvent) => unknown,
): CalendarEvent[] {
  const latestByKey = new Map<unknown, CalendarEvent>();
  for (const event of events) {
    const key = getKey(event);
    const current = latestByKey.get(key);
    if (!current || isPreferredRevision(event, current)) latestByKey.set(key, event);
  }
  return [...latestByKey.values()];
}

/**
 * A SEQUENCE tie is broken by content (has a rule, then the longer key), so that order and DTSTAMP have no
 * effect.
 */
function isPreferredRevision(event: CalendarEvent, otherEvent: CalendarEvent): boolean {
  const comparison =
    (event.sequence ?? 0) - (otherEvent.sequence ?? 0) || Number(!!event.rules) - Number(!!otherEvent.rules);
  if (comparison) return comparison > 0;
  const [eventKey, otherKey] = [getContentKey(event), getContentKey(otherEvent)];
  return eventKey.length === otherKey.length ? eventKey > otherKey : eventKey.length > otherKey.length;
}
