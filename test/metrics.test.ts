import { ApiClient, createGoogleFeed, startCluster, startFeedServer, waitUntil } from '@calbus/testkit';
import { afterAll, expect, test } from 'vitest';

const [cluster, feedServer] = await Promise.all([
  startCluster({ env: { CALBUS_FETCH_SLOTS: 7 } }),
  startFeedServer(),
]);
afterAll(() => Promise.all([cluster.stop(), feedServer.stop()]));

const { api } = cluster;
const feedBody = createGoogleFeed([{ uid: 'a', start: '2026-03-02T09:00' }]);

async function scrapeMetrics() {
  const text = (await api.get('/metrics')).body;
  const getSamples = (name, ...labels) =>
    text
      .split('\n')
      .filter((line) => line.startsWith(`calbus_${name}{`) && labels.every((label) => line.includes(label)));
  const sumSamples = (...selector) =>
    getSamples(...selector).reduce((total, line) => total + Number(line.split(' ').at(-1)), 0);
  return { text, getSamples, sumSamples };
}

test('the metrics count jobs, retries, error responses, sockets and webhook attempts', async () => {
  await api.addAndSyncCalendar({ url: feedServer.serveFeed(503, feedBody).url });
  await api.addAndSyncCalendar({ url: feedServer.serveFeed(404).url });
  const { job } = (
    await api.post('/v1/calendars', { url: feedServer.serveFeed({ body: '', keepResponseOpen: true }).url })
  ).body;
  await api.get('/v1/calendars/unknown');
  await api.openSocket();
  const { webhook } = (await api.post('/v1/webhooks', { url: feedServer.serveFeed(200).url })).body;
  await api.post(`/v1/webhooks/${webhook.id}/test`);
  await waitUntil(
    async () => (await scrapeMetrics()).sumSamples('webhook_attempts_total', 'outcome="delivered"') > 0,
  );
  await waitUntil(async () => (await scrapeMetrics()).sumSamples('slots_in_use', 'service="fetcher"') === 1);

  const { sumSamples, text } = await scrapeMetrics();
  expect(sumSamples('queue_depth', 'lane="manual"')).toBe(1);
  expect(sumSamples('queue_oldest_age_seconds')).toBeGreaterThan(0);
  expect(sumSamples('enqueue_wait_seconds_count')).toBe(3);
  expect(sumSamples('refusals_total', 'code="calendar_not_found"')).toBe(1);
  expect(sumSamples('jobs_ended_total', 'state="done"')).toBe(1);
  expect(sumSamples('jobs_ended_total', 'state="failed"', 'code="http_status"')).toBe(1);
  expect(sumSamples('job_retries_total')).toBe(1);
  expect(
    ['queued', 'fetching', 'parsing', 'whole'].map((stage) =>
      sumSamples('stage_duration_seconds_count', stage),
    ),
  ).toEqual([4, 3, 1, 2]);
  expect(sumSamples('feed_bytes_total')).toBe(Buffer.byteLength(feedBody));
  expect(sumSamples('feed_events_total')).toBe(1);
  expect(sumSamples('sockets_open')).toBe(1);
  expect(sumSamples('relayed_updates_total')).toBeGreaterThan(0);
  const typeLines = text.match(/^# TYPE \S+/gm);
  expect(new Set(typeLines).size).toBe(typeLines.length);
  await api.post(`/v1/jobs/${job.id}/cancel`);
});

test("/metrics requires an admin's token, and a metrics token can access no other route", async () => {
  const metricsClient = new ApiClient(
    cluster.url,
    (await api.post('/v1/tokens', { name: 'Prometheus', scope: 'metrics' })).body.token,
  );
  expect((await metricsClient.get('/metrics')).headers.get('content-type')).toContain(
    'text/plain; version=0.0.4',
  );
  expect((await metricsClient.get('/v1/me')).status).toBe(403);
  expect((await (await api.createUserClient()).get('/metrics')).status).toBe(403);
});

test('/v1/status reports the version of the time zone data to every user', async () => {
  const { timeZoneDataVersion } = (await (await api.createUserClient()).get('/v1/status')).body;
  expect(timeZoneDataVersion).toMatch(/^20\d\d[a-z]$/);
  expect(timeZoneDataVersion).toBe(process.versions.tz);
});

test('an additional worker has its own instance label, exports OTLP and serves health probes', async () => {
  const otlpEndpoint = feedServer.serveFeedAtPath('/v1/metrics', 200);
  const stoppedServer = await startFeedServer();
  await stoppedServer.stop();
  const getProbeStatus = async (path) => (await new ApiClient(stoppedServer.url).get(path)).status;
  const fetcher = await cluster.startService('fetcher', {
    CALBUS_HEALTH_PORT: new URL(stoppedServer.url).port,
    OTEL_EXPORTER_OTLP_METRICS_ENDPOINT: otlpEndpoint.url,
    OTEL_METRIC_EXPORT_INTERVAL: 200,
  });
  const { getSamples, sumSamples } = await scrapeMetrics();
  expect(getSamples('slots', 'service="fetcher"', 'lane="manual"')).toHaveLength(2);
  expect(sumSamples('slots', `:${fetcher.pid}"`)).toBe(14);
  await waitUntil(() => otlpEndpoint.requests.length > 0);

  expect([await getProbeStatus('/healthz'), await getProbeStatus('/readyz')]).toEqual([200, 200]);
  await cluster.nats.kill();
  await waitUntil(async () => (await getProbeStatus('/readyz')) === 503);
  expect(await getProbeStatus('/healthz')).toBe(200);
  expect((await scrapeMetrics()).getSamples('queue_depth')).toHaveLength(2);
  await cluster.nats.restart();
  await waitUntil(async () => (await getProbeStatus('/readyz')) === 200);

  await fetcher.kill();
  await waitUntil(async () => (await scrapeMetrics()).sumSamples('slots', 'service="fetcher"') === 14);
});
