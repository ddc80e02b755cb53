import { createGoogleFeed, createLatch, startCluster, startFeedServer, waitUntil } from '@calbus/testkit';
import { afterAll, expect, it } from 'vitest';

const cluster = await startCluster({
  schedulers: 2,
  env: { CALBUS_MIN_REFRESH_SECONDS: 1, CALBUS_HOST_CONCURRENCY: 3 },
});
const [feedServer, blockedServer] = await Promise.all([startFeedServer(), startFeedServer()]);
const { api } = cluster;
afterAll(() => Promise.all([cluster.stop(), feedServer.stop(), blockedServer.stop()]));

const feedBody = createGoogleFeed([{ uid: 'a', start: '2026-03-02T09:00' }]);
const getCalendar = async ({ id }) => (await api.get(`/v1/calendars/${id}`)).body.calendar;

it('syncs each calendar that was added in bulk exactly once, with two schedulers', async () => {
  const feeds = Array.from({ length: 60 }, () => feedServer.serveFeed(feedBody));
  const calendars = [...feeds, feeds[0]].map(({ url }) => ({ url, refreshSeconds: null }));
  const addCalendars = async () => (await api.post('/v1/calendars/bulk', { calendars })).body.items;
  const items = await addCalendars();
  expect(items.map(({ created }) => created)).toEqual([...Array(60).fill(true), false]);
  expect((await addCalendars()).map(({ calendar, created }) => [calendar.id, created])).toEqual(
    items.map(({ calendar }) => [calendar.id, false]),
  );

  await waitUntil(async () =>
    (await api.listAllItems('/v1/calendars', { limit: 25 })).every(({ version }) => version === 1),
  );
  expect(feeds.map(({ requests }) => requests.length)).toEqual(Array(60).fill(1));
  expect(await api.listAllItems('/v1/jobs', { limit: 25 })).toHaveLength(60);
  expect(feedServer.peakConcurrency).toBeLessThanOrEqual(3);
});

it('refreshes on schedule, backs off while a feed fails, and recovers', async () => {
  const feed = feedServer.serveFeed(feedBody, 404, 404, feedBody);
  const { calendar } = await api.addAndSyncCalendar({ url: feed.url, refreshSeconds: 1 });
  const failingCalendar = await waitUntil(async () => {
    const currentCalendar = await getCalendar(calendar);
    return currentCalendar.consecutiveFailures === 2 && currentCalendar.nextRefreshAt && currentCalendar;
  });
  expect(
    Date.parse(failingCalendar.nextRefreshAt) - Date.parse(failingCalendar.lastError.at),
  ).toBeGreaterThan(3500);
  await waitUntil(async () => (await getCalendar(calendar)).lastError === null);
  await api.delete(`/v1/calendars/${calendar.id}`);
});

it('syncs other hosts, and a manual request to the same host, while scheduled fetches are blocked', async () => {
  const latch = createLatch();
  const blockedCalendars = Array.from({ length: 1500 }, () => ({
    url: blockedServer.serveFeed({ body: feedBody, latch }).url,
  }));
  await api.post('/v1/calendars/bulk', { calendars: blockedCalendars });
  await waitUntil(() => blockedServer.activeRequestCount === 2);

  const [{ calendar }] = (
    await api.post('/v1/calendars/bulk', { calendars: [{ url: feedServer.serveFeed(feedBody).url }] })
  ).body.items;
  await waitUntil(async () => (await getCalendar(calendar)).version === 1);
  // A shorter interval can make a calendar due before the backlog, in the range that later scans skip.
  const { lastSuccessAt } = await getCalendar(calendar);
  await cluster.database.db
    .updateTable('calendars')
    .set({ next_refresh_at: new Date('2020-01-01') })
    .where('id', '=', calendar.id)
    .execute();
  await waitUntil(async () => (await getCalendar(calendar)).lastSuccessAt > lastSuccessAt);
  expect((await api.addAndSyncCalendar({ url: blockedServer.serveFeed(feedBody).url })).job.state).toBe(
    'done',
  );
  expect(blockedServer.peakConcurrency).toBe(3);
});

it("enqueues a user's due calendar although other users have large backlogs on its host", async () => {
  const { url } = blockedServer.serveFeed({ body: feedBody, latch: createLatch() });
  const addCalendars = async (length) => {
    const user = await api.createUserClient();
    const calendars = Array.from({ length }, (_, index) => ({ url: `${url}?${index}` }));
    await user.post('/v1/calendars/bulk', { calendars });
    return waitUntil(async () => (await user.get('/v1/status')).body.lanes[1].depth);
  };
  for (const length of [1100, 1100]) await addCalendars(length);
  expect(await addCalendars(1)).toBe(1);
});

it('restarts a scheduled sync on a manual refresh', async () => {
  const feed = feedServer.serveFeed({ latch: createLatch() }, feedBody);
  const [{ calendar }] = (await api.post('/v1/calendars/bulk', { calendars: [{ url: feed.url }] })).body
    .items;
  await waitUntil(() => feed.requests.length === 1);
  expect(await api.syncCalendar(calendar.id)).toMatchObject({ state: 'done', lane: 'manual' });
  await waitUntil(() => feed.requests[0].aborted);
});

it('prunes jobs that ended more than a week ago, and no others', async () => {
  const { calendar, job: oldJob } = await api.addAndSyncCalendar(feedBody);
  const recentJob = await api.syncCalendar(calendar.id);
  for (const [{ id }, ageDays] of [
    [oldJob, 8],
    [recentJob, 6],
  ]) {
    const ended_at = new Date(Date.now() - ageDays * 86_400_000);
    await cluster.database.db.updateTable('jobs').set({ ended_at }).where('id', '=', id).execute();
  }
  await cluster.schedulers[0].restart();
  await waitUntil(async () => (await api.get(`/v1/jobs/${oldJob.id}`)).status === 404);
  expect((await api.listAllItems('/v1/jobs', { calendar: calendar.id })).map(({ id }) => id)).toEqual([
    recentJob.id,
  ]);
});
