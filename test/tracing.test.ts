import { json } from 'node:stream/consumers';
import { createGoogleFeed, startCluster, startFeedServer, waitUntil } from '@calbus/testkit';
import { afterAll, expect, it } from 'vitest';

const spans = [];
const feedServer = await startFeedServer();
feedServer.serveFeedAtPath('/v1/traces', async (request, response) => {
  for (const { resource, scopeSpans } of (await json(request)).resourceSpans) {
    const service = resource.attributes.find(({ key }) => key === 'service.name').value.stringValue;
    spans.push(...scopeSpans.flatMap((scope) => scope.spans.map((span) => ({ ...span, service }))));
  }
  response.end('{}');
});
const env = {
  OTEL_EXPORTER_OTLP_ENDPOINT: feedServer.url,
  OTEL_EXPORTER_OTLP_PROTOCOL: 'http/json',
  OTEL_BSP_SCHEDULE_DELAY: 50,
};
const cluster = await startCluster({ env });
afterAll(() => Promise.all([cluster.stop(), feedServer.stop()]));

const feedBody = createGoogleFeed([{ uid: 'a', start: '2026-03-02T09:00' }]);

it('records one connected trace for a job, from the call to the socket notification, including its retry', async () => {
  const { url } = feedServer.serveFeed(503, { body: feedBody, throttle: { bytes: 40, intervalMs: 60 } });
  const socket = await cluster.api.openSocket();
  const { job } = await socket.call('addCalendar', { url });
  await socket.waitForJobEnd(job.id);

  const getJobSpans = () => spans.filter(({ traceId }) => traceId === job.traceId);
  const expectedSpanNames = [
    'calbus-gateway addCalendar',
    'calbus-gateway send sync.fetch',
    'calbus-fetcher queued on sync.fetch',
    'calbus-fetcher process sync.fetch',
    'calbus-parser process sync.outcome',
    'calbus-parser wait to retry',
    'calbus-parser process sync.parse',
    'calbus-parser commit sync',
    'calbus-relay process job.progress',
    'calbus-gateway notify socket',
  ];
  await expect
    .poll(() => getJobSpans().map(({ service, name }) => `${service} ${name}`), { timeout: 30_000 })
    .toEqual(expect.arrayContaining(expectedSpanNames));
  await waitUntil(
    () =>
      getJobSpans().filter((span) => !getJobSpans().some(({ spanId }) => spanId === span.parentSpanId))
        .length === 1,
  );
  const fetchSpans = getJobSpans().filter(({ name }) => name === 'process sync.fetch');
  expect(fetchSpans.map(({ status }) => status.message)).toEqual(['http_status', undefined]);
  expect(fetchSpans[0].attributes).toContainEqual({
    key: 'http.response.status_code',
    value: { intValue: 503 },
  });
  // Progress updates that change only counters create no spans, in any trace.
  const relaySpans = spans.filter(({ service }) => service === 'calbus-relay');
  expect(relaySpans.filter(({ parentSpanId }) => parentSpanId === fetchSpans[1].spanId)).toHaveLength(1);
  expect(relaySpans.filter(({ traceId }) => traceId !== job.traceId)).toEqual([]);
  expect(feedServer.requests.filter((request) => /metrics|logs/.test(request.url))).toEqual([]);
});

it('syncs and shuts down normally while the collector does not respond', async () => {
  const exportRequests = feedServer.serveFeedAtPath('/v1/traces', () => {}).requests;
  const syncNewCalendar = async () =>
    (await cluster.api.addAndSyncCalendar({ url: feedServer.serveFeed(feedBody).url })).job.state;
  expect(await syncNewCalendar()).toBe('done');
  await waitUntil(() => exportRequests.length > 0);
  expect(await syncNewCalendar()).toBe('done');
  expect(await cluster.processes[0].kill('SIGTERM')).toMatchObject({ code: 0 });
  expect(cluster.getOutput()).not.toContain('unexpected error');
});
