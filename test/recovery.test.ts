import {
  createGoogleFeed,
  createLargeFeed,
  createLatch,
  startCluster,
  startFeedServer,
  waitUntil,
} from '@calbus/testkit';
import { afterAll, expect, it } from 'vitest';

const cluster = await startCluster({ fetchers: 1, dedicatedPostgres: true, env: { CALBUS_DRAIN_MS: 200 } });
const feedServer = await startFeedServer();
const { api } = cluster;
afterAll(() => Promise.all([cluster.stop(), feedServer.stop()]));

const feedBody = createGoogleFeed([{ uid: 'a', start: '2026-03-02T09:00' }]);

async function startBlockedDownload() {
  const feed = feedServer.serveFeed({ latch: createLatch() }, feedBody);
  const { job } = (await api.post('/v1/calendars', { url: feed.url })).body;
  await waitUntil(() => feed.requests.length === 1);
  return job;
}

it("resumes a killed worker's job without incrementing attempt", async () => {
  const job = await startBlockedDownload();
  await cluster.fetchers[0].restart();
  expect(await api.waitForJobEnd(job.id, 30)).toMatchObject({ state: 'done', attempt: 1 });
});

it('requeues an unfinished job on SIGTERM', async () => {
  const socket = await api.openSocket();
  const job = await startBlockedDownload();
  await socket.call('subscribeToJob', { jobId: job.id });
  expect(await cluster.fetchers[0].kill('SIGTERM')).toEqual({ code: 0, signal: null });
  await waitUntil(() =>
    socket.getProgressUpdates(job.id).some(({ message }) => message.includes('stopping')),
  );
  await cluster.fetchers[0].restart();
  expect(await socket.waitForJobEnd(job.id)).toMatchObject({ state: 'done', attempt: 1 });
});

it('aborts a parse on cancel, and stores nothing', async () => {
  const socket = await api.openSocket();
  const { calendar, job } = await socket.call('addCalendar', {
    url: feedServer.serveFeed(createLargeFeed({ seriesCount: 30_000 })).url,
  });
  await waitUntil(() => socket.getProgressUpdates(job.id).some(({ state }) => state === 'parsing'), {
    intervalMs: 1,
  });
  expect((await socket.call('cancelJob', { jobId: job.id })).job.state).toBe('cancelled');
  expect((await api.addAndSyncCalendar(feedBody)).job.state).toBe('done');
  expect(await api.listOccurrences({ from: '2020-01-01', to: '2030-01-01', calendar: calendar.id })).toEqual(
    [],
  );
});

it.each(['nats', 'postgres'])(
  'returns 503 while %s is suspended, and recovers automatically',
  async (server) => {
    const addCalendar = () => api.post('/v1/calendars', { url: feedServer.serveFeed(feedBody).url });
    const resumeServer = cluster[server].pause();
    try {
      const inFlightRequest = addCalendar();
      await waitUntil(async () => (await api.get('/readyz')).status === 503);
      expect([201, 503]).toContain((await inFlightRequest).status);
      expect(await addCalendar()).toMatchObject({ status: 503, body: { code: 'unavailable' } });
      expect((await api.get('/healthz')).status).toBe(200);
    } finally {
      resumeServer();
    }
    await waitUntil(async () => (await api.get('/readyz')).status === 200);
    expect((await api.waitForJobEnd((await addCalendar()).body.job.id)).state).toBe('done');
  },
);

it('closes a socket that has stopped reading', async () => {
  await api.addAndSyncCalendar(createLargeFeed({ seriesCount: 2000 }));
  const socket = await api.openSocket();
  socket.webSocket.pause();
  const params = { from: '2025-01-01', to: '2028-01-01', limit: 5000 };
  // A paused client detects the closed connection only when a write fails.
  await waitUntil(
    () => {
      socket.webSocket.send(JSON.stringify({ jsonrpc: '2.0', id: 1, method: 'listOccurrences', params }));
      return socket.webSocket.readyState !== socket.webSocket.OPEN;
    },
    { intervalMs: 100, timeoutMs: 14_000 },
  );
  socket.webSocket.resume();
  expect((await socket.closed).code).toBe(1006);
});
