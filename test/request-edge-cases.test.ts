import { createGoogleFeed, startCluster, startFeedServer, waitUntil } from '@calbus/testkit';
import { afterAll, expect, test } from 'vitest';

const cluster = await startCluster();
const feedServer = await startFeedServer();
const { api } = cluster;
afterAll(() => Promise.all([cluster.stop(), feedServer.stop()]));

const createSingleEventFeed = (start) => createGoogleFeed([{ uid: 'a', start }]);
const MARCH = { from: '2026-03-01', to: '2026-04-01' };

test('a POST accepts an unsupported content type only without a body', async () => {
  const { calendar } = await api.addAndSyncCalendar(createSingleEventFeed('2026-03-02T09:00Z'));
  const headers = { 'content-type': 'application/x-www-form-urlencoded' };
  const requestRefresh = (body) =>
    api.request('POST', `/v1/calendars/${calendar.id}/refresh`, { headers, body });
  expect((await requestRefresh(undefined)).status).toBe(202);
  expect((await requestRefresh('force=true')).body.code).toBe('unsupported_media_type');
});

test('a malformed path returns invalid_request as problem+json', async () => {
  for (const id of ['%zz', 'a'.repeat(1500)]) {
    const { headers, body } = await api.get(`/v1/calendars/${id}`);
    expect(headers.get('content-type')).toContain('application/problem+json');
    expect(body.code).toBe('invalid_request');
  }
});

test('a socket treats absent, null and empty params as equivalent', async () => {
  const socket = await (await api.createUserClient()).openSocket();
  for (const params of [undefined, null, []])
    expect(await socket.call('listCalendars', params)).toEqual({ items: [], next: null });
  await expect(socket.call('listCalendars', [10])).rejects.toMatchObject({ code: -32602 });
});

test('an empty numeric query parameter is treated as absent, not as 0', async () => {
  const { calendar } = await api.addAndSyncCalendar(createSingleEventFeed('2026-03-02T09:00Z'));
  const query = { ...MARCH, calendar: calendar.id };
  expect(await api.listOccurrences({ ...query, asOf: '' })).toHaveLength(1);
  expect(await api.listOccurrences({ ...query, asOf: 0 })).toHaveLength(0);
  expect((await api.get('/v1/freebusy', { ...query, maxAge: '' })).status).toBe(200);
});

test('free/busy accepts the query parameters of /v1/occurrences', async () => {
  const { calendar } = await api.addAndSyncCalendar(createSingleEventFeed('2026-03-02T09:00Z'));
  const uploadResponse = await api.put(
    `/v1/calendars/${calendar.id}/feed`,
    createSingleEventFeed('2026-03-03T09:00Z'),
  );
  await api.waitForJobEnd(uploadResponse.body.job.id);
  const { body } = await api.get('/v1/freebusy', { ...MARCH, calendar: calendar.id, asOf: 1, limit: 5000 });
  expect(body.busy).toEqual([{ start: '2026-03-02T09:00:00Z', end: '2026-03-02T10:00:00Z' }]);
});

test('jobs are filtered by state and paginated, newest first', async () => {
  const user = await api.createUserClient();
  const startJob = async (mockResponse) =>
    (await user.post('/v1/calendars', { url: feedServer.serveFeed(mockResponse).url })).body.job.id;
  const stalledResponse = { body: '', keepResponseOpen: true };
  const [doneJobId, failedJobId, cancelledJobId] = [
    await startJob(createSingleEventFeed('2026-03-02')),
    await startJob(404),
    await startJob(stalledResponse),
  ];
  const runningJobIds = [await startJob(stalledResponse), await startJob(stalledResponse)];
  await user.post(`/v1/jobs/${cancelledJobId}/cancel`);
  await Promise.all([user.waitForJobEnd(doneJobId), user.waitForJobEnd(failedJobId)]);

  const listJobIds = async (query) =>
    (await user.listAllItems('/v1/jobs', { ...query, limit: 1 })).map(({ id }) => id);
  expect(await listJobIds({ state: 'done' })).toEqual([doneJobId]);
  expect(await listJobIds({ state: 'failed' })).toEqual([failedJobId]);
  expect(await listJobIds({ state: 'cancelled' })).toEqual([cancelledJobId]);
  expect(await listJobIds({ running: true })).toEqual(runningJobIds.toReversed());
  expect(await listJobIds({ running: false })).toEqual([cancelledJobId, failedJobId, doneJobId]);
  expect(await listJobIds({ running: true, state: 'failed' })).toEqual([]);
});

test('a PUT without a body returns 400 and leaves the settings unchanged', async () => {
  const user = await api.createUserClient();
  await user.put('/v1/timesheet/settings', { clients: [{ name: 'Acme' }] });
  expect((await user.put('/v1/timesheet/settings')).status).toBe(400);
  expect((await user.get('/v1/timesheet/settings')).body.clients).toHaveLength(1);
});

test('a paused socket stays open with one large response buffered, and is closed with three', async () => {
  const user = await api.createUserClient();
  const description = 'x'.repeat(60_000);
  await user.addAndSyncCalendar(
    createGoogleFeed([{ uid: 'a', start: '2026-01-01', rrule: 'FREQ=DAILY', description }]),
  );
  const yearWindow = { from: '2026-01-01', to: '2027-01-01' };
  const socket = await user.openSocket();

  socket.webSocket.pause();
  const pagePromise = socket.call('listOccurrences', yearWindow);
  await waitUntil(() => socket.webSocket._socket.readableLength > 0);
  const addPromise = socket.call('addCalendar', { url: feedServer.serveFeed(404).url });
  await waitUntil(async () => (await user.listAllItems('/v1/jobs', { state: 'failed' })).length === 1);
  socket.webSocket.resume();
  expect((await pagePromise).items).toHaveLength(365);
  expect((await socket.waitForJobEnd((await addPromise).job.id)).state).toBe('failed');

  socket.webSocket.pause();
  for (let index = 0; index < 3; index++) socket.call('listOccurrences', yearWindow).catch(() => {});
  // A paused client detects the closed connection only when a write fails.
  await waitUntil(() => {
    socket.webSocket.ping();
    return socket.webSocket.readyState !== socket.webSocket.OPEN;
  });
});
