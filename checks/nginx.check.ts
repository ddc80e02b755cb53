// Runs deploy/nginx.conf with only its addresses and paths changed. Requires nginx and openssl on PATH.
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import {
  createCertificate,
  createGoogleFeed,
  createLargeFeed,
  createTempDir,
  findFreePorts,
  startCluster,
  startFeedServer,
  waitUntil,
} from '@calbus/testkit';
import { Agent, fetch } from 'undici';
import { afterAll, expect, test } from 'vitest';
import { WebSocket } from 'ws';
import { startNginx } from './nginx.ts';

const { path: directory, remove: removeDirectory } = createTempDir();
const [httpsPort, httpPort] = await findFreePorts(2);
const origin = `https://127.0.0.1:${httpsPort}`;
const env = { CALBUS_PUBLIC_URL: origin, CALBUS_TRUSTED_PROXIES: '127.0.0.1/32' };
const [cluster, feedServer] = await Promise.all([startCluster({ env }), startFeedServer()]);
const certificate = createCertificate(directory, 'calbus');
const ca = certificate.cert;
const nginx = startNginx({ directory, gatewayUrl: cluster.url, httpsPort, httpPort, certificate });
afterAll(() => Promise.all([nginx.stop(), cluster.stop(), feedServer.stop()]).then(removeDirectory));

const authHeaders = { authorization: `Bearer ${cluster.token}` };
const dispatcher = new Agent({ connect: { ca } });
const sendGet = (path, headers = {}) =>
  fetch(new URL(path, origin), { dispatcher, headers, redirect: 'manual' });
const sendPost = (path, body, headers, options = {}) =>
  fetch(origin + path, {
    dispatcher,
    method: 'POST',
    body: JSON.stringify(body),
    headers: { 'content-type': 'application/json', ...headers },
    ...options,
  });
await waitUntil(async () => (await sendGet('/readyz')).ok).catch(() => expect.fail(nginx.getOutput()));

test('a sign-in link creates a session whose cookie authenticates a socket that receives job progress', async () => {
  const link = new URL((await (await sendPost('/v1/sign-in-links', {}, authHeaders)).json()).url);
  expect(link.origin).toBe(origin);
  const code = new URLSearchParams(link.hash.slice(1)).get('code');
  const [setCookie] = (await sendPost('/v1/session', { code }, { origin })).headers.getSetCookie();
  expect(setCookie).toContain('Secure');
  const cookie = setCookie.split(';')[0];
  expect(
    (await sendPost('/v1/tokens', { name: 'x' }, { cookie, origin: 'https://example.com' })).status,
  ).toBe(403);

  const socket = new WebSocket(`${origin}/v1/ws`, { ca, headers: { cookie, origin } });
  const jobStates = [];
  socket.on('message', (data) => jobStates.push(JSON.parse(data).params?.job.state));
  await once(socket, 'open');
  const { url } = feedServer.serveFeed(createGoogleFeed([{ uid: 'a', start: '2026-03-02T09:00' }]));
  socket.send(JSON.stringify({ jsonrpc: '2.0', id: 1, method: 'addCalendar', params: { url } }));
  await waitUntil(() => jobStates.includes('done'));
  socket.close();
});

test("an upload larger than nginx's default body size limit succeeds", async () => {
  const body = createLargeFeed({ seriesCount: 20_000 });
  expect(body.length).toBeGreaterThan(5 * 2 ** 20);
  const response = await sendPost(
    '/v1/calendars',
    null,
    { ...authHeaders, 'content-type': 'text/calendar' },
    { body },
  );
  expect((await cluster.api.waitForJobEnd((await response.json()).job.id, 200)).state).toBe('done');
});

test('invalid tokens are rate-limited by client address, regardless of X-Forwarded-For', async () => {
  const secondClient = new Agent({ connect: { ca }, localAddress: '127.0.0.2' });
  const sendInvalidToken = (attemptIndex, options) =>
    sendPost('/v1/session', { token: 'invalid' }, { 'x-forwarded-for': `192.0.2.${attemptIndex}` }, options);
  for (let attemptIndex = 0; attemptIndex < 100; attemptIndex++)
    await (await sendInvalidToken(attemptIndex, { dispatcher: secondClient })).text();
  expect((await sendInvalidToken(100, { dispatcher: secondClient })).status).toBe(429);
  expect((await sendInvalidToken(100)).status).toBe(401);
});

test("no log contains a published feed's secret, even when the gateway is down", async () => {
  const { calendar } = await cluster.api.addAndSyncCalendar(
    createGoogleFeed([{ uid: 'b', start: '2026-03-02T09:00' }]),
  );
  const { url } = (await cluster.api.post('/v1/published-feeds', { name: 'x', calendars: [calendar.id] }))
    .body;
  const { pathname } = new URL(url);
  expect(await (await sendGet(url, { referer: url })).text()).toContain('BEGIN:VCALENDAR');
  expect((await sendGet(`http://127.0.0.1:${httpPort}${pathname}`)).status).toBe(308);
  await cluster.processes[0].kill();
  expect((await sendGet(url)).status).toBe(502);

  const readAccessLog = () => readFileSync(join(directory, 'calbus.log'), 'utf8');
  await waitUntil(() => readAccessLog().includes('"GET /feeds/-" 502'));
  expect(readAccessLog() + nginx.getOutput()).not.toContain(pathname.slice('/feeds/'.length, -'.ics'.length));
});
