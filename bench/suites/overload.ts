import { strictEqual } from 'node:assert';
import { setTimeout as sleep } from 'node:timers/promises';
import { createLargeFeed, type Json, waitUntil } from '@calbus/testkit';
import { LoadDriver } from '../load-driver.ts';
import {
  getQuantile,
  measureMs,
  type ResultRow,
  readClusterMemory,
  roundToThreeDigits,
  runWithCluster,
} from '../measure.ts';

/** Eight concurrent requests with 200 ms of latency limit throughput to 40 jobs per second. */
const HOST_DELAY_MS = 200;
const REQUESTS_PER_SECOND = 400;
const DURATION_SECONDS = 120;
const REPORT_INTERVAL_SECONDS = 20;

/** One user submits jobs at ten times the maximum throughput, while a second user syncs from the same host. */
export function runOverloadSuite(): Promise<ResultRow[]> {
  // Without a heap limit, V8 defers garbage collection for minutes, which looks like a memory leak.
  const env = { CALBUS_QUEUE_CAPACITY: 1000, NODE_OPTIONS: '--max-old-space-size=192' };
  return runWithCluster({ env }, async ({ cluster, feedServer, driver }) => {
    const { url } = feedServer.serveFeed({
      body: createLargeFeed({ seriesCount: 20 }),
      delayMs: HOST_DELAY_MS,
    });
    const secondUserDriver = new LoadDriver({
      url: cluster.url,
      token: (await cluster.api.createUserClient()).token,
    });
    const secondUserCalendarId = await secondUserDriver.addCalendar(url);
    const responseCounts = { accepted: 0, queue_full: 0 };
    let submittedCount = 0;
    async function submitCalendar(): Promise<void> {
      const response = await driver.sendRequest('POST', '/v1/calendars', {
        url: `${url}?${submittedCount++}`,
        refreshSeconds: null,
      });
      const { code }: Json = await response.body.json();
      if (code !== undefined) strictEqual(code, 'queue_full');
      responseCounts[code ? 'queue_full' : 'accepted']++;
    }

    const startMs = performance.now();
    const getElapsedSeconds = (): number => (performance.now() - startMs) / 1000;
    const secondUserDurationsMs: number[] = [];
    const secondUserLoop = (async () => {
      for (; getElapsedSeconds() < DURATION_SECONDS; await sleep(500))
        secondUserDurationsMs.push(
          await measureMs(() => secondUserDriver.refreshCalendar(secondUserCalendarId)),
        );
    })();
    const rows: ResultRow[] = [];
    for (
      let reportSecond = REPORT_INTERVAL_SECONDS;
      reportSecond <= DURATION_SECONDS;
      reportSecond += REPORT_INTERVAL_SECONDS
    ) {
      for (; getElapsedSeconds() < reportSecond; await sleep(10))
        while (submittedCount < getElapsedSeconds() * REQUESTS_PER_SECOND) void submitCalendar();
      rows.push({
        seconds: reportSecond,
        submitted: submittedCount,
        ...responseCounts,
        'second user max ms': roundToThreeDigits(getQuantile(secondUserDurationsMs.splice(0), 1)),
        ...readClusterMemory(cluster, 'VmRSS'),
      });
    }
    await secondUserLoop;

    await waitUntil(() => responseCounts.accepted + responseCounts.queue_full === submittedCount);
    await waitUntil(
      async () => (await cluster.api.get('/v1/jobs', { running: true, limit: 1 })).body.items.length === 0,
      { timeoutMs: 120_000, intervalMs: 500 },
    );
    const doneCount = (await cluster.api.listAllItems('/v1/jobs', { state: 'done', limit: 5000 })).length;
    strictEqual(
      doneCount,
      responseCounts.accepted,
      `${doneCount} of ${responseCounts.accepted} accepted jobs are done.`,
    );
    return [
      ...rows,
      {
        seconds: Math.round(getElapsedSeconds()),
        submitted: submittedCount,
        ...responseCounts,
        done: doneCount,
      },
    ];
  });
}
