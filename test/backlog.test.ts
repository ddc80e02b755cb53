import { readFileSync } from 'node:fs';
import { FETCH_STREAM, getStreamInfo, listConsumers, openBusConnection } from '@calbus/bus';
import { createGoogleFeed, createLatch, startCluster, startFeedServer, waitUntil } from '@calbus/testkit';
import { afterAll, afterEach, expect, it } from 'vitest';

const HOST_CONCURRENCY = 8;
const cluster = await startCluster({ gateways: 1, fetchers: 2 });
const bus = await openBusConnection('test', { NATS_URL: cluster.nats.url });
const { api } = cluster;
const feedServers = [];
afterAll(() =>
  Promise.all([bus.nats.close(), cluster.stop(), ...feedServers.map((server) => server.stop())]),
);

const FEED_BODY = createGoogleFeed([{ uid: 'a', start: '2026-03-02T09:00' }]);

async function startHost() {
  const feedServer = await startFeedServer();
  feedServers.push(feedServer);
  return feedServer;
}

const addCalendar = async (user, url) =>
  (await user.post('/v1/calendars', { url, refreshSeconds: null })).body.job;

/** Adds calendars whose responses are blocked by `latch`, and returns their jobs. */
async function addBlockedCalendars(user, feedServer, latch, count) {
  const { url } = feedServer.serveFeed({ body: FEED_BODY, latch });
  const jobs = [];
  while (jobs.length < count) {
    const indexes = Array.from(
      { length: Math.min(20, count - jobs.length) },
      (_, index) => jobs.length + index,
    );
    jobs.push(...(await Promise.all(indexes.map((index) => addCalendar(user, `${url}?${index}`)))));
  }
  return jobs;
}

/** Returns the value that the KEDA trigger of `service` reads. */
async function readScalingValue(service) {
  const manifest = readFileSync('deploy/kubernetes/scaling.yaml', 'utf8');
  const [, url, valueLocation] = manifest.match(
    new RegExp(`name: ${service} .*?url: (\\S+).*?valueLocation: (\\S+)`, 's'),
  );
  return valueLocation
    .split('.')
    .reduce((value, key) => value[key], (await api.get(new URL(url).pathname)).body);
}

const waitUntilDrained = () =>
  waitUntil(async () => (await api.get('/v1/status')).body.lanes.every(({ depth }) => depth === 0), {
    timeoutMs: 55_000,
  });

afterEach(async () => {
  await waitUntilDrained();
  for (const { peakConcurrency } of feedServers)
    expect(peakConcurrency).toBeLessThanOrEqual(HOST_CONCURRENCY);
  expect(cluster.getOutput()).not.toContain('unexpected error');
});

it('keeps the backlog in the stream, where max_ack_pending limits it and the scaling triggers follow it', async () => {
  const hosts = await Promise.all([startHost(), startHost(), startHost()]);
  const latch = createLatch();
  expect(await readScalingValue('fetcher')).toBe(0);
  for (const [index, host] of hosts.entries()) {
    await addBlockedCalendars(await api.createUserClient(), host, latch, 130);
    await expect.poll(() => readScalingValue('fetcher'), { timeout: 30_000 }).toBe(130 * (index + 1));
  }
  await waitUntil(() => hosts.every(({ activeRequestCount }) => activeRequestCount === 6));
  const laggingConsumers = (await listConsumers(bus, FETCH_STREAM)).filter(
    ({ num_pending }) => num_pending > 0,
  );
  expect(laggingConsumers).toMatchObject(
    Array(3).fill({ num_pending: 124, num_ack_pending: 5, config: { max_ack_pending: 5 } }),
  );

  // Without parsers the fetchers stop, and the backlog stays in the fetch queues.
  await cluster.parsers[0].kill('SIGTERM');
  expect(await readScalingValue('parser')).toBe(0);
  for (const host of hosts) host.serveFeedAtPath('/feeds/1.ics', { body: FEED_BODY, delayMs: 200 });
  latch.release();
  await waitUntil(
    async () => (await readScalingValue('parser')) > 18 && hosts.every((host) => !host.activeRequestCount),
  );
  expect(await readScalingValue('fetcher')).toBeGreaterThan(200);

  for (const host of hosts) host.serveFeedAtPath('/feeds/1.ics', FEED_BODY);
  await cluster.parsers[0].restart();
  await waitUntilDrained();
  for (const service of ['fetcher', 'parser'])
    await expect.poll(() => readScalingValue(service), { timeout: 30_000 }).toBe(0);
  expect(hosts.map(({ requests }) => requests.length)).toEqual([130, 130, 130]);
});

it("keeps slots of a host for other users while one user's URLs hang in both lanes", async () => {
  const [host, latch] = [await startHost(), createLatch()];
  const [blockedUser, otherUser] = [await api.createUserClient(), await api.createUserClient()];
  const calendars = Array.from({ length: 10 }, () => ({
    url: host.serveFeed({ body: FEED_BODY, latch }).url,
  }));
  await blockedUser.post('/v1/calendars/bulk', { calendars });
  await waitUntil(() => host.activeRequestCount === 6);
  await otherUser.post('/v1/calendars/bulk', { calendars: [{ url: host.serveFeed(FEED_BODY).url }] });
  await waitUntil(async () => (await otherUser.listAllItems('/v1/jobs', { state: 'done' })).length === 1);

  await addBlockedCalendars(blockedUser, host, latch, 10);
  await waitUntil(() => host.activeRequestCount === 7);
  expect((await otherUser.addAndSyncCalendar({ url: host.serveFeed(FEED_BODY).url })).job.state).toBe('done');
  latch.release();
});

