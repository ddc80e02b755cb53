import {
  ApiClient,
  createGoogleFeed,
  dumpRows,
  openSocket,
  startCluster,
  startFeedServer,
  waitUntil,
} from '@calbus/testkit';
import { afterAll, describe, expect, test } from 'vitest';

const env = { CALBUS_JAEGER_URL: 'http://localhost:16686/', CALBUS_QUEUE_CAPACITY: 4, CALBUS_FETCH_SLOTS: 5 };
const [cluster, feedServer] = await Promise.all([startCluster({ env }), startFeedServer()]);
const secondGateway = await cluster.startService('gateway');
afterAll(() => Promise.all([cluster.stop(), feedServer.stop()]));

const { api: admin, url } = cluster;
const { db } = cluster.database;
const feedBody = createGoogleFeed([{ uid: 'a', start: '2026-03-02T09:00' }]);
const anonymousClient = new ApiClient(url);
const getUserId = async (api) => (await api.get('/v1/me')).body.user.id;
const createSecondGatewayClient = (api) => new ApiClient(secondGateway.url, api.token);

async function createToken(api, scope = 'full') {
  const { body } = await api.post('/v1/tokens', { name: 'script', scope });
  return { id: body.id, api: new ApiClient(url, body.token) };
}

async function signIn(body, client = anonymousClient) {
  const response = await client.post('/v1/session', body);
  const cookie = response.headers.get('set-cookie')?.split(';')[0];
  const sendRequest = (method, path, origin?, requestBody?) =>
    client.request(method, path, { body: requestBody, headers: { cookie, ...(origin && { origin }) } });
  return { response, cookie, sendRequest };
}

describe('tokens', () => {
  test('are listed without their secret, and stored as hashes', async () => {
    const user = await admin.createUserClient();
    const { api } = await createToken(user, 'read');
    const listedTokens = await user.listAllItems('/v1/tokens', { limit: 1 });
    expect(listedTokens.map(({ name, scope }) => `${name} ${scope}`)).toEqual([
      'first token full',
      'script read',
    ]);
    const tokenRows = await db.selectFrom('tokens').selectAll().execute();
    expect(JSON.stringify([listedTokens, tokenRows])).not.toContain(api.token);
    expect((await api.get('/v1/me')).body).toMatchObject({
      scope: 'read',
      jaegerUrl: 'http://localhost:16686',
    });
    expect((await user.post('/v1/tokens', { name: 'scraper', scope: 'metrics' })).status).toBe(403);
  });

  test('revocation applies to the other gateway, open sockets and sessions', async () => {
    const user = await admin.createUserClient();
    const { id, api } = await createToken(user);
    const session = await signIn({ token: api.token });
    const [socket, unrevokedSocket] = await Promise.all([
      createSecondGatewayClient(api).openSocket(),
      createSecondGatewayClient(user).openSocket(),
    ]);
    expect((await user.delete(`/v1/tokens/${id}`)).status).toBe(204);
    expect((await createSecondGatewayClient(api).get('/v1/me')).status).toBe(401);
    expect((await session.sendRequest('GET', '/v1/me')).status).toBe(401);
    expect((await socket.closed).code).toBe(1008);
    expect((await unrevokedSocket.call('getMe')).scope).toBe('full');
  });

  test('a revocation is detected without a bus event', async () => {
    const { id, api } = await createToken(admin);
    const socket = await api.openSocket();
    await db.deleteFrom('tokens').where('id', '=', id).execute();
    expect((await socket.closed).code).toBe(1008);
    await waitUntil(async () => (await api.get('/v1/me')).status === 401);
  });

  test('an admin can issue a new token for a user, and revoke the old one', async () => {
    const user = await admin.createUserClient();
    const {
      user: { id: userId },
      tokenId,
    } = (await user.get('/v1/me')).body;
    const { token } = (await admin.post('/v1/tokens', { name: 'replacement', userId })).body;
    await admin.delete(`/v1/tokens/${tokenId}?userId=${userId}`);
    expect((await user.get('/v1/me')).status).toBe(401);
    expect(await getUserId(new ApiClient(url, token))).toBe(userId);
  });

  test('CALBUS_ADMIN_TOKEN cannot be revoked, because a restart would recreate it', async () => {
    const { tokenId } = (await admin.get('/v1/me')).body;
    expect((await admin.delete(`/v1/tokens/${tokenId}`)).body.code).toBe('token_from_settings');
  });
});

