import { openBusConnection, readBody, storeBody } from '@calbus/bus';
import { readSettings } from '@calbus/runtime';
import {
  createLargeFeed,
  createTempDir,
  runCalbus,
  startCluster,
  startFeedServer,
  waitUntil,
} from '@calbus/testkit';
import { afterAll, expect, test } from 'vitest';
import { startNatsCluster } from './nats-cluster.ts';

const STREAMS = ['CALBUS_WORK', 'CALBUS_BODIES', 'CALBUS_PARSE'];
const JOBS_PER_ROUND = 300;
const tempDir = createTempDir();
const [nats, feedServer] = await Promise.all([startNatsCluster(tempDir.path), startFeedServer()]);
const cluster = await startCluster({ env: nats.env, fetchers: 2, parsers: 2 });
const bus = await openBusConnection('check', readSettings(nats.env));
afterAll(async () => {
  await Promise.all([bus.nats.close(), cluster.stop(), feedServer.stop()]);
  await Promise.all([...nats.nodes.values()].map((node) => node.stop('SIGKILL')));
  tempDir.remove();
});

// `largeFeed` exceeds the inline size limit, so it is published in chunks.
const [smallFeed, largeFeed] = [createLargeFeed({ seriesCount: 20 }), createLargeFeed({ seriesCount: 2000 })];
const getFeedBody = (jobIndex) => (jobIndex % 50 === 0 ? largeFeed : smallFeed);
const getStreamInfo = (name) =>
  waitUntil(() => bus.jetStreamManager.streams.info(name), { timeoutMs: 60_000 });

test('a process without CALBUS_NATS_REPLICAS leaves the replica count unchanged', async () => {
  await cluster
    .startService('fetcher', { CALBUS_NATS_REPLICAS: undefined })
    .then((fetcher) => fetcher.kill('SIGTERM'));
  for (const name of STREAMS) expect((await getStreamInfo(name)).config.num_replicas).toBe(3);
});

test('a chunk is readable immediately after its PubAck, although replicas lag', async () => {
  const chunk = Buffer.alloc(512 * 1024, 'x');
  // The chunks of a job that does not exist would be purged during the test.
  cluster.schedulers[0].pause();
  try {
    for (let index = 0; index < 200; index++) {
      const dispatchKey = `${crypto.randomUUID()}.0`;
      const { location } = await storeBody(bus, dispatchKey, [chunk]);
      const chunks = await Array.fromAsync(readBody(bus, dispatchKey, location.sequences.toReversed()));
      expect(Buffer.concat(chunks)).toHaveLength(chunk.length);
    }
  } finally {
    cluster.schedulers[0].resume();
  }
});

test.for(STREAMS)('no job is lost when the leader of %s is killed', async (name) => {
  const expectedAddedCounts = new Map();
  for (const body of [smallFeed, largeFeed])
    expectedAddedCounts.set(body, (await cluster.api.addAndSyncCalendar(body)).job.result.added);
  const leader = await waitUntil(async () => {
    const { leader, replicas } = (await getStreamInfo(name)).cluster;
    return replicas.filter(({ current }) => current).length === 2 && leader;
  });

  const initialRequestCount = feedServer.requests.length;
  const pendingKill = waitUntil(() => feedServer.requests.length > initialRequestCount + JOBS_PER_ROUND / 3, {
    timeoutMs: 120_000,
  }).then(() => nats.nodes.get(leader).stop('SIGKILL').then(Date.now));
  const jobIds = [];
  for (let jobIndex = 0; jobIndex < JOBS_PER_ROUND; jobIndex++) {
    const { url } = feedServer.serveFeed({ body: getFeedBody(jobIndex), delayMs: 200 });
    // A reconnecting gateway rejects the request without creating a job, so retrying is safe.
    jobIds.push(
      await waitUntil(
        async () => (await cluster.api.post('/v1/calendars', { url, refreshSeconds: null })).body.job.id,
      ),
    );
  }
  const killedAt = await pendingKill;
  // A service must also be able to start while a node is down.
  const additionalFetcher = await cluster.startService('fetcher');

  for (const [jobIndex, jobId] of jobIds.entries()) {
    const job = await waitUntil(() => cluster.api.waitForJobEnd(jobId), { timeoutMs: 100_000 });
    expect(job).toMatchObject({
      state: 'done',
      result: { added: expectedAddedCounts.get(getFeedBody(jobIndex)) },
    });
  }
  console.log(`${name}: the last job ended ${(Date.now() - killedAt) / 1000} s after the kill.`);
  expect((await getStreamInfo(name)).cluster.leader).not.toBe(leader);
  await additionalFetcher.kill('SIGTERM');
  // All streams must drain while the node is down.
  for (const streamName of STREAMS)
    await expect
      .poll(async () => (await getStreamInfo(streamName)).state.messages, { timeout: 60_000 })
      .toBe(0);
  nats.startNode(leader);
  expect(cluster.getOutput()).not.toContain('unexpected error');
});

test.for([
  [{ CALBUS_NATS_CREDS_FILE: undefined }, 'refused the credentials'],
  [{ CALBUS_NATS_CREDS_FILE: nats.env.CALBUS_NATS_CA_FILE }, 'must contain a user JWT'],
  [{ CALBUS_NATS_CA_FILE: undefined }, 'TLS with NATS failed'],
  [{ CALBUS_NATS_CA_FILE: '/nowhere' }, 'a file that exists'],
  [{ CALBUS_NATS_KEY_FILE: undefined }, 'Set both'],
  [{ CALBUS_NATS_KEY_FILE: nats.env.CALBUS_NATS_CERT_FILE }, 'are not a matching key pair'],
  [{ NATS_URL: cluster.nats.url }, 'does not offer it'],
])(
  'a service with invalid settings exits with an error message: %#',
  async ([envOverrides, expectedMessage]) => {
    const { code, stderr } = await runCalbus(['relay'], { ...nats.env, ...envOverrides });
    expect([code, stderr]).toEqual([1, expect.stringContaining(expectedMessage)]);
    expect(stderr).not.toContain('    at ');
  },
);

test('CALBUS_NATS_REPLICAS above 1 requires a cluster', async () => {
  const { stderr } = await runCalbus(['relay'], { NATS_URL: cluster.nats.url, CALBUS_NATS_REPLICAS: 3 });
  expect(stderr).toContain('not in a cluster');
});
