import { expect, test, vi } from 'vitest';
import { FEED, startClient, startServer } from './fixtures.ts';

vi.mock('node:dns/promises', () => ({ lookup: async () => [{ address: '127.0.0.1', family: 4 }] }));

/** Sets `cookies` at `a.feeds.test/login/`, redirects to `target`, and returns the Cookie header that it receives. */
async function getForwardedCookies(cookies, target) {
  const host = await startServer((request, response) => {
    const location = `http://${target.replace('/', `:${host.port}/`)}`;
    if (request.url === '/login/') response.writeHead(302, { location, 'set-cookie': cookies });
    response.end(FEED);
  });
  await startClient().readFeedText(`http://a.feeds.test:${host.port}/login/`);
  return host.requests[1].headers.cookie;
}

const SCOPED_COOKIES = [
  'host=1; Path=/; HttpOnly',
  'domain=1; Path=/; Domain=feeds.test',
  'directory=1',
  'secure=1; Path=/; Secure',
  'expired=1; Path=/; Max-Age=0',
  'foreign=1; Path=/; Domain=other.test',
  'suffix=1; Path=/; Domain=test',
  ';malformed',
];

test.each([
  ['a.feeds.test/login/feed', 'directory=1; host=1; domain=1'],
  ['a.feeds.test/loginfeed', 'host=1; domain=1'],
  ['b.feeds.test/feed', 'domain=1'],
  ['other.test/feed', undefined],
])('a redirect to %s sends the cookies %j', async (target, expectedHeader) => {
  expect(await getForwardedCookies(SCOPED_COOKIES, target)).toBe(expectedHeader);
});

test('at most 300 cookies are stored', async () => {
  const cookies = Array.from({ length: 400 }, (_, index) => `c${index}=1`);
  expect(await getForwardedCookies(cookies, 'a.feeds.test/login/feed')).toBe(
    cookies.slice(0, 300).join('; '),
  );
});

test.each([
  [302, '/'],
  [301, '/feed'],
])('each download repeats a %i to %s that sets a cookie', async (status, location) => {
  const host = await startServer((request, response) => {
    if (!request.headers.cookie)
      response.writeHead(status, { location, 'set-cookie': 'session=1; Max-Age=600' });
    response.end(FEED);
  });
  const { downloadUrl, readFeedText } = startClient();
  expect(await readFeedText(`${host.url}/`)).toBe(FEED);
  expect(await downloadUrl(`${host.url}/`)).toMatchObject({ kind: 'body', permanentRedirectUrl: undefined });
  expect(host.requests.map(({ headers }) => headers.cookie)).toEqual([
    undefined,
    'session=1',
    undefined,
    'session=1',
  ]);
});
