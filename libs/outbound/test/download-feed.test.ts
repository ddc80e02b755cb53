import { inspect } from 'node:util';
import { describe, expect, test } from 'vitest';
import { createResponder, FEED, getRejection, serveFeed, startClient, startServer } from './fixtures.ts';

const auth = { username: 'ann', password: 'pässword' };
const BASIC_AUTHORIZATION = `Basic ${Buffer.from('ann:pässword').toString('base64')}`;

/** `routes` maps a path to `[status, location]`. Other paths respond with FEED. */
function createRedirectHandler(routes) {
  return (request, response) => {
    const [status, location] = routes[request.url] ?? [200];
    response.writeHead(status, location ? { location } : {}).end(FEED);
  };
}

test('a download returns the response metadata, and preserves percent-encoding in the request', async () => {
  const lastModified = 'Mon, 01 Jan 2024 00:00:00 GMT';
  const headers = {
    'content-type': 'text/html; charset="ISO-8859-2"',
    'content-length': FEED.length,
    etag: 'W/"1"',
    'last-modified': lastModified,
  };
  const host = await startServer(createResponder(200, headers, FEED));
  expect(await startClient().downloadUrl(`${host.url}/a%40b/c@d?k=%2f`)).toMatchObject({
    kind: 'body',
    totalBytes: FEED.length,
    charset: 'iso-8859-2',
    etag: 'W/"1"',
    lastModified,
    permanentRedirectUrl: undefined,
  });
  expect(host.requests[0].url).toBe('/a%40b/c@d?k=%2f');
  expect(host.requests[0].headers['user-agent']).toMatch(/^Mozilla\/5\.0 \(compatible; calbus/);
});

test('an unknown charset is ignored', async () => {
  const host = await serveFeed(
    createResponder(200, { 'content-type': 'text/calendar; charset=nonsense' }, FEED),
  );
  expect((await startClient().downloadUrl(host.url)).charset).toBeUndefined();
});

test('conditional requests send the validators and reuse connections', async () => {
  const host = await startServer(createResponder(304));
  const { downloadUrl } = startClient();
  for (let i = 0; i < 50; i++) {
    const result = await downloadUrl(host.url, { etag: '"1"', lastModified: 'then', userAgent: 'Browser' });
    expect(result.kind).toBe('not_modified');
  }
  expect(host.requests[0].headers).toMatchObject({
    'if-none-match': '"1"',
    'if-modified-since': 'then',
    'user-agent': 'Browser',
  });
  expect(host.sockets.length).toBeLessThanOrEqual(2);
});

const date = 'Mon, 01 Jan 2024 00:00:00 GMT';
const tenMinutesLater = 'Mon, 01 Jan 2024 00:10:00 GMT';

test.each([
  [{}, undefined],
  [{ 'cache-control': 'public, s-maxage=5, max-age=900', age: '100' }, 800],
  [{ 'cache-control': 'no-cache, max-age=900' }, 0],
  [{ date, expires: tenMinutesLater }, 600],
  [{ expires: '-1' }, 0],
])('%j is fresh for %s s', async (headers, expectedSeconds) => {
  const host = await serveFeed(createResponder(304, headers));
  expect((await startClient().downloadUrl(host.url, { etag: '"1"' })).remainingFreshnessSeconds).toBe(
    expectedSeconds,
  );
});

describe('failures', () => {
  test.each([
    [304, false, /304/],
    [206, false, /206/],
    [401, false, /`auth`/],
    [403, false, /`userAgent`/],
    [404, false, /unpublished/],
    [408, true, /408/],
    [429, true, /429/],
    [503, true, /503/],
  ])('status %i', async (status, transient, message) => {
    const host = await startServer(createResponder(status));
    const error = await getRejection(startClient().downloadUrl(`${host.url}/secret?secret`, { auth }));
    expect(error).toMatchObject({ code: 'http_status', status, transient });
    expect(error.message).toMatch(message);
    expect(inspect(error)).not.toMatch(/secret|pässword/);
  });

  test.each([
    [{ 'retry-after': '7200' }, 7200],
    [{ 'retry-after': tenMinutesLater, date }, 600],
    [{ 'retry-after': 'soon' }, undefined],
  ])('%j sets retryAfterSeconds to %s', async (headers, expectedSeconds) => {
    const host = await serveFeed(createResponder(429, headers));
    expect((await getRejection(startClient().downloadUrl(host.url))).retryAfterSeconds).toBe(expectedSeconds);
  });

  test('a non-HTTP response is not included in the error', async () => {
    const host = await startServer((request) => request.socket.end(`what is ${request.url}?\r\n`));
    const error = await getRejection(startClient().downloadUrl(`${host.url}/secret`));
    expect(error).toMatchObject({ code: 'network', transient: true });
    expect(inspect(error)).not.toContain('secret');
  });

  test('a request with no response times out', async () => {
    const host = await serveFeed(() => {});
    const error = await getRejection(startClient({ timeouts: { firstByteMs: 50 } }).downloadUrl(host.url));
    expect(error).toMatchObject({ code: 'timeout', transient: true });
  });

  test('a line break in `userAgent` is rejected', async () => {
    const host = await serveFeed();
    const error = await getRejection(startClient().downloadUrl(host.url, { userAgent: 'a\r\nx: y' }));
    expect(error).toMatchObject({ code: 'invalid_request', transient: false });
  });

  test('an abort before the response throws its reason, and skips the fallback URL', async () => {
    const controller = new AbortController();
    const host = await startServer(() => controller.abort('cancelled'));
    const request = { signal: controller.signal, permanentRedirectUrl: `${host.url}/new` };
    expect(await getRejection(startClient().downloadUrl(host.url, request))).toBe('cancelled');
    expect(host.requests).toHaveLength(1);
  });
});

describe('redirects', () => {
  test.each([
    [{ '/': [301, '/a'], '/a': [308, '/b#x'] }, '/b'],
    [{ '/': [301, '/a'], '/a': [302, '/b'], '/b': [301, '/c'] }, '/a'],
    [{ '/': [307, '/a'], '/a': [301, '/b'] }, undefined],
    [{ '/': [301, Buffer.from('/år').toString('latin1')] }, '/%C3%A5r'],
  ])('%j sets permanentRedirectUrl to %s', async (routes, path) => {
    const host = await startServer((request, response) => {
      const [status, location] = routes[request.url] ?? [200, ''];
      response.writeHead(status, { location }).end();
    });
    expect((await startClient().downloadUrl(`${host.url}/`)).permanentRedirectUrl).toBe(
      path && host.url + path,
    );
  });

  test.each([
    ['/', 'too_many_redirects'],
    ['file:///feed.ics', 'invalid_redirect'],
    [undefined, 'invalid_redirect'],
  ])('to %s fail as %s', async (location, code) => {
    const host = await startServer(createRedirectHandler({ '/': [302, location] }));
    expect(await getRejection(startClient().downloadUrl(host.url))).toMatchObject({ code, transient: false });
  });

  test('credentials are sent only to the origin of `url`', async () => {
    const otherHost = await startServer(createResponder(401));
    const host = await startServer(createRedirectHandler({ '/': [302, '/a'], '/a': [301, otherHost.url] }));
    const error = await getRejection(
      startClient().downloadUrl(host.url, { auth, permanentRedirectUrl: otherHost.url }),
    );
    expect(host.requests.map(({ headers }) => headers.authorization)).toEqual([
      BASIC_AUTHORIZATION,
      BASIC_AUTHORIZATION,
    ]);
    expect(otherHost.requests.map(({ headers }) => headers.authorization)).toEqual([undefined, undefined]);
    expect(error.message).toContain('another origin');
  });

  test('`permanentRedirectUrl` is used until it fails, and is then cleared', async () => {
    const routes = {};
    const host = await startServer(createRedirectHandler(routes));
    const { downloadUrl } = startClient();
    const request = { permanentRedirectUrl: `${host.url}/new`, etag: '"1"' };
    expect((await downloadUrl(`${host.url}/old`, request)).permanentRedirectUrl).toBe(
      request.permanentRedirectUrl,
    );
    routes['/new'] = [404];
    expect((await downloadUrl(`${host.url}/old`, request)).permanentRedirectUrl).toBeUndefined();
    expect(host.requests.map(({ url, headers }) => [url, headers['if-none-match']])).toEqual([
      ['/new', '"1"'],
      ['/new', '"1"'],
      ['/old', undefined],
    ]);
  });
});

test('a webhook request follows no redirect and discards an unterminated response body', async () => {
  let requestBody = '';
  const host = await startServer(async (request, response) => {
    for await (const chunk of request) requestBody += chunk;
    response.writeHead(307, { location: '/next', 'retry-after': '5' }).write('unterminated body');
  });
  const url = host.url.replace('//', '//ann:pässword@');
  const webhookResponse = await startClient().outbound.sendRequest({ url, method: 'POST', body: '{}' });
  expect(webhookResponse).toMatchObject({ status: 307, retryAfterSeconds: 5 });
  expect([requestBody, host.requests.length, host.requests[0].headers.authorization]).toEqual([
    '{}',
    1,
    BASIC_AUTHORIZATION,
  ]);
  await expect.poll(() => host.sockets[0].destroyed, { timeout: 20_000 }).toBe(true);
});
