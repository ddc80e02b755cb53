import { createLargeFeed, type ServiceName } from '@calbus/testkit';
import {
  createRange,
  getMedian,
  mapConcurrently,
  measureMs,
  type ResultRow,
  roundToThreeDigits,
  runWithCluster,
  SYNC_CONCURRENCY,
} from '../measure.ts';

interface Scenario {
  service: ServiceName;
  description: string;
  feedCount: number;
  seriesCount: number;
  delayMs: number;
}

const SCENARIOS: Scenario[] = [
  {
    service: 'fetcher',
    description: '8 slots each, 250 ms host latency',
    feedCount: 160,
    seriesCount: 5,
    delayMs: 250,
  },
  {
    service: 'parser',
    description: 'first syncs of 2,000 events',
    feedCount: 40,
    seriesCount: 2000,
    delayMs: 0,
  },
];

export function runMoreWorkersSuite(): Promise<ResultRow[]> {
  const env = { CALBUS_FETCH_SLOTS: 8, CALBUS_HOST_CONCURRENCY: SYNC_CONCURRENCY };
  return mapConcurrently(1, SCENARIOS, ({ service, description, feedCount, seriesCount, delayMs }) =>
    runWithCluster({ env }, async ({ cluster, feedServer, driver }) => {
      const response = { body: createLargeFeed({ seriesCount }), delayMs };
      const syncAllFeeds = () =>
        mapConcurrently(SYNC_CONCURRENCY, createRange(feedCount), () =>
          driver.addCalendar(feedServer.serveFeed(response).url),
        );
      const measureJobsPerSecond = async () =>
        (1000 * feedCount) /
        getMedian(await mapConcurrently(1, createRange(3), () => measureMs(syncAllFeeds)));
      const oneProcessRate = await measureJobsPerSecond();
      await cluster.startService(service);
      const twoProcessRate = await measureJobsPerSecond();
      return {
        service,
        description,
        'jobs/s with one': roundToThreeDigits(oneProcessRate),
        'with two': roundToThreeDigits(twoProcessRate),
        speedup: roundToThreeDigits(twoProcessRate / oneProcessRate),
      };
    }),
  );
}