describe('signing in', () => {
  const extractSignInCode = (text) => /\/#code=([\w-]+)/.exec(text)[1];

  test('the link that `up` prints works once', async () => {
    const code = extractSignInCode(
      await waitUntil(() => cluster.getOutput().includes('#code=') && cluster.getOutput()),
    );
    const signInAttempts = await Promise.all([signIn({ code }), signIn({ code }), signIn({ code })]);
    expect(signInAttempts.map(({ response }) => response.status).sort()).toEqual([200, 401, 401]);
    const { response, sendRequest, cookie } = signInAttempts.find((attempt) => attempt.cookie);
    expect(response.headers.get('set-cookie')).toMatch(/; HttpOnly; SameSite=Strict$/);
    expect((await sendRequest('GET', '/v1/me')).body.user).toMatchObject({ name: 'admin', admin: true });
    expect(JSON.stringify(await db.selectFrom('sessions').selectAll().execute())).not.toContain(
      cookie.split('=')[1],
    );
    expect(cluster.getOutput()).not.toContain(cluster.token);
  });

  test('a code is neither a token nor a cookie, and both code and cookie expire', async () => {
    const code = extractSignInCode((await admin.post('/v1/sign-in-links')).body.url);
    expect((await new ApiClient(url, code).get('/v1/me')).status).toBe(401);
    expect(
      (await anonymousClient.request('GET', '/v1/me', { headers: { cookie: `calbus_session=${code}` } }))
        .status,
    ).toBe(401);
    const { sendRequest } = await signIn({ token: admin.token });
    await db
      .updateTable('sessions')
      .set({ expires_at: new Date(0) })
      .execute();
    expect((await signIn({ code })).response.body.detail).toBe('This link has been used or has expired.');
    await waitUntil(async () => (await sendRequest('GET', '/v1/me')).status === 401);
  });

  test.each(['127.0.0.1', 'localhost'])(
    'at %s the session cookie authorizes writes only from the same origin',
    async (hostname) => {
      const origin = url.replace('127.0.0.1', hostname);
      const { sendRequest, cookie } = await signIn({ token: admin.token }, new ApiClient(origin));
      expect((await sendRequest('POST', '/v1/sign-in-links', origin)).status).toBe(201);
      await (await openSocket(origin, { cookie, origin })).close();
      for (const foreignOrigin of [`http://${hostname}:1`, 'null', undefined]) {
        expect((await sendRequest('POST', '/v1/sign-in-links', foreignOrigin)).body.code).toBe(
          'wrong_origin',
        );
        await expect(
          openSocket(origin, { cookie, ...(foreignOrigin && { origin: foreignOrigin }) }),
        ).rejects.toThrow('403');
      }
      expect((await sendRequest('POST', '/v1/session', 'null', { token: admin.token })).status).toBe(403);
      expect((await sendRequest('DELETE', '/v1/session', 'null')).status).toBe(403);
    },
  );

  test('a session has the scope of its token, and signing out ends it and its socket', async () => {
    const { api } = await createToken(admin, 'read');
    const { sendRequest, cookie } = await signIn({ token: api.token });
    expect((await sendRequest('POST', '/v1/sign-in-links', url)).body.code).toBe('forbidden');
    const socket = await openSocket(secondGateway.url, { cookie, origin: secondGateway.url });
    expect((await sendRequest('DELETE', '/v1/session', url)).status).toBe(204);
    expect((await sendRequest('GET', '/v1/me')).status).toBe(401);
    expect((await socket.closed).code).toBe(1008);
    expect((await api.get('/v1/me')).status).toBe(200);
  });

  test('with an https CALBUS_PUBLIC_URL the cookie is Secure, and only that origin is accepted', async () => {
    const origin = 'https://calbus.example';
    const gateway = await cluster.startService('gateway', { CALBUS_PUBLIC_URL: `${origin}/` });
    const { response, sendRequest } = await signIn({ token: admin.token }, new ApiClient(gateway.url));
    expect(response.headers.get('set-cookie')).toContain('; Secure');
    expect((await sendRequest('POST', '/v1/sign-in-links', origin)).body.url).toContain(`${origin}/#code=`);
    expect((await sendRequest('POST', '/v1/sign-in-links', gateway.url)).status).toBe(403);
    await gateway.kill();
  });
});

