import {
  DAY_MS,
  getStartOfDay,
  hashText,
  isRecurring,
  type Occurrence,
  type OccurrenceResolver,
  type Series,
} from '@calbus/ical';
import { toEpochDay } from '../event-rows.ts';
import { getPrimaryMaster, hasSeveralDailyInstances, InstanceTimeReader } from './instance-times.ts';
import type { SeriesIdentity } from './series-identities.ts';

// Adjustments and locks store occurrence IDs, so the hashed text must not change.

/** Returns the hash that identifies a series' only instance on the date of `instanceTime`. */
export function hashInstanceDate({ origin, dayOffset }: SeriesIdentity, instanceTime: number): number {
  return hashText(`${origin} ${toEpochDay(instanceTime) - dayOffset}`);
}

function hashInstanceTime({ origin, dayOffset }: SeriesIdentity, instanceTime: number): number {
  return hashText(`${origin} T${instanceTime - dayOffset * DAY_MS}`);
}

/** Returns a function that computes the `occurrenceId` of an occurrence of `series`. */
export function createOccurrenceIdReader(
  series: Series,
  identity: SeriesIdentity,
  resolver: OccurrenceResolver,
  alwaysIncludesTime = false,
): (occurrence: Occurrence) => string {
  const master = getPrimaryMaster(series);
  const timeReader = new InstanceTimeReader(series, resolver);
  const includesTime = alwaysIncludesTime || hasSeveralDailyInstances(series);
  let sharedDates: Set<number> | undefined;

  /** An RDATE or override at another time of day than DTSTART can share its date with another instance. */
  function isAdditionalInstance({ recurrenceId, recurrenceIdIsDate }: Occurrence, time: number): boolean {
    if (recurrenceIdIsDate) return false;
    const date = getStartOfDay(time);
    if (master) {
      const regularTime = date + master.start.wall - getStartOfDay(master.start.wall);
      if (resolver.getZone(master.start).toInstant(regularTime) === recurrenceId) return false;
      if (master.rules?.every((rule) => !/BY(HOUR|MINUTE|SECOND)/.test(rule))) return true;
    }
    sharedDates ??= findSharedDates(series, timeReader);
    return sharedDates.has(date);
  }

  function hashOccurrence(occurrence: Occurrence): number {
    const time = timeReader.getInstanceTime(occurrence);
    if (includesTime) return hashInstanceTime(identity, time);
    if (master && !isRecurring(master) && time === master.start.wall) return identity.origin;
    return (isAdditionalInstance(occurrence, time) ? hashInstanceTime : hashInstanceDate)(identity, time);
  }

  return (occurrence) => hashOccurrence(occurrence).toString(36);
}

/** Returns the dates that have several DTSTART, RDATE or RECURRENCE-ID values. */
function findSharedDates({ masters, overrides }: Series, timeReader: InstanceTimeReader): Set<number> {
  const times = new Set(
    [...masters, ...overrides].flatMap((event) =>
      [event.recurrenceId ?? event.start, ...(event.rdates ?? []).map(({ start }) => start)].map((time) =>
        timeReader.toInstanceTime(time, event),
      ),
    ),
  );
  const timesByDate = Map.groupBy(times, getStartOfDay);
  return new Set([...timesByDate].filter(([, dateTimes]) => dateTimes.length > 1).map(([date]) => date));
}
