import {
  createGoogleFeed,
  createOutlookFeed,
  createZipArchive,
  startCluster,
  startFeedServer,
} from '@calbus/testkit';
import { afterAll, expect, test } from 'vitest';

const [cluster, feedServer] = await Promise.all([startCluster({ schedulers: 0 }), startFeedServer()]);
afterAll(() => Promise.all([cluster.stop(), feedServer.stop()]));

const createEvents = (...days) => days.map((day) => ({ uid: day, start: `2026-03-${day}T09:00` }));
const FEED = createGoogleFeed(createEvents('10', '11', '12'));
const createAuth = (username) => username && { username, password: 'secret' };

test.each([
  ['ann', undefined, false],
  [undefined, 'ann', false],
  ['ann', 'ann', false],
  ['ann', 'bob', true],
])('one URL with the user names %s and %s is two feeds: %s', async (firstName, secondName, isDistinct) => {
  const api = await cluster.api.createUserClient();
  const createSources = ({ url }) => [firstName, secondName].map((name) => ({ url, auth: createAuth(name) }));
  const [firstSource, secondSource] = createSources(feedServer.serveFeed(FEED));
  const { calendar } = (await api.post('/v1/calendars', firstSource)).body;
  expect((await api.post('/v1/calendars', secondSource)).status).toBe(isDistinct ? 201 : 409);
  expect((await api.get(`/v1/calendars/${calendar.id}/credentials`)).body).toEqual({ stored: !!firstName });
  expect((await api.patch(`/v1/calendars/${calendar.id}`, firstSource)).body.job).toBeTruthy();

  const calendars = [secondSource, ...createSources(feedServer.serveFeed(FEED))];
  const { items } = (await api.post('/v1/calendars/bulk', { calendars })).body;
  expect(items.map(({ created }) => created)).toEqual([false, true, isDistinct]);
});

test("`skipDuplicates` omits the files of the caller's own calendars, and stores none of them", async () => {
  await (await cluster.api.createUserClient()).addAndSyncCalendar(FEED);
  const api = await cluster.api.createUserClient();
  const uploadFile = async (body) =>
    (await api.request('POST', '/v1/calendars', { body, query: { skipDuplicates: true } })).body;
  const { calendar } = await uploadFile(FEED);
  expect(await uploadFile(FEED)).toMatchObject({ code: 'calendar_exists', calendarId: calendar.id });
  const equalSizeFeed = FEED.replace('SUMMARY:10', 'SUMMARY:99');
  const { items, duplicateOf } = await uploadFile(
    createZipArchive({ 'a.ics': FEED, 'b.ics': equalSizeFeed, 'c.ics': equalSizeFeed }),
  );
  expect([items.length, duplicateOf]).toEqual([1, [calendar.id, items[0].calendar.id]]);
  const { user } = (await api.get('/v1/me')).body;
  const chunkQuery = cluster.database.db.selectFrom('upload_chunks').where('user_id', '=', user.id);
  expect(await chunkQuery.select('upload_id').distinct().execute()).toHaveLength(2);
  expect((await api.post('/v1/calendars', FEED)).status).toBe(201);
});

test('`acceptEmpty` fails as `upload_gone` once the refused file has been pruned', async () => {
  const api = await cluster.api.createUserClient();
  const { calendar } = await api.addAndSyncCalendar(FEED);
  const path = `/v1/calendars/${calendar.id}`;
  await api.waitForJobEnd((await api.put(`${path}/feed`, createGoogleFeed([]))).body.job.id);
  await cluster.database.db.deleteFrom('jobs').where('calendar_id', '=', calendar.id).execute();
  expect((await api.post(`${path}/refresh`, { acceptEmpty: true })).body.code).toBe('upload_gone');
});

test('the archive is listed in pages, and `item` discards one of two simultaneous events without a UID', async () => {
  const api = await cluster.api.createUserClient();
  const events = [...createEvents('02', '06', '20'), { uid: 'other', start: '2026-03-06T09:00' }];
  const feed = feedServer.serveFeed(
    createOutlookFeed(events).replace(/UID:(06|other)\r\n/g, ''),
    createOutlookFeed(createEvents('20')),
  );
  const { calendar } = await api.addAndSyncCalendar({ url: feed.url, keepPast: true });
  await api.syncCalendar(calendar.id);
  const path = `/v1/calendars/${calendar.id}/archive`;
  const items = await api.listAllItems(path, { limit: 1 });
  expect(items).toMatchObject([{ uid: null }, { uid: null }, { uid: '02', state: 'archived' }]);
  expect((await api.delete(`${path}?item=${items[0].id}`)).body.discarded).toBe(1);
  expect(await api.listAllItems(path)).toEqual(items.slice(1));
  expect((await api.get(path, { cursor: 'invalid' })).status).toBe(400);
});
