import { strictEqual } from 'node:assert';
import { setTimeout as sleep } from 'node:timers/promises';
import { createLargeFeed, startFeedServer } from '@calbus/testkit';
import { startCpuMeasurement } from '../cpu-time.ts';
import {
  createRange,
  getQuantile,
  mapConcurrently,
  measureMs,
  type ResultRow,
  readClusterMemory,
  roundToThreeDigits,
  runWithCluster,
} from '../measure.ts';

const HOST_COUNT = 20;
const CALENDAR_COUNT = Number(process.env.CALENDARS ?? 100_000);
const CALENDARS_PER_REQUEST = 5000;
const REPORT_COUNT = 5;

/** Syncs 100,000 calendars that are due at the same time, as after a day of downtime, and times manual refreshes. */
export function runDueCalendarsSuite(): Promise<ResultRow[]> {
  return runWithCluster({ schedulers: 0 }, async ({ cluster, driver }) => {
    const feedServers = await mapConcurrently(HOST_COUNT, createRange(HOST_COUNT), () => startFeedServer());
    const body = createLargeFeed({ seriesCount: 5 });
    const urls = feedServers.map((feedServer) => feedServer.serveFeed({ body }).url);
    const manualCalendarId = await driver.addCalendar(urls[0] as string);
    for (let offset = 0; offset < CALENDAR_COUNT; offset += CALENDARS_PER_REQUEST) {
      const calendars = createRange(CALENDARS_PER_REQUEST).map((index) => ({
        url: `${urls[index % HOST_COUNT]}?${offset + index}`,
        refreshSeconds: 86_400,
      }));
      await driver.requestText('POST', '/v1/calendars/bulk', { calendars });
    }
    // Each first sync increments the user's change counter, as did that of the manual calendar.
    const countSyncs = async (): Promise<number> =>
      (await cluster.database.db.selectFrom('users').select('change_counter').executeTakeFirstOrThrow())
        .change_counter - 1;

    const startMs = performance.now();
    await Promise.all([cluster.startService('scheduler'), cluster.startService('scheduler')]);
    const getCpuTimes = startCpuMeasurement(cluster);
    const rows: ResultRow[] = [];
    for (let syncCount = 0; syncCount < CALENDAR_COUNT;) {
      const refreshDurationsMs: number[] = [];
      const reportCount = (CALENDAR_COUNT * (rows.length + 1)) / REPORT_COUNT;
      for (; syncCount < reportCount; syncCount = await countSyncs()) {
        refreshDurationsMs.push(await measureMs(() => driver.refreshCalendar(manualCalendarId)));
        await sleep(500);
      }
      rows.push({
        synced: syncCount,
        'syncs/s so far': roundToThreeDigits((1000 * syncCount) / (performance.now() - startMs)),
        'manual p50 ms': roundToThreeDigits(getQuantile(refreshDurationsMs, 0.5)),
        'max ms': roundToThreeDigits(getQuantile(refreshDurationsMs, 1)),
        ...readClusterMemory(cluster, 'VmRSS'),
      });
    }
    console.table([getCpuTimes(CALENDAR_COUNT)]);
    const requests = feedServers.flatMap((feedServer) => feedServer.requests);
    strictEqual(
      requests.filter(({ url }) => url.includes('?')).length,
      CALENDAR_COUNT,
      'A feed was fetched twice.',
    );
    await Promise.all(feedServers.map((feedServer) => feedServer.stop()));
    return rows;
  });
}
