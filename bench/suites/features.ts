import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import type * as sdk from '@calbus/client';
import { type OperationName, operations } from '@calbus/protocol';
import { createLargeFeed, createTempDir, type LargeFeedOptions, runCalbus, waitUntil } from '@calbus/testkit';
import { LoadDriver } from '../load-driver.ts';
import {
  type BenchContext,
  createRange,
  mapConcurrently,
  measureMs,
  measureTasks,
  type ResultRow,
  RUN_COUNT,
  roundToThreeDigits,
  runWithCluster,
  SYNC_CONCURRENCY,
  type Timings,
  toResultTable,
} from '../measure.ts';

const MONTH = { from: '2026-03-01', to: '2026-04-01' };
const YEAR = { from: '2026-01-01', to: '2027-01-01' };
const WEEK = { from: '2026-03-02', to: '2026-03-09' };

const INPUTS: [name: string, options: LargeFeedOptions][] = [
  ['50 events', { seriesCount: 50 }],
  ['2,000 events', { seriesCount: 2000 }],
  ['1,000 Outlook', { seriesCount: 1000, provider: 'outlook' }],
  ['300, 90% recurring', { seriesCount: 300, recurringRatio: 0.9 }],
];

type Tasks = Parameters<typeof measureTasks>[0];

/** Returns a task that lasts from the refresh request until the webhook delivery arrives. */
async function createWebhookTask(
  { feedServer, driver }: BenchContext,
  refreshEditedFeed: () => Promise<void>,
): Promise<() => Promise<void>> {
  const endpoint = feedServer.serveFeed(204);
  await driver.requestJson('POST', '/v1/webhooks', { url: endpoint.url });
  return async () => {
    const initialDeliveryCount = endpoint.requests.length;
    await refreshEditedFeed();
    await waitUntil(() => endpoint.requests.length > initialDeliveryCount, { intervalMs: 1 });
  };
}

async function runCli(args: string[], env: Record<string, string>): Promise<void> {
  const { code, stderr } = await runCalbus(args, env);
  if (code !== 0) throw new Error(`calbus ${args.join(' ')} exited with code ${code}: ${stderr}`);
}

