import { createOutlookFeed, type FeedEvent, startCluster, startFeedServer, waitUntil } from '@calbus/testkit';
import { afterAll, expect, it } from 'vitest';

const cluster = await startCluster();
const feedServer = await startFeedServer();
afterAll(() => Promise.all([cluster.stop(), feedServer.stop()]));

const WINDOW = { from: '2020-01-01', to: '2100-01-01' };
const OLD_EVENT = { uid: 'old', start: '2020-03-02T09:00Z' };
const UNCHANGED_EVENT = { uid: 'kept', start: '2020-06-01T09:00Z' };
const FUTURE_EVENT = { uid: 'coming', start: '2099-01-05T09:00Z' };

/** Creates a user and a calendar, and syncs it once for each list of events. */
async function createCalendarWithVersions(initialEvents: FeedEvent[], ...laterEventLists: FeedEvent[][]) {
  const api = await cluster.api.createUserClient();
  const feed = feedServer.serveFeed({ body: createOutlookFeed(initialEvents) });
  const { calendar } = await api.addAndSyncCalendar({ url: feed.url, refreshSeconds: null });
  for (const events of laterEventLists) {
    feed.setResponses({ body: createOutlookFeed(events) });
    await api.syncCalendar(calendar.id);
  }
  return { api, calendarId: calendar.id };
}

const formatChange = ({ version, type, uid }) => `${version} ${type} ${uid}`;

it('lists the changes of each sync, and returns the occurrences of an earlier version', async () => {
  const movedEvent = { ...FUTURE_EVENT, start: '2099-01-06T09:00Z' };
  const { api, calendarId } = await createCalendarWithVersions(
    [OLD_EVENT, UNCHANGED_EVENT, FUTURE_EVENT],
    [OLD_EVENT, UNCHANGED_EVENT, movedEvent],
    [UNCHANGED_EVENT],
  );

  const firstPage = (await api.get('/v1/changes', { calendar: calendarId, limit: 3 })).body;
  expect([firstPage.items.map(formatChange), firstPage.more]).toEqual([
    ['1 added old', '1 added kept', '1 added coming'],
    true,
  ]);
  const secondPage = (await api.get('/v1/changes', { cursor: firstPage.cursor })).body;
  expect(secondPage.items.map(formatChange)).toEqual([
    '2 updated coming',
    '3 removed coming',
    '3 archived old',
  ]);
  expect(secondPage.items[0]).toMatchObject({
    before: { start: '2099-01-05T09:00:00Z' },
    after: { start: '2099-01-06T09:00:00Z' },
  });
  expect((await api.get('/v1/changes', { cursor: secondPage.cursor })).body).toEqual({
    items: [],
    cursor: secondPage.cursor,
    more: false,
  });

  const history = await api.listAllItems(`/v1/calendars/${calendarId}/changes`, { limit: 2 });
  expect(history.map(({ version }) => version)).toEqual([3, 3, 2, 1, 1, 1]);
  const version2Occurrences = await api.listOccurrences({ ...WINDOW, calendar: calendarId, asOf: 2 });
  expect(version2Occurrences.map(({ start }) => start.slice(0, 10))).toEqual([
    '2020-03-02',
    '2020-06-01',
    '2099-01-06',
  ]);
});

it("discards the archive only for its owner, and notifies the owner's sockets", async () => {
  const { api, calendarId } = await createCalendarWithVersions(
    [OLD_EVENT, UNCHANGED_EVENT],
    [UNCHANGED_EVENT],
  );
  const otherUser = await cluster.api.createUserClient();
  expect((await otherUser.delete(`/v1/calendars/${calendarId}/archive`)).status).toBe(404);
  expect((await otherUser.get(`/v1/calendars/${calendarId}/changes`)).status).toBe(404);
  expect(await api.listOccurrences(WINDOW)).toMatchObject([
    { uid: 'old', archived: true },
    { archived: false },
  ]);

  const socket = await api.openSocket();
  await socket.call('subscribeToAll');
  expect((await api.delete(`/v1/calendars/${calendarId}/archive?uid=old`)).body).toEqual({
    discarded: 1,
    version: 3,
  });
  await waitUntil(() => socket.getNotifications('calendarChanged').some(({ version }) => version === 3));
  expect(await api.listOccurrences(WINDOW)).toMatchObject([{ uid: 'kept' }]);
});

it("prunes history older than the user's retentionDays in the scheduler", async () => {
  const { api, calendarId } = await createCalendarWithVersions(
    [UNCHANGED_EVENT],
    [UNCHANGED_EVENT, FUTURE_EVENT],
  );
  expect((await api.get('/v1/history/settings')).body).toEqual({ retentionDays: null });
  expect((await api.put('/v1/history/settings', { retentionDays: 0 })).status).toBe(400);
  await api.put('/v1/history/settings', { retentionDays: 7 });
  expect((await api.get('/v1/history/settings')).body).toEqual({ retentionDays: 7 });

  await cluster.database.db
    .updateTable('versions')
    .set({ created_at: new Date(0) })
    .where('calendar_id', '=', calendarId)
    .execute();
  await cluster.startService('scheduler');
  await waitUntil(async () => (await api.get('/v1/changes')).body.items.length === 0);
  expect((await api.get('/v1/occurrences', { ...WINDOW, calendar: calendarId, asOf: 1 })).status).toBe(410);
  expect(await api.listOccurrences(WINDOW)).toHaveLength(2);
});