describe('users', () => {
  test('removing a user deletes their rows from every table', async () => {
    const user = await admin.createUserClient('removed user');
    const userId = await getUserId(user);
    const { calendar } = await user.addAndSyncCalendar(feedBody);
    await user.post('/v1/calendars', {
      url: feedServer.serveFeed({ body: feedBody, keepResponseOpen: true }).url,
    });
    const { url } = feedServer.serveFeed(feedBody);
    const calendars = Array.from({ length: 600 }, (_, index) => ({ url: `${url}?${index}` }));
    expect((await user.post('/v1/calendars/bulk', { calendars })).status).toBe(200);
    const socket = await createSecondGatewayClient(user).openSocket();
    expect((await admin.listAllItems('/v1/users', { limit: 2 })).at(-1).name).toBe('removed user');

    expect((await admin.delete(`/v1/users/${userId}`)).status).toBe(204);
    expect((await socket.closed).code).toBe(1008);
    expect((await user.get('/v1/me')).status).toBe(401);
    expect((await dumpRows(db)).filter((row) => row.includes(userId) || row.includes(calendar.id))).toEqual(
      [],
    );
    expect((await admin.delete(`/v1/users/${userId}`)).body.code).toBe('user_not_found');
  });

  test('neither the last admin nor the owner of CALBUS_ADMIN_TOKEN can be removed', async () => {
    const path = `/v1/users/${await getUserId(admin)}`;
    expect((await admin.delete(path)).body.code).toBe('last_admin');
    const { user } = (await admin.post('/v1/users', { name: 'second admin', admin: true })).body;
    expect((await admin.delete(path)).body.code).toBe('token_from_settings');
    expect((await admin.delete(`/v1/users/${user.id}`)).status).toBe(204);
  });
});

describe('operations', () => {
  test('every failed calendar is retried once, even if their number exceeds the lane capacity', async () => {
    const [user, otherUser] = [await admin.createUserClient(), await admin.createUserClient()];
    const feeds = Array.from({ length: 7 }, () => feedServer.serveFeed(404, feedBody));
    for (const failingFeed of feeds)
      await user.addAndSyncCalendar({ url: failingFeed.url, refreshSeconds: null });
    await user.addAndSyncCalendar({ url: feedServer.serveFeed(feedBody).url });
    const otherUserFeed = feedServer.serveFeed(404);
    await otherUser.addAndSyncCalendar({ url: otherUserFeed.url });

    expect((await user.post('/v1/jobs/retry')).body).toEqual({ retried: 7, left: 0 });
    await waitUntil(async () => (await user.listAllItems('/v1/jobs', { state: 'done' })).length === 8);
    expect([...feeds, otherUserFeed].map(({ requests }) => requests.length)).toEqual([
      2, 2, 2, 2, 2, 2, 2, 1,
    ]);
    expect((await user.post('/v1/jobs/retry')).body.retried).toBe(0);
    expect((await user.get('/v1/status')).body.throughput).toMatchObject({ done: 8, failed: 7 });
  });

  test('a failed upload is retried with the file of the failed job', async () => {
    const user = await admin.createUserClient();
    const { calendar } = await user.addAndSyncCalendar(
      createGoogleFeed(['a', 'b', 'c'].map((uid) => ({ uid, start: '2026-03-02T09:00' }))),
    );
    await user.waitForJobEnd(
      (await user.put(`/v1/calendars/${calendar.id}/feed`, createGoogleFeed([]))).body.job.id,
    );
    expect((await user.post('/v1/jobs/retry')).body).toEqual({ retried: 1, left: 0 });
    const [latestJob] = await user.listAllItems('/v1/jobs');
    expect((await user.waitForJobEnd(latestJob.id)).error.code).toBe('suddenly_empty');
    expect(await user.listAllItems('/v1/jobs')).toHaveLength(3);
  });

  test("status includes all jobs and services for an admin, and only a user's jobs otherwise", async () => {
    const [busyUser, idleUser] = [await admin.createUserClient(), await admin.createUserClient()];
    await busyUser.post('/v1/calendars', {
      url: feedServer.serveFeed({ body: feedBody, keepResponseOpen: true }).url,
    });
    const getStatus = async (api) => (await api.get('/v1/status')).body;
    await expect
      .poll(async () => (await getStatus(admin)).services, { timeout: 10_000 })
      .toContainEqual({ service: 'fetcher', processes: 1, slotsInUse: 1, slots: 10 });
    for (const api of [admin, busyUser])
      expect((await getStatus(api)).lanes[0]).toMatchObject({
        lane: 'manual',
        depth: 1,
        oldestSeconds: expect.any(Number),
      });
    expect(await getStatus(idleUser)).toMatchObject({
      lanes: [{ depth: 0, oldestSeconds: null }, { depth: 0 }],
      throughput: { done: 0, failed: 0 },
      services: [],
    });
  });
});
