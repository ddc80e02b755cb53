import { createGoogleFeed, startCluster, startFeedServer } from '@calbus/testkit';
import { afterAll, describe, it } from 'vitest';

const cluster = await startCluster({
  env: { CALBUS_JOB_TIMEOUT_MS: 4000, CALBUS_ALLOW_NETWORKS: '127.0.0.1/32', CALBUS_MAX_FEED_BYTES: 100_000 },
});
const { api } = cluster;
const feedServers = [];
afterAll(() => Promise.all([cluster.stop(), ...feedServers.map((feedServer) => feedServer.stop())]));

const FEED_BODY = createGoogleFeed([{ uid: 'a', start: '2026-03-02T09:00' }]);

async function addFeedServer() {
  feedServers.push(await startFeedServer());
  return feedServers.at(-1);
}

const serveOnNewServer = async (...responses) => (await addFeedServer()).serveFeed(...responses);

describe.concurrent('a fetch that fails', () => {
  it('makes four attempts with increasing backoff, then fails with the cause', async ({ expect }) => {
    const feed = await serveOnNewServer(503);
    const socket = await api.openSocket();
    const { job, calendar } = await socket.call('addCalendar', { url: feed.url });
    expect(await socket.waitForJobEnd(job.id)).toMatchObject({
      state: 'failed',
      running: false,
      attempt: 4,
      error: { code: 'http_status', message: expect.stringContaining('503') },
    });
    expect(
      socket
        .getProgressUpdates(job.id)
        .filter(({ state }) => state === 'retrying')
        .map(({ attempt }) => attempt),
    ).toEqual([2, 3, 4]);
    const retryDelaysMs = feed.requests
      .slice(1)
      .map(({ receivedAt }, index) => receivedAt - feed.requests[index].receivedAt);
    expect(retryDelaysMs.map((delayMs, index) => delayMs >= [900, 2700, 4500][index])).toEqual([
      true,
      true,
      true,
    ]);
    expect((await api.get(`/v1/calendars/${calendar.id}`)).body.calendar).toMatchObject({
      consecutiveFailures: 1,
      lastSuccessAt: null,
      lastError: { code: 'http_status' },
    });
  });

  it.for([
    ['a 408', 408],
    ['a 429', 429],
    ['a connection reset', { resetConnection: true }],
    ['a truncated body', { body: FEED_BODY, disconnectAfterBytes: 100 }],
    ['a body that never ends', { body: FEED_BODY, keepResponseOpen: true }],
  ])('recovers after %s', async ([, mockResponse], { expect }) => {
    const { job } = await api.addAndSyncCalendar({
      url: (await serveOnNewServer(mockResponse, FEED_BODY)).url,
    });
    expect(job).toMatchObject({ state: 'done', attempt: 2, error: null, result: { added: 1 } });
  });

  it.for([
    ['http_status', 403],
    ['not_a_calendar', '<!doctype html><title>Sign in</title>'],
    ['truncated', FEED_BODY.slice(0, -20)],
    ['too_large', { body: 'x'.repeat(200_000), gzip: true }],
  ])('fails without a retry as %s', async ([code, mockResponse], { expect }) => {
    const feed = await serveOnNewServer(mockResponse);
    expect((await api.addAndSyncCalendar({ url: feed.url })).job).toMatchObject({
      state: 'failed',
      error: { code },
    });
    expect(feed.requests).toHaveLength(1);
  });

  it('never follows a redirect to an address that is not allowed', async ({ expect }) => {
    const blockedServer = await startFeedServer({ address: '127.0.0.2' });
    feedServers.push(blockedServer);
    const { job } = await api.addAndSyncCalendar({
      url: (await serveOnNewServer({ redirect: blockedServer.serveFeed(FEED_BODY).url })).url,
    });
    expect(job.error).toEqual({
      code: 'blocked_address',
      message: expect.stringContaining('CALBUS_ALLOW_NETWORKS'),
    });
    expect(blockedServer.requests).toEqual([]);
  });

  it('can be retried manually, which clears the error', async ({ expect }) => {
    const { job, calendar } = await api.addAndSyncCalendar({
      url: (await serveOnNewServer(404, FEED_BODY)).url,
    });
    const retriedJob = await api.waitForJobEnd((await api.post(`/v1/jobs/${job.id}/retry`)).body.job.id);
    expect(retriedJob.state).toBe('done');
    expect((await api.get(`/v1/calendars/${calendar.id}`)).body.calendar).toMatchObject({
      lastError: null,
      consecutiveFailures: 0,
    });
    expect((await api.post(`/v1/jobs/${retriedJob.id}/retry`)).body.code).toBe('job_not_failed');
  });
});