it("runs a user's jobs beside another user's backlog on the same host, and not behind it", async () => {
  const host = await startHost();
  const [busyUser, otherUser] = [await api.createUserClient(), await api.createUserClient()];
  const [firstLatch, bulkLatch] = [createLatch(), createLatch()];
  const firstJobs = await addBlockedCalendars(busyUser, host, firstLatch, 200);
  await addBlockedCalendars(busyUser, host, bulkLatch, 100);
  const otherJobs = await Promise.all(
    [1, 2, 3].map(() => addCalendar(otherUser, host.serveFeed(FEED_BODY).url)),
  );
  firstLatch.release();
  for (const { id } of otherJobs) expect((await otherUser.waitForJobEnd(id)).state).toBe('done');
  await busyUser.waitForJobEnd(firstJobs.at(-1).id);
  expect((await busyUser.get('/v1/status')).body.lanes[0].depth).toBeGreaterThanOrEqual(100);
  bulkLatch.release();
});

it("deletes a cancelled job's command, and no other", async () => {
  const [host, latch] = [await startHost(), createLatch()];
  const [cancellingUser, otherUser] = [await api.createUserClient(), await api.createUserClient()];
  await addBlockedCalendars(cancellingUser, host, latch, 10);
  const otherJobs = await addBlockedCalendars(otherUser, host, latch, 3);
  const cancelledFeed = host.serveFeed(FEED_BODY);
  const oldJob = await addCalendar(cancellingUser, `${cancelledFeed.url}?old`);
  const jobRow = cluster.database.db.selectFrom('jobs').select('stream_seq').where('id', '=', oldJob.id);
  await waitUntil(async () => (await jobRow.executeTakeFirst()).stream_seq);
  const newJob = await addCalendar(cancellingUser, `${cancelledFeed.url}?new`);
  await cancellingUser.delete(`/v1/calendars/${newJob.calendarId}`);
  await cancellingUser.post(`/v1/jobs/${oldJob.id}/cancel`);
  await waitUntil(async () => (await getStreamInfo(bus, FETCH_STREAM)).state.messages === 13);
  latch.release();
  for (const { id } of otherJobs) expect((await otherUser.waitForJobEnd(id)).seq).toBeLessThan(400_000);
  expect(cancelledFeed.requests).toEqual([]);
});

it('loses no parse command of another user when a waiting parse is cancelled', async () => {
  const host = await startHost();
  const [cancellingUser, otherUser] = [await api.createUserClient(), await api.createUserClient()];
  await cluster.parsers[0].kill('SIGTERM');
  const otherJobs = await Promise.all(
    [1, 2, 3].map(() => addCalendar(otherUser, host.serveFeed(FEED_BODY).url)),
  );
  const { job } = (await cancellingUser.post('/v1/calendars', FEED_BODY)).body;
  await waitUntil(async () => (await readScalingValue('parser')) === 4);
  await cancellingUser.post(`/v1/jobs/${job.id}/cancel`);
  await waitUntil(async () => (await readScalingValue('parser')) === 3);
  await cluster.parsers[0].restart();
  for (const { id } of otherJobs) expect((await otherUser.waitForJobEnd(id)).state).toBe('done');
  expect(host.requests).toHaveLength(3);
});

it('requeues a job whose command was lost, and none of those that only wait', async () => {
  const [lossHost, blockedHost, latch] = [await startHost(), await startHost(), createLatch()];
  const user = await api.createUserClient();
  await Promise.all(cluster.fetchers.map((fetcher) => fetcher.kill('SIGTERM')));
  const lostJob = await addCalendar(user, lossHost.serveFeed(FEED_BODY).url);
  const { state } = await waitUntil(async () => {
    const info = await getStreamInfo(bus, FETCH_STREAM);
    return info.state.messages === 1 && info;
  });
  await bus.jetStreamManager.streams.deleteMessage(FETCH_STREAM, state.last_seq);
  await Promise.all(cluster.fetchers.map((fetcher) => fetcher.restart()));
  const calendars = Array.from({ length: 20 }, () => ({
    url: blockedHost.serveFeed({ body: FEED_BODY, latch }).url,
  }));
  await user.post('/v1/calendars/bulk', { calendars });
  expect(await user.waitForJobEnd(lostJob.id)).toMatchObject({ state: 'done', attempt: 1 });
  latch.release();
  await waitUntilDrained();
  expect(blockedHost.requests).toHaveLength(20);
});

it('continues with the same limits when the controlling fetcher is killed', async () => {
  const [host, latch] = [await startHost(), createLatch()];
  const user = await api.createUserClient();
  // The oldest fetcher is the controller.
  await cluster.fetchers[1].kill('SIGTERM');
  await addBlockedCalendars(user, host, latch, 30);
  await waitUntil(() => host.activeRequestCount === 6);
  await cluster.fetchers[1].restart();
  await cluster.fetchers[0].kill();
  latch.release();
  await addBlockedCalendars(user, await startHost(), latch, 10);
  await waitUntilDrained();
  expect(await user.listAllItems('/v1/jobs', { state: 'done' })).toHaveLength(40);
});
