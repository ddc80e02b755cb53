import { ApiClient, createGoogleFeed, startCluster, startFeedServer, waitUntil } from '@calbus/testkit';
import { afterAll, expect, test } from 'vitest';

const [cluster, feedServer] = await Promise.all([startCluster(), startFeedServer()]);
const secondGateway = await cluster.startService('gateway');
afterAll(() => Promise.all([cluster.stop(), feedServer.stop()]));

const FEED = createGoogleFeed([{ uid: 'a', start: '2026-03-02T09:00' }]);

/** Subscribes on the second gateway. Writes through `api` use the first. */
async function subscribeToResources(api, method = 'subscribeToResources') {
  const socket = await new ApiClient(secondGateway.url, api.token).openSocket();
  await socket.call(method);
  const getEvents = () => socket.getNotifications('resourcesChanged');
  const getResources = () => [...new Set(getEvents().flatMap(({ resources }) => resources))].sort();
  const waitForResource = (resource) => waitUntil(() => getResources().includes(resource));
  return { socket, getEvents, getResources, waitForResource };
}

test("a write notifies only its owner's subscribed sockets, and a new user only the admins'", async () => {
  const [owner, otherUser] = [await cluster.api.createUserClient(), await cluster.api.createUserClient()];
  const ownerEvents = await subscribeToResources(owner);
  const otherUserEvents = await subscribeToResources(otherUser);
  const adminEvents = await subscribeToResources(cluster.api);
  const jobOnlyEvents = await subscribeToResources(owner, 'subscribeToAll');

  const { calendar } = await owner.addAndSyncCalendar(FEED);
  await owner.post('/v1/published-feeds', { calendars: [calendar.id] });
  await owner.post('/v1/webhooks', { url: feedServer.serveFeed(204).url });
  await owner.put('/v1/history/settings', { retentionDays: 30 });
  await owner.post('/v1/timesheet/entries', { date: '2026-03-03', minutes: 5 });
  await owner.post('/v1/tokens', { name: 'script' });
  await cluster.api.createUserClient();
  // Events are published in order, so these two follow any that the writes above could have misdirected.
  await ownerEvents.waitForResource('tokens');
  for (const [api, events] of [
    [otherUser, otherUserEvents],
    [cluster.api, adminEvents],
  ]) {
    await api.put('/v1/history/settings', { retentionDays: 30 });
    await events.waitForResource('history');
  }

  expect(ownerEvents.getResources()).toEqual([
    'calendars',
    'history',
    'published-feeds',
    'timesheet',
    'tokens',
    'webhooks',
  ]);
  expect(otherUserEvents.getResources()).toEqual(['history']);
  expect(adminEvents.getResources()).toEqual(['history', 'users']);
  expect(jobOnlyEvents.getEvents()).toEqual([]);
});

test('reads, refreshes and rejected writes notify nobody, and a burst of writes is merged', async () => {
  const api = await cluster.api.createUserClient();
  const { socket, getEvents, getResources, waitForResource } = await subscribeToResources(api);
  const { calendar } = await api.addAndSyncCalendar({ url: feedServer.serveFeed(FEED).url });
  await waitForResource('calendars');
  socket.messages.length = 0;

  await api.syncCalendar(calendar.id);
  await api.get('/v1/webhooks');
  await api.delete('/v1/webhooks/missing');
  const startTime = performance.now();
  await Promise.all(Array.from({ length: 50 }, () => api.post('/v1/tokens', { name: 'script' })));
  await api.put('/v1/history/settings', { retentionDays: 30 });
  await waitForResource('history');
  expect(getResources()).toEqual(['history', 'tokens']);
  expect(getEvents().length).toBeLessThanOrEqual(1 + (performance.now() - startTime) / 200);
});

test("an admin's sign-in link for a user notifies that user of its token", async () => {
  const member = await cluster.api.createUserClient();
  const { waitForResource } = await subscribeToResources(member);
  await cluster.api.post('/v1/sign-in-links', { userId: (await member.get('/v1/me')).body.user.id });
  await waitForResource('tokens');
});

test('after a bus outage, every resource is reported as changed', async () => {
  const { waitForResource } = await subscribeToResources(await cluster.api.createUserClient());
  await cluster.nats.restart();
  await waitForResource('webhooks');
});
