import { fileURLToPath } from 'node:url';
import { createGoogleFeed, startCluster, startFeedServer, waitUntil } from '@calbus/testkit';
import { afterAll, expect, test } from 'vitest';

const NODE_OPTIONS = `--require "${fileURLToPath(new URL('inject-thread-faults.cjs', import.meta.url))}"`;
const cluster = await startCluster({
  parsers: 0,
  env: { NODE_OPTIONS, FAULTY_SERVICE: 'gateway', CALBUS_PARSE_SLOTS: 2 },
});
const parser = await cluster.startService('parser', {
  FAULTY_SERVICE: 'parser',
  CALBUS_DRAIN_MS: 0,
  CALBUS_MEMORY_MB: 3300,
});
const feedServer = await startFeedServer();
const { api } = cluster;
afterAll(() => Promise.all([cluster.stop(), feedServer.stop()]));

const createFeed = (summary) => createGoogleFeed([{ uid: 'a', start: '2026-03-02T09:00', summary }]);
const MARCH = { from: '2026-03-01', to: '2026-04-01' };
const countBlockedThreads = (service) => service.stdout.split('thread blocked').length - 1;

test("one user's blocked queries do not block another user", async () => {
  const [blockedUser, otherUser] = [await api.createUserClient(), await api.createUserClient()];
  await Promise.all([
    blockedUser.addAndSyncCalendar(createFeed('hang the gateway')),
    otherUser.addAndSyncCalendar(createFeed('Healthy')),
  ]);
  const socket = await blockedUser.openSocket();
  for (let index = 0; index < 30; index++) socket.call('listOccurrences', MARCH).catch(() => {});
  await waitUntil(() => countBlockedThreads(cluster.gateways[0]) >= 2);

  expect(await otherUser.listOccurrences(MARCH)).toHaveLength(1);
  expect((await (await otherUser.openSocket()).call('getTimesheet', MARCH)).entries).toHaveLength(1);
  expect(socket.messages).toEqual([]);
});

test('a response that exceeds the maximum string length fails with too_large', async () => {
  const user = await api.createUserClient();
  await user.addAndSyncCalendar(createFeed('overflow the gateway'));
  expect(await user.get('/v1/timesheet', MARCH)).toMatchObject({ status: 422, body: { code: 'too_large' } });
});

test('a content line over 32 MiB fails with too_large', async () => {
  const filler = Buffer.alloc(2 ** 20, 'x');
  function* generateBody() {
    yield 'BEGIN:VCALENDAR\r\nBEGIN:VEVENT\r\nSUMMARY:';
    for (let sentMebibytes = 0; sentMebibytes < 40; sentMebibytes++) yield filler;
  }
  const { job } = await api.addAndSyncCalendar({
    url: feedServer.serveFeed({ body: generateBody, gzip: true }).url,
  });
  expect(job).toMatchObject({ state: 'failed', error: { code: 'too_large' } });
  expect(job.message).toContain('32 MiB');
});

test("a feed that exhausts its thread's heap fails with too_large, without a retry", async () => {
  const { job } = await api.addAndSyncCalendar({
    url: feedServer.serveFeed(createFeed('exhaust the parser')).url,
  });
  expect(job).toMatchObject({ state: 'failed', attempt: 1, error: { code: 'too_large' } });
});

test('a rejected or crashing feed fails no other feed of its batch', async () => {
  const user = await api.createUserClient();
  await parser.kill('SIGTERM');
  const bodies = Array.from({ length: 24 }, (_, index) => createFeed(`Meeting ${index}`));
  bodies[7] = '<!doctype html>';
  bodies[17] = createFeed('crash the parser');
  const hosts = await Promise.all(bodies.map(() => startFeedServer()));
  const jobs = [];
  for (const [index, body] of bodies.entries())
    jobs.push((await user.post('/v1/calendars', { url: hosts[index].serveFeed(body).url })).body.job);
  await waitUntil(async () => (await api.get('/v1/status')).body.backlog.parse === bodies.length);
  await parser.restart();
  const endedJobs = await Promise.all(jobs.map(({ id }) => user.waitForJobEnd(id)));
  expect(endedJobs.map(({ error, attempt }) => error?.code ?? attempt)).toEqual(
    Array(bodies.length).fill(1).with(7, 'not_a_calendar').with(17, 'worker_crashed'),
  );
  expect(parser.stderr).toContain('a batch of feeds failed');
  expect(await user.listOccurrences(MARCH)).toHaveLength(22);
  expect((await user.get('/v1/changes')).body.items).toHaveLength(22);
  await Promise.all(hosts.map((host) => host.stop()));
});

test('a feed that blocks or crashes its thread fails without affecting other jobs', async () => {
  const user = await api.createUserClient();
  const blockedJob = (await user.post('/v1/calendars', createFeed('hang the parser'))).body.job;
  await waitUntil(() => countBlockedThreads(parser) > 0);
  const syncResults = await Promise.all(
    ['crash the parser', 'Healthy'].map((title) => user.addAndSyncCalendar(createFeed(title))),
  );
  expect(syncResults.map(({ job }) => job)).toMatchObject([
    { state: 'failed', attempt: 4, error: { code: 'worker_crashed' } },
    { state: 'done', attempt: 1 },
  ]);

  // The 500 ms timeout is set only now, because under load the healthy feed would also exceed it.
  await parser.kill('SIGTERM');
  await cluster.startService('parser', { FAULTY_SERVICE: 'parser', CALBUS_JOB_TIMEOUT_MS: 500 });
  expect(await user.waitForJobEnd(blockedJob.id)).toMatchObject({
    state: 'failed',
    error: { code: 'timeout' },
  });
  expect((await user.listOccurrences(MARCH)).map(({ summary }) => summary)).toEqual(['Healthy']);
});
