import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { createGoogleFeed, dumpRows, startCluster, startFeedServer, waitUntil } from '@calbus/testkit';
import { sql } from 'kysely';
import { afterAll, expect, test } from 'vitest';

const [URL_SECRET, PASSWORD, TITLE] = ['sentinelInTheUrl', 'sentinelPassword', 'sentinelTitle'];

const [feedServer, collector] = await Promise.all([startFeedServer(), startFeedServer()]);
const otlpExports = { traces: '', metrics: '' };
for (const signal of Object.keys(otlpExports)) {
  collector.serveFeedAtPath(`/v1/${signal}`, async (request, response) => {
    const body = await text(request);
    otlpExports[signal] += body;
    response.end('{}');
  });
}
const cluster = await startCluster({
  env: {
    CALBUS_LOG_LEVEL: 'debug',
    CALBUS_MAX_FEED_BYTES: 100_000,
    OTEL_EXPORTER_OTLP_ENDPOINT: collector.url,
    OTEL_EXPORTER_OTLP_PROTOCOL: 'http/json',
    OTEL_METRICS_EXPORTER: 'otlp',
    OTEL_METRIC_EXPORT_INTERVAL: 500,
    OTEL_BSP_SCHEDULE_DELAY: 50,
  },
});
afterAll(() => Promise.all([cluster.stop(), feedServer.stop(), collector.stop()]));

const { api } = cluster;
const { db } = cluster.database;
const auth = { username: 'me', password: PASSWORD };
const feedBody = createGoogleFeed([{ uid: 'a', start: '2026-03-02T09:00', summary: TITLE }]);
let pathCount = 0;
const serveAtSecretUrl = (...responses) =>
  `${feedServer.serveFeedAtPath(`/${pathCount++}/${URL_SECRET}/${URL_SECRET}.ics`, ...responses).url}?key=${URL_SECRET}`;

/** Returns `secret` as text, as bytea hex, and as a base64 prefix for each of the three byte alignments. */
function listEncodings(secret) {
  const base64Prefixes = [0, 1, 2].map((offset) =>
    Buffer.from(secret.slice(offset)).toString('base64').slice(0, 12),
  );
  return [secret, Buffer.from(secret).toString('hex'), ...base64Prefixes];
}

function expectNoSecrets(sourceName, content, secrets) {
  expect(
    secrets.flatMap(listEncodings).filter((encoding) => content.includes(encoding)),
    sourceName,
  ).toEqual([]);
}

function readNatsFiles() {
  return readdirSync(cluster.nats.dataDir, { recursive: true, withFileTypes: true })
    .filter((entry) => entry.isFile())
    .map((entry) => readFileSync(join(entry.parentPath, entry.name), 'latin1'))
    .join('');
}

test('logs, traces, metrics, the database and the bus contain no secrets, including on error paths', async () => {
  const webhook = (await api.post('/v1/webhooks', { url: serveAtSecretUrl(500) })).body;
  const feedCases = [
    [serveAtSecretUrl(feedBody), 'done'],
    [serveAtSecretUrl(feedBody).replace('//', `//me:${PASSWORD}@`), 'done'],
    [serveAtSecretUrl({ status: 301, redirect: serveAtSecretUrl(feedBody) }), 'done'],
    [serveAtSecretUrl({ resetConnection: true }, feedBody), 'done'],
    [serveAtSecretUrl(feedBody.replace('DTSTART', `RRULE:FREQ=${TITLE}\r\nDTSTART`)), 'done'],
    [serveAtSecretUrl({ status: 401, body: `${PASSWORD} is wrong for ${URL_SECRET}` }), 'http_status'],
    [serveAtSecretUrl(`<html><title>${URL_SECRET} ${PASSWORD}</title>`), 'not_a_calendar'],
    [serveAtSecretUrl({ redirect: `ftp://127.0.0.1/${URL_SECRET}` }), 'failed'],
    [serveAtSecretUrl(feedBody.repeat(500)), 'too_large'],
  ];
  const syncResults = await Promise.all(
    feedCases.map(([url]) => api.addAndSyncCalendar({ url, ...(!url.includes('@') && { auth }) })),
  );
  for (const [index, { job }] of syncResults.entries())
    expect([job.state, job.error?.code]).toContain(feedCases[index][1]);

  const publishedUrl = (await api.post('/v1/published-feeds', { calendars: [syncResults[0].calendar.id] }))
    .body.url;
  expect((await api.get(publishedUrl)).status).toBe(200);
  const socket = await api.openSocket();
  socket.webSocket.send(`{"url": "${URL_SECRET}`);
  await expect(socket.call('refreshCalendar', { url: serveAtSecretUrl(feedBody) })).rejects.toThrow(
    'no such',
  );
  await expect(socket.call(URL_SECRET)).rejects.toThrow('no such');
  const errorResponses = [
    await api.post('/v1/calendars', { url: `gopher://${URL_SECRET}/${URL_SECRET}`, auth }),
    await api.post('/v1/calendars', { url: feedCases[0][0], auth }),
    await api.get(`/v1/calendars/${URL_SECRET}`),
    await api.get('/v1/occurrences', { from: TITLE, to: TITLE, q: TITLE }),
  ];
  expect(errorResponses.map(({ status }) => status)).toEqual([400, 409, 404, 400]);

  // Causes an unexpected error whose Postgres detail contains the rejected row.
  await sql`alter table events add check (false) not valid`.execute(db);
  const failingJob = (await api.post('/v1/calendars', { url: serveAtSecretUrl(feedBody), auth })).body.job;
  await waitUntil(() =>
    cluster.processes[0].logs.some(
      ({ level, jobId, traceId }) =>
        level === 'error' && jobId === failingJob.id && traceId === failingJob.traceId,
    ),
  );
  await api.post(`/v1/jobs/${failingJob.id}/cancel`);

  // The command of a running job remains in the NATS data directory.
  const stalledJob = (
    await api.post('/v1/calendars', { url: serveAtSecretUrl({ body: '', keepResponseOpen: true }), auth })
  ).body.job;
  await waitUntil(() => readNatsFiles().includes(stalledJob.id));
  const storageSecrets = [
    URL_SECRET,
    PASSWORD,
    cluster.token,
    webhook.secret,
    publishedUrl.split('/').at(-1).slice(0, -4),
  ];
  expectNoSecrets("NATS's files", readNatsFiles(), storageSecrets);
  const dump = (await dumpRows(db)).join('\n');
  expect(dump).toContain(TITLE);
  expectNoSecrets('the database', dump, storageSecrets);

  const scrapedMetrics = (await api.get('/metrics')).body;
  await cluster.processes[0].kill('SIGTERM');
  expect(otlpExports.traces).toContain(failingJob.traceId);
  expect(otlpExports.metrics).toContain('not_a_calendar');
  for (const [sourceName, content] of Object.entries({
    ...otlpExports,
    scrapedMetrics,
    logs: cluster.getOutput(),
  }))
    expectNoSecrets(sourceName, content, [...storageSecrets, TITLE]);
});
