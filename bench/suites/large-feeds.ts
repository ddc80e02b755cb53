import { createLargeFeed } from '@calbus/testkit';
import {
  mapConcurrently,
  measureMs,
  type ResultRow,
  readClusterMemory,
  roundToThreeDigits,
  runWithCluster,
} from '../measure.ts';

const EVENTS_PER_MEGABYTE = 1575;

export async function runLargeFeedsSuite(): Promise<ResultRow[]> {
  return mapConcurrently(1, [20, 200], (megabytes) =>
    runWithCluster({}, async ({ cluster, feedServer, driver }) => {
      await driver.addCalendar(feedServer.serveFeed(createLargeFeed({ seriesCount: 2000 })).url);
      const options = { seriesCount: megabytes * EVENTS_PER_MEGABYTE };
      const body = createLargeFeed(options);
      const feed = feedServer.serveFeed(
        body,
        createLargeFeed({ ...options, dtstamp: '2026-02-01T00:00Z', editedRatio: 0.01 }),
      );
      let calendarId = '';
      const firstSyncMs = await measureMs(async () => {
        calendarId = await driver.addCalendar(feed.url);
      });
      const refreshMs = await measureMs(() => driver.refreshCalendar(calendarId));
      const timings = {
        'first sync ms': roundToThreeDigits(firstSyncMs),
        '1% edited ms': roundToThreeDigits(refreshMs),
      };
      return {
        'feed MB': roundToThreeDigits(body.length / 1e6),
        ...timings,
        ...readClusterMemory(cluster, 'VmHWM'),
      };
    }),
  );
}
