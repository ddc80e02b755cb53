import { deepStrictEqual } from 'node:assert';
import { createLargeFeed, type Env, type FeedServer, type LargeFeedOptions } from '@calbus/testkit';
import { STORED_WINDOW } from '../baseline/expand.ts';
import { startBaseline } from '../baseline/start.ts';
import { LoadDriver } from '../load-driver.ts';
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

const ROUND_COUNT = 3;
const HIGH_CONCURRENCY = 256;

interface Workload {
  name: string;
  feedCount: number;
  options: LargeFeedOptions;
  /** Also measures refreshes that return 304, or month queries, on these calendars. */
  extraStep?: '304' | 'month';
  /** Repeats the 304 step with HIGH_CONCURRENCY concurrent refreshes. */
  hasHighConcurrencyStep?: boolean;
}

/** Returns the duration in ms of each step, and sample occurrences. Feed generation is not timed. */
async function runRound(driver: LoadDriver, feedServer: FeedServer, workload: Workload, roundIndex: number) {
  const { name, options, extraStep } = workload;
  const stepDurationsMs = new Map<string, number>();
  const measureStep = async (step: string, task: () => unknown) =>
    stepDurationsMs.set(`${name}: ${step}`, await measureMs(task));
  const feeds = createRange(workload.feedCount).map(() => feedServer.serveFeed());
  function updateFeeds(day: number, editedRatio: number): void {
    for (const [index, feed] of feeds.entries()) {
      const body = createLargeFeed({
        ...options,
        seed: 1000 * roundIndex + index,
        dtstamp: `2026-01-0${day}T00:00Z`,
        editedRatio,
      });
      feed.setResponses({ body, etag: `"${day}"` });
    }
  }

  let calendarIds: string[] = [];
  const refreshCalendars = (targetIds: string[], concurrency = SYNC_CONCURRENCY) =>
    mapConcurrently(concurrency, targetIds, (id) => driver.refreshCalendar(id));
  updateFeeds(1, 0);
  await measureStep('first sync', async () => {
    calendarIds = await mapConcurrently(SYNC_CONCURRENCY, feeds, ({ url }) => driver.addCalendar(url));
  });
  const editedRatio = Math.max(0.01, 1 / options.seriesCount);
  updateFeeds(2, editedRatio);
  await measureStep('new DTSTAMPs, 1% edited', () => refreshCalendars(calendarIds));
  updateFeeds(3, editedRatio);
  await measureStep('only new DTSTAMPs', () => refreshCalendars(calendarIds));
  const cycleCalendarIds = (count: number): string[] =>
    createRange(count).map((index) => calendarIds[index % calendarIds.length] as string);
  if (extraStep === '304')
    await measureStep('3,000 refreshes that return 304', () => refreshCalendars(cycleCalendarIds(3000)));
  if (workload.hasHighConcurrencyStep)
    await measureStep(`3,000 refreshes that return 304, ${HIGH_CONCURRENCY} concurrent`, () =>
      refreshCalendars(cycleCalendarIds(3000), HIGH_CONCURRENCY),
    );
  if (extraStep === 'month') {
    const queries = [...cycleCalendarIds(400).entries()];
    await measureStep('400 queries of one month', () =>
      mapConcurrently(4, queries, ([, id]) => driver.queryMonth(id)),
    );
    const getOffsetDays = (index: number): number => 1 + Math.floor(index / calendarIds.length);
    await measureStep('400 distinct queries', () =>
      mapConcurrently(4, queries, ([index, id]) => driver.queryMonth(id, getOffsetDays(index))),
    );
  }
  return {
    stepDurationsMs,
    occurrenceKeys: await mapConcurrently(1, calendarIds.slice(0, 3), (id) =>
      driver.listOccurrenceKeys(id, STORED_WINDOW),
    ),
  };
}

/** Runs calbus and the baseline alternately on the same Postgres. The first round has no warm-up. */
function compareWithBaseline(workloads: Workload[], env: Env = {}): Promise<ResultRow[]> {
  return runWithCluster({ env }, async ({ cluster, feedServer, driver }) => {
    const baseline = await startBaseline(cluster.postgres?.url);
    const baselineDriver = new LoadDriver(baseline);
    const samples = new Map<string, { calbusMs: number; baselineMs: number }[]>();
    for (const roundIndex of createRange(ROUND_COUNT)) {
      for (const workload of workloads) {
        const calbusResult = await runRound(driver, feedServer, workload, roundIndex);
        const baselineResult = await runRound(baselineDriver, feedServer, workload, roundIndex);
        deepStrictEqual(
          calbusResult.occurrenceKeys,
          baselineResult.occurrenceKeys,
          `calbus and the baseline returned different occurrences for ${workload.name}.`,
        );
        for (const [step, calbusMs] of calbusResult.stepDurationsMs) {
          samples
            .getOrInsert(step, [])
            .push({ calbusMs, baselineMs: baselineResult.stepDurationsMs.get(step) as number });
        }
      }
    }
    await baseline.stop();
    return [...samples].map(([step, stepSamples]) => {
      const [calbusMs, baselineMs] = [
        getMedian(stepSamples.map((sample) => sample.calbusMs)),
        getMedian(stepSamples.map((sample) => sample.baselineMs)),
      ];
      const speedups = stepSamples.map((sample) => roundToThreeDigits(sample.baselineMs / sample.calbusMs));
      return {
        step,
        'baseline ms': roundToThreeDigits(baselineMs),
        'calbus ms': roundToThreeDigits(calbusMs),
        speedup: roundToThreeDigits(baselineMs / calbusMs),
        'by round': speedups.join(' '),
      };
    });
  });
}

const SMALL_FEEDS: Workload = {
  name: '300 × 50 events',
  feedCount: 300,
  options: { seriesCount: 50 },
  extraStep: '304',
};

/** By default calbus sends a host at most 8 concurrent requests, while the baseline has no such limit. */
export const runNoHostLimitSuite = (): Promise<ResultRow[]> =>
  compareWithBaseline([{ ...SMALL_FEEDS, hasHighConcurrencyStep: true }], {
    CALBUS_HOST_CONCURRENCY: HIGH_CONCURRENCY,
  });

export const runPipelineSuite = (): Promise<ResultRow[]> =>
  compareWithBaseline([
    { name: '20 × 2,000 events', feedCount: 20, options: { seriesCount: 2000 }, extraStep: 'month' },
    SMALL_FEEDS,
  ]);

export const runShapesSuite = (): Promise<ResultRow[]> =>
  compareWithBaseline([
    {
      name: '10 × 1,000 Outlook events',
      feedCount: 10,
      options: { seriesCount: 1000, provider: 'outlook' },
      extraStep: 'month',
    },
    {
      name: '10 × 300 events, 90% recurring',
      feedCount: 10,
      options: { seriesCount: 300, recurringRatio: 0.9 },
      extraStep: 'month',
    },
  ]);
