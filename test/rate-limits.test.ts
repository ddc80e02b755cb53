import { ApiClient, startCluster } from '@calbus/testkit';
import { afterAll, expect, test } from 'vitest';

const env = { CALBUS_RATE_LIMIT: 20, CALBUS_TRUSTED_PROXIES: '127.0.0.1/32' };
const cluster = await startCluster({ env, fetchers: 0, relays: 0, schedulers: 0 });
afterAll(() => cluster.stop());

const sendConcurrently = (requestCount, sendRequest) =>
  Promise.all(Array.from({ length: requestCount }, (_, index) => sendRequest(index)));
const getDistinctStatuses = (responses) => [...new Set(responses.map(({ status }) => status))];
const getMeFromAddress = (address, token, url = cluster.url) =>
  new ApiClient(url, token).request('GET', '/v1/me', { headers: { 'x-forwarded-for': address } });

test('HTTP and socket requests share one rate limit per token', async () => {
  const user = await cluster.api.createUserClient();
  const socket = await user.openSocket();
  expect(getDistinctStatuses(await sendConcurrently(10, () => user.get('/v1/me')))).toEqual([200]);
  await sendConcurrently(9, () => socket.call('getMe'));

  const limitedResponse = await user.get('/v1/me');
  expect(limitedResponse).toMatchObject({ status: 429, body: { code: 'rate_limited' } });
  expect(Number(limitedResponse.headers.get('retry-after'))).toBeGreaterThan(0);
  await expect(socket.call('getMe')).rejects.toMatchObject({
    data: { code: 'rate_limited', retryAfter: expect.any(Number) },
  });
  expect((await cluster.api.get('/v1/me')).status).toBe(200);
});

test('failed authentications are limited per address, and a valid token is still accepted', async () => {
  const headers = { 'x-forwarded-for': '203.0.113.1' };
  const signIn = (body) => new ApiClient(cluster.url).request('POST', '/v1/session', { body, headers });
  expect(
    getDistinctStatuses(await sendConcurrently(50, () => getMeFromAddress('203.0.113.1', 'mistyped'))),
  ).toEqual([401]);
  expect(getDistinctStatuses(await sendConcurrently(50, () => signIn({ code: 'used' })))).toEqual([401]);

  expect((await signIn({ token: 'mistyped' })).status).toBe(429);
  expect((await getMeFromAddress('203.0.113.9, 203.0.113.1', 'mistyped')).headers.has('retry-after')).toBe(
    true,
  );
  expect((await getMeFromAddress('203.0.113.2', 'mistyped')).status).toBe(401);
  expect((await getMeFromAddress('203.0.113.1', cluster.token)).status).toBe(200);
  expect((await signIn({ token: cluster.token })).status).toBe(200);
});

test('X-Forwarded-For is ignored without a trusted proxy', async () => {
  const { url } = await cluster.startService('gateway', { CALBUS_TRUSTED_PROXIES: undefined });
  await sendConcurrently(100, (index) => getMeFromAddress(`203.0.113.${index}`, 'mistyped', url));
  expect((await getMeFromAddress('203.0.113.200', 'mistyped', url)).status).toBe(429);
});

test('each published feed has a separate rate limit', async () => {
  const user = await cluster.api.createUserClient();
  const { calendar } = await user.addAndSyncCalendar('BEGIN:VCALENDAR\nEND:VCALENDAR\n');
  const publishFeed = async () =>
    (await user.post('/v1/published-feeds', { calendars: [calendar.id] })).body.url;
  const [limitedFeedUrl, otherFeedUrl] = [await publishFeed(), await publishFeed()];
  const anonymousClient = new ApiClient(cluster.url);

  expect(getDistinctStatuses(await sendConcurrently(20, () => anonymousClient.get(limitedFeedUrl)))).toEqual([
    200,
  ]);
  expect(await anonymousClient.get(limitedFeedUrl)).toMatchObject({
    status: 429,
    body: { code: 'rate_limited' },
  });
  expect(getDistinctStatuses([await anonymousClient.get(otherFeedUrl), await user.get('/v1/me')])).toEqual([
    200,
  ]);
});
