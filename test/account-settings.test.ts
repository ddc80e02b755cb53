import { ApiClient, createGoogleFeed, startCluster, startFeedServer } from '@calbus/testkit';
import { afterAll, expect, test } from 'vitest';

const [cluster, feedServer] = await Promise.all([startCluster(), startFeedServer()]);
afterAll(() => Promise.all([cluster.stop(), feedServer.stop()]));

const { api: admin } = cluster;
const start = `${new Date().toISOString().slice(0, 10)}T09:00`;
const FEED = createGoogleFeed([{ uid: 'a', start, summary: 'Planning' }]);

test.each(['   ', '\u00a0\u3000', '\u200b'])(
  'the name %j is rejected wherever a name is taken',
  async (name) => {
    const { url } = feedServer.serveFeed(204);
    const { calendar } = await admin.addAndSyncCalendar(FEED.replace('UID:a', `UID:${crypto.randomUUID()}`));
    const calendars = [calendar.id];
    const { webhook } = (await admin.post('/v1/webhooks', { url })).body;
    const { feed } = (await admin.post('/v1/published-feeds', { calendars })).body;
    const responses = await Promise.all([
      admin.post('/v1/users', { name }),
      admin.post('/v1/tokens', { name }),
      admin.post('/v1/webhooks', { url, name }),
      admin.patch(`/v1/webhooks/${webhook.id}`, { name }),
      admin.post('/v1/published-feeds', { calendars, name }),
      admin.patch(`/v1/published-feeds/${feed.id}`, { name }),
      admin.post('/v1/calendars', { url, name }),
      admin.post('/v1/calendars/bulk', { calendars: [{ url, name }] }),
      admin.request('POST', '/v1/calendars', { body: FEED, query: { name } }),
      admin.patch(`/v1/calendars/${calendar.id}`, { name }),
    ]);
    for (const { body } of responses)
      expect(body).toMatchObject({ status: 400, detail: expect.stringContaining('must not be blank') });
  },
);

test("updating a published feed keeps its other settings, and changes its URL's content at once", async () => {
  const api = await admin.createUserClient();
  const { calendar } = await api.addAndSyncCalendar(FEED);
  const { feed, url } = (
    await api.post('/v1/published-feeds', { calendars: [calendar.id], details: true, pastDays: 5 })
  ).body;
  const path = `/v1/published-feeds/${feed.id}`;
  const { headers, body } = await api.get(url);
  expect(body).toContain('Planning');

  expect((await api.patch(path, {})).body.feed).toEqual(feed);
  expect((await api.patch(path, { details: false })).body.feed).toEqual({ ...feed, details: false });
  const response = await api.request('GET', url, { headers: { 'if-none-match': headers.get('etag') } });
  expect(response.body).toContain('SUMMARY:Busy');
  expect(response.body).not.toContain('Planning');
});

test("an admin's sign-in link for a user derives from a token that the user can see and revoke", async () => {
  const member = await admin.createUserClient('Member');
  const { id: userId } = (await member.get('/v1/me')).body.user;
  const anonymousClient = new ApiClient(cluster.url);
  const code = (await admin.post('/v1/sign-in-links', { userId })).body.url.split('#code=')[1];
  const { body: identity, headers } = await anonymousClient.post('/v1/session', { code });
  expect(identity).toMatchObject({ user: { id: userId, admin: false }, scope: 'full' });
  expect((await anonymousClient.post('/v1/session', { code })).status).toBe(401);

  expect((await member.listAllItems('/v1/tokens')).at(-1)).toMatchObject({
    id: identity.tokenId,
    name: 'Sign-in link from admin',
  });
  await member.delete(`/v1/tokens/${identity.tokenId}`);
  const cookie = headers.get('set-cookie').split(';')[0];
  expect((await anonymousClient.request('GET', '/v1/me', { headers: { cookie } })).status).toBe(401);
});
