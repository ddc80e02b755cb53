import { Keyring } from '@calbus/runtime';
import { createGoogleFeed, startCluster, startFeedServer, waitUntil } from '@calbus/testkit';
import { afterAll, expect, test } from 'vitest';

const [cluster, feedServer] = await Promise.all([
  startCluster({ env: { CALBUS_SECRET: 'old' } }),
  startFeedServer(),
]);
afterAll(() => Promise.all([cluster.stop(), feedServer.stop()]));

const { api } = cluster;
const feedBody = createGoogleFeed([{ uid: 'a', start: '2026-03-02T09:00' }]);
const LONG_HOST_URL = `https://${'a.'.repeat(2000)}localhost/feed.ics`;

function serveSharedCalendar(token) {
  const feed = feedServer.serveFeedAtPath(`/remote.php/dav/public-calendars/${token}`, feedBody);
  return { ...feed, pageUrl: `${feedServer.url}/index.php/apps/calendar/p/${token}` };
}

test('a share page stands for its feed when a calendar is added, refreshed or updated', async () => {
  const [firstFeed, secondFeed] = [serveSharedCalendar('first'), serveSharedCalendar('second')];
  const { calendar } = await api.addAndSyncCalendar({ url: firstFeed.pageUrl });
  expect(calendar.eventCount).toBe(1);
  expect(firstFeed.requests[0].url).toMatch(/\?export$/);
  expect((await api.post('/v1/calendars', { url: `${firstFeed.url}?export` })).body.code).toBe(
    'calendar_exists',
  );
  const socket = await api.openSocket();
  expect((await socket.call('refreshCalendar', { url: firstFeed.pageUrl })).job.calendarId).toBe(calendar.id);

  const { job } = (await api.patch(`/v1/calendars/${calendar.id}`, { url: secondFeed.pageUrl })).body;
  expect((await api.waitForJobEnd(job.id)).state).toBe('done');
  expect(secondFeed.requests).not.toEqual([]);
});

test('every operation that takes a URL rejects a host name that is too long for DNS', async () => {
  const { calendar } = await api.addAndSyncCalendar(feedBody);
  const { webhook } = (await api.post('/v1/webhooks', { url: feedServer.url, paused: true })).body;
  const socket = await api.openSocket();
  const url = LONG_HOST_URL;
  for (const [method, params] of [
    ['addCalendar', { url }],
    ['addCalendars', { calendars: [{ url }] }],
    ['updateCalendar', { calendarId: calendar.id, url }],
    ['refreshCalendar', { url }],
    ['addWebhook', { url }],
    ['updateWebhook', { webhookId: webhook.id, url }],
  ])
    await expect(socket.call(method, params), method).rejects.toMatchObject({
      message: expect.stringContaining('has 4009 characters, and DNS allows 253'),
      data: { code: 'invalid_url' },
    });
});

test('a stored URL that is no longer accepted survives a secret rotation, and can be replaced', async () => {
  const { url } = feedServer.serveFeed(feedBody);
  const { calendar } = await api.addAndSyncCalendar({ url, refreshSeconds: null });
  await cluster.database.db
    .updateTable('calendars')
    .set({ sealed_source: new Keyring(['old']).encrypt({ url: LONG_HOST_URL }) })
    .where('id', '=', calendar.id)
    .execute();
  await cluster.processes[0].restart({ CALBUS_SECRET: 'new,old' });
  await waitUntil(async () => (await api.get('/v1/status')).body.secretsInUse === 1);
  const { job } = (await api.patch(`/v1/calendars/${calendar.id}`, { url })).body;
  expect((await api.waitForJobEnd(job.id)).state).toBe('done');
});
