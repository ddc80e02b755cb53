import { expandSeries, FeedError } from '@calbus/ical';
import type { Database } from '@calbus/store';
import { loadCurrentSeries, toSeries } from '../event-rows.ts';
import { UNBOUNDED_WINDOW } from '../resolve-period.ts';
import { createZoneResolver, parseStoredZones } from '../stored-zones.ts';
import { Field } from './manifest.ts';
import type { StoredState } from './stored-state.ts';

/** With fewer events than this, all of them can plausibly age out between two syncs. */
const MIN_GUARDED_EVENT_COUNT = 3;

/**
 * Some hosts intermittently serve an empty feed. Throws `suddenly_empty` unless the stored calendar is empty, or
 * has fewer than `MIN_GUARDED_EVENT_COUNT` events and no occurrence after `now`.
 */
export async function assertFeedNotSuddenlyEmpty(
  db: Database,
  storedState: StoredState,
  now: Date,
): Promise<void> {
  const { size } = storedState.manifest;
  if (size === 0 || (size < MIN_GUARDED_EVENT_COUNT && !(await hasFutureOccurrences(db, storedState, now))))
    return;
  const eventCountText = size === 1 ? 'one event' : `${size.toLocaleString('en')} events`;
  throw new FeedError(
    'suddenly_empty',
    `The feed had ${eventCountText} and now has none, so nothing was changed. If that is intended, refresh with acceptEmpty.`,
  );
}

async function hasFutureOccurrences(
  db: Database,
  { calendar, manifest, zones }: StoredState,
  now: Date,
): Promise<boolean> {
  const seriesIds = Array.from({ length: manifest.size }, (_, entry) => manifest.get(entry, Field.series));
  const futureWindow = { ...UNBOUNDED_WINDOW, from: now.getTime() };
  return [...(await loadCurrentSeries(db, calendar.id, seriesIds)).values()].some(
    (rows) =>
      rows.length > 0 &&
      !expandSeries(
        toSeries(rows.map(({ event }) => event)),
        createZoneResolver(parseStoredZones(zones)),
        futureWindow,
      ).next().done,
  );
}
