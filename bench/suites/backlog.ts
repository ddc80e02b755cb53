import { once } from 'node:events';
import { type AddressInfo, createServer, type Server } from 'node:net';
import { setTimeout as sleep } from 'node:timers/promises';
import { type Cluster, createLargeFeed } from '@calbus/testkit';
import { sql } from 'kysely';
import { startCpuMeasurement } from '../cpu-time.ts';
import { LoadDriver } from '../load-driver.ts';
import {
  type BenchContext,
  createRange,
  getMedian,
  getQuantile,
  mapConcurrently,
  measureMs,
  type ResultRow,
  roundToThreeDigits,
  runWithCluster,
  SYNC_CONCURRENCY,
} from '../measure.ts';

const ENV = { CALBUS_QUEUE_CAPACITY: 250_000 };
const BACKLOG_USER_COUNT = 400;
const LOAD_CONCURRENCY = 512;
const WARM_UP_SECONDS = 30;
const MEASURED_SECONDS = 30;
/** In the first window after a backlog is added, the first request to each of its hosts times out. */
const WINDOW_COUNT = 2;
/** Two cores sustain this many refreshes a second with any of the process counts. */
const FIXED_RATE = 150;

async function createUserDriver({ api, url }: Cluster): Promise<LoadDriver> {
  return new LoadDriver({ url, token: (await api.createUserClient()).token });
}

async function getQueueDepth(driver: LoadDriver): Promise<number> {
  return (await driver.requestJson('GET', '/v1/status')).lanes[0].depth;
}

/** Counts the transactions that have written, since each takes one transaction ID. */
async function getCommitCount({ database }: Cluster): Promise<number> {
  const { rows } = await sql<{ id: string }>`select pg_current_xact_id()::text as id`.execute(database.db);
  return Number(rows[0]?.id);
}

/** Returns a function that refreshes feeds that answer 304 for `seconds`, with 32 callers and at most `maxRate` a second. */
async function prepareRefreshLoad({
  cluster,
  feedServer,
  driver,
}: BenchContext): Promise<(seconds: number, maxRate?: number) => Promise<ResultRow>> {
  const { url } = feedServer.serveFeed({ body: createLargeFeed({ seriesCount: 50 }), etag: '"1"' });
  const calendarIds = await mapConcurrently(1, createRange(SYNC_CONCURRENCY), (index) =>
    driver.addCalendar(`${url}?${index}`),
  );
  const drivers = cluster.gateways.map(
    (gateway) => new LoadDriver({ url: gateway.url, token: cluster.token }),
  );
  return async (seconds, maxRate = Infinity) => {
    const startCommitCount = await getCommitCount(cluster);
    const getCpuTimes = startCpuMeasurement(cluster);
    const admissionsMs: number[] = [];
    const firstStartMs = performance.now();
    const deadline = firstStartMs + seconds * 1000;
    await Promise.all(
      calendarIds.map(async (calendarId, index) => {
        const caller = drivers[index % drivers.length] as LoadDriver;
        for (let requestIndex = index; performance.now() < deadline; requestIndex += calendarIds.length) {
          const delayMs = firstStartMs + (1000 * requestIndex) / maxRate - performance.now();
          if (delayMs > 0) await sleep(delayMs);
          const startMs = performance.now();
          const { job } = await caller.requestJson('POST', `/v1/calendars/${calendarId}/refresh`, {});
          admissionsMs.push(performance.now() - startMs);
          await caller.waitForJobDone(job.id);
        }
      }),
    );
    return {
      'refreshes/s': roundToThreeDigits(admissionsMs.length / seconds),
      'admission p50 ms': roundToThreeDigits(getMedian(admissionsMs)),
      ...getCpuTimes(admissionsMs.length),
      'commits/job': roundToThreeDigits(
        ((await getCommitCount(cluster)) - startCommitCount) / admissionsMs.length,
      ),
    };
  };
}

/** Accepts connections and never responds. */
async function startStalledHost(): Promise<Server> {
  const server = createServer((socket) => socket.on('error', () => {}).resume());
  await once(server.listen(0, '127.0.0.1'), 'listening');
  return server;
}

/** Measures one user's refreshes while the jobs of 400 others wait behind stalled hosts. */
export function runBacklogSuite(hostCount: number): Promise<ResultRow[]> {
  return runWithCluster({ env: ENV }, async (context) => {
    const { cluster, driver } = context;
    const hosts = await mapConcurrently(1, createRange(hostCount), startStalledHost);
    const ports = hosts.map((host) => (host.address() as AddressInfo).port);
    const users = await mapConcurrently(8, createRange(BACKLOG_USER_COUNT), () => createUserDriver(cluster));
    const measureRefreshes = await prepareRefreshLoad(context);
    await measureRefreshes(WARM_UP_SECONDS);
    const rows: ResultRow[] = [];
    let jobCount = 0;
    for (const backlogSize of [0, 40_000, 200_000]) {
      const indexes = createRange(backlogSize).slice(jobCount);
      await mapConcurrently(LOAD_CONCURRENCY, indexes, async (index) => {
        // The offset makes each user's jobs cover many hosts, and each host's jobs many users.
        const port = ports[(index + Math.floor(index / BACKLOG_USER_COUNT) * 7) % hostCount];
        const calendar = { url: `http://127.0.0.1:${port}/${index}.ics`, refreshSeconds: null };
        await users[index % BACKLOG_USER_COUNT]?.requestText('POST', '/v1/calendars', calendar);
      });
      jobCount = backlogSize;
      const waitingCount = await getQueueDepth(driver);
      for (let window = 1; window <= WINDOW_COUNT; window++)
        rows.push({ waiting: waitingCount, window, ...(await measureRefreshes(MEASURED_SECONDS)) });
    }
    for (const host of hosts) host.close();
    return rows;
  });
}

/** Times new users' first syncs while another user has 100,000 jobs on the same responsive host. */
export function runBusyHostSuite(): Promise<ResultRow[]> {
  return runWithCluster({ env: ENV, fetchers: 0 }, async ({ cluster, feedServer, driver }) => {
    const { url } = feedServer.serveFeed(createLargeFeed({ seriesCount: 50 }));
    await mapConcurrently(LOAD_CONCURRENCY, createRange(105_000), async (index) => {
      await driver.requestText('POST', '/v1/calendars', { url: `${url}?${index}`, refreshSeconds: null });
    });
    await cluster.startService('fetcher');
    const waitingBefore = await getQueueDepth(driver);
    const durationsMs = await mapConcurrently(1, createRange(20), async () => {
      const newUser = await createUserDriver(cluster);
      await sleep(500);
      return measureMs(() => newUser.addCalendar(url));
    });
    return [
      {
        'waiting before': waitingBefore,
        'waiting after': await getQueueDepth(driver),
        'first sync p50 ms': roundToThreeDigits(getMedian(durationsMs)),
        'max ms': roundToThreeDigits(getQuantile(durationsMs, 1)),
      },
    ];
  });
}

/** Measures the cost of a refresh with more processes of each service. The rate is fixed, because it sets the batch size. */
export function runMoreProcessesSuite(): Promise<ResultRow[]> {
  return mapConcurrently(1, [1, 2, 4], (count) =>
    runWithCluster({ gateways: count, fetchers: count, parsers: count }, async (context) => {
      const measureRefreshes = await prepareRefreshLoad(context);
      await measureRefreshes(WARM_UP_SECONDS);
      return { 'processes each': count, ...(await measureRefreshes(MEASURED_SECONDS, FIXED_RATE)) };
    }),
  );
}