async function measureFeatures(
  context: BenchContext,
  input: LargeFeedOptions,
  feedPath: string,
): Promise<Timings> {
  const { cluster, feedServer } = context;
  const api = await cluster.api.createUserClient();
  const driver = new LoadDriver(api);
  const options = { seed: 77, descriptionBytes: input.provider ? undefined : 300, ...input };
  writeFileSync(feedPath, createLargeFeed(options));
  const feed = feedServer.serveFeed(
    ...createRange(2 * RUN_COUNT + 2).map((revision) =>
      createLargeFeed({ ...options, editedRatio: 0.02, revision }),
    ),
  );
  const calendarId = await driver.addCalendar(feed.url);
  await driver.refreshCalendar(calendarId);
  const createGetTask = (path: string, query: object) => () =>
    driver.requestText('GET', `${path}?${new URLSearchParams({ ...query })}`);
  const publishFeed = () =>
    driver.requestJson('POST', '/v1/published-feeds', { calendars: [calendarId], details: true });
  const publishedFeedPath = new URL((await publishFeed()).url).pathname;
  const { createClient }: typeof sdk = await import(new URL('../../dist/client.js', import.meta.url).href);
  const client = createClient({ server: api.url, token: api.token });
  const socket = await api.openSocket();
  const env = { CALBUS_SERVER: api.url, CALBUS_TOKEN: api.token as string };
  // Each call uses a different `limit`, so that none is served from the gateway's page cache.
  let limit = 5000;
  const createPageParams = (window: typeof MONTH) => ({ ...window, limit: limit-- });
  const createTransportTasks = (label: string, name: OperationName, createParams: () => object): Tasks => ({
    [`${label}, HTTP`]: () => createGetTask(operations[name].path, createParams())(),
    [`${label}, socket`]: () => socket.call(name, createParams()),
    [`${label}, SDK`]: () => (client[name] as (params: object) => unknown)(createParams()),
  });
  const createExportTasks = (format: 'csv' | 'xlsx' | 'pdf'): Tasks => ({
    [`a year's ${format}, HTTP`]: createGetTask('/v1/timesheet', { ...YEAR, format }),
    [`a year's ${format}, SDK`]: () => client.download('getTimesheet', { ...YEAR, format }),
    [`a year's ${format}, CLI`]: (runIndex) =>
      runCli(
        ['timesheet', ...yearArgs, '--output', `${feedPath}.${input.seriesCount}.${runIndex}.${format}`],
        env,
      ),
  });
  const forcedRefreshParams = { calendarId, force: true };
  const yearArgs = ['--from', YEAR.from, '--to', YEAR.to];

  const timings = await measureTasks({
    ...createTransportTasks('a month', 'listOccurrences', () => createPageParams(MONTH)),
    'a month, CLI': (runIndex) => runCli(['agenda', '--month', `2026-0${runIndex + 1}`], env),
    ...createTransportTasks('a month as of version 1', 'listOccurrences', () => ({
      ...createPageParams(MONTH),
      calendar: calendarId,
      asOf: 1,
    })),
    ...createTransportTasks('search in a year', 'listOccurrences', () => ({
      ...createPageParams(YEAR),
      q: 'café',
    })),
    'search in a year, CLI': (runIndex) =>
      runCli(['agenda', '--from', YEAR.from, '--days', `${365 - runIndex}`, '--search', 'café'], env),
    ...createTransportTasks('a page of changes', 'listChanges', () => ({})),
    ...createTransportTasks("a month's timesheet", 'getTimesheet', () => MONTH),
    "a month's timesheet, CLI": () => runCli(['timesheet', '--month', '2026-03'], env),
    "a month's timesheet, CLI with no server": () =>
      runCli(['timesheet', feedPath, '--month', '2026-03'], {}),
    ...createTransportTasks("a year's timesheet", 'getTimesheet', () => YEAR),
    "a year's timesheet, CLI": () => runCli(['timesheet', ...yearArgs], env),
    ...createExportTasks('csv'),
    ...createExportTasks('xlsx'),
    ...createExportTasks('pdf'),
    'a published feed, first request': async () =>
      driver.requestText('GET', new URL((await publishFeed()).url).pathname),
    'a published feed, later': () => driver.requestText('GET', publishedFeedPath),
    'calbus list': () => runCli(['list'], env),
    'refresh to webhook, 2% edited': await createWebhookTask({ ...context, driver }, () =>
      driver.refreshCalendar(calendarId),
    ),
    // The feed no longer changes at this point, so `force` is required for it to be parsed again.
    'a forced sync, HTTP': async () =>
      driver.waitForJobDone(
        (await driver.requestJson('POST', `/v1/calendars/${calendarId}/refresh`, { force: true })).job.id,
      ),
    'a forced sync, socket': async () =>
      socket.waitForJobEnd((await socket.call('refreshCalendar', forcedRefreshParams)).job.id, {
        intervalMs: 1,
      }),
    'a forced sync, SDK': async () =>
      client.waitForJob((await client.refreshCalendar(forcedRefreshParams)).job.id),
    'a forced sync, CLI': () => runCli(['sync', '--force'], env),
  });

  await mapConcurrently(SYNC_CONCURRENCY, createRange(199), (seed) =>
    driver.addCalendar(feedServer.serveFeed(createLargeFeed({ ...input, seed })).url),
  );
  const freeBusyLabel = "a week's free/busy of 200 calendars";
  timings[`${freeBusyLabel}, first`] = roundToThreeDigits(
    await measureMs(createGetTask('/v1/freebusy', WEEK)),
  );
  Object.assign(timings, await measureTasks(createTransportTasks(freeBusyLabel, 'getFreeBusy', () => WEEK)));
  await socket.close();
  return timings;
}

/** Times every feature through each of its interfaces, one call at a time. */
export function runFeaturesSuite(): Promise<ResultRow[]> {
  return runWithCluster({ notifiers: 1 }, async (context) => {
    const tempDir = createTempDir();
    const feedPath = join(tempDir.path, 'calendar.ics');
    const columns = await mapConcurrently(
      1,
      INPUTS,
      async ([name, input]): Promise<[string, Timings]> => [
        name,
        await measureFeatures(context, input, feedPath),
      ],
    );
    tempDir.remove();
    return toResultTable(columns);
  });
}
