import { createGoogleFeed, createLatch, startCluster, startFeedServer, waitUntil } from '@calbus/testkit';
import { afterAll, expect, it } from 'vitest';

const env = { CALBUS_QUEUE_CAPACITY: 5, CALBUS_ENQUEUE_WAIT_MS: 1500, CALBUS_FETCH_CONCURRENCY: 2 };
const cluster = await startCluster({ fetchers: 2, env });
const feedServer = await startFeedServer();
const { api } = cluster;
afterAll(() => Promise.all([cluster.stop(), feedServer.stop()]));

const feedBody = createGoogleFeed([{ uid: 'a', start: '2026-03-02T09:00' }]);
const selectRows = (table) => cluster.database.db.selectFrom(table).selectAll().execute();

async function fillQueue() {
  const latch = createLatch();
  const jobs = [];
  while (jobs.length < env.CALBUS_QUEUE_CAPACITY) {
    jobs.push(
      (await api.post('/v1/calendars', { url: feedServer.serveFeed({ body: feedBody, latch }).url })).body
        .job,
    );
  }
  await waitUntil(() => feedServer.activeRequestCount === env.CALBUS_FETCH_CONCURRENCY);
  return async () => {
    latch.release();
    for (const { id } of jobs) expect((await api.waitForJobEnd(id)).state).toBe('done');
  };
}

it('rejects a request with queue_full after the enqueue timeout, and stores none of it', async () => {
  const drainQueue = await fillQueue();
  const socket = await api.openSocket();
  const startedAtMs = Date.now();
  const [addResponse, uploadResponse, socketError] = await Promise.all([
    api.post('/v1/calendars', { url: feedServer.serveFeed(feedBody).url }),
    api.post('/v1/calendars', feedBody),
    socket.call('addCalendar', { url: feedServer.serveFeed(feedBody).url }).catch((error) => error),
  ]);
  expect(Date.now() - startedAtMs).toBeGreaterThanOrEqual(env.CALBUS_ENQUEUE_WAIT_MS);
  expect([addResponse.body.code, uploadResponse.body.code, socketError.data.code]).toEqual(
    Array(3).fill('queue_full'),
  );
  expect([addResponse.status, addResponse.headers.get('retry-after')]).toEqual([503, '5']);
  await drainQueue();
  expect(await selectRows('calendars')).toHaveLength(5);
  expect(await selectRows('jobs')).toHaveLength(5);
  expect(await selectRows('upload_chunks')).toEqual([]);
  expect(feedServer.peakConcurrency).toBe(env.CALBUS_FETCH_CONCURRENCY);
});

it('admits a waiting request when capacity is available, unless its client disconnected', async () => {
  const drainQueue = await fillQueue();
  const abortedFeed = feedServer.serveFeed(feedBody);
  const socket = await api.openSocket();
  socket.call('addCalendar', { url: abortedFeed.url }).catch(() => {});
  await socket.call('listJobs');
  await socket.close();
  const abortController = new AbortController();
  const uploadRequest = api
    .request('POST', '/v1/calendars', { body: feedBody, signal: abortController.signal })
    .catch(() => {});
  await waitUntil(async () => (await selectRows('upload_chunks')).length > 0);
  abortController.abort();
  await uploadRequest;
  await waitUntil(async () => (await selectRows('upload_chunks')).length === 0);

  const pendingSync = api.addAndSyncCalendar({ url: feedServer.serveFeed(feedBody).url });
  await drainQueue();
  expect((await pendingSync).job.state).toBe('done');
  expect(await selectRows('calendars')).toHaveLength(11);
  expect(abortedFeed.requests).toEqual([]);
});

it("admits another user although one user's jobs fill the queue", async () => {
  const drainQueue = await fillQueue();
  const otherUser = await api.createUserClient();
  expect((await otherUser.addAndSyncCalendar(feedBody)).job.state).toBe('done');
  await drainQueue();
});

it('syncs a healthy feed while failing jobs are in retry backoff', async () => {
  const failingJobs = [];
  while (failingJobs.length < 4)
    failingJobs.push((await api.post('/v1/calendars', { url: feedServer.serveFeed(500).url })).body.job);
  expect((await api.addAndSyncCalendar({ url: feedServer.serveFeed(feedBody).url })).job.state).toBe('done');
  for (const { id } of failingJobs)
    expect((await api.post(`/v1/jobs/${id}/cancel`)).body.job.state).toBe('cancelled');
});
