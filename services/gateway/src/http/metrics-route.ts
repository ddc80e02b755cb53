import { type ProcessMetrics, requestSubjects, sendRequest } from '@calbus/bus';
import { getLaneDepths } from '@calbus/jobs';
import { ApiError, isUnavailableError } from '@calbus/protocol';
import { createBatcher } from '@calbus/runtime';
import type { Caller } from '@calbus/users';
import { emptyResource } from '@opentelemetry/resources';
import type { MetricData } from '@opentelemetry/sdk-metrics';
import type { FastifyInstance, FastifyRequest } from 'fastify';
import type { Context } from '../context.ts';
import { authenticateRequest, getBearerToken } from './authentication.ts';

/** Requests metrics over the bus, because workers on one machine cannot share a scrape port. */
async function collectClusterMetrics({ bus, runtime, getLiveProcesses }: Context): Promise<ProcessMetrics[]> {
  const expectedProcesses = getLiveProcesses();
  const responses = await sendRequest(
    bus,
    requestSubjects.metrics,
    (received) =>
      received.length >= expectedProcesses.length &&
      expectedProcesses.every((expected) =>
        received.some(
          ({ service, instance }) => service === expected.service && instance === expected.instance,
        ),
      ),
  );
  if (responses.length > 0) return responses;
  return [{ service: runtime.name, instance: runtime.instanceId, metrics: await runtime.metrics.collect() }];
}

/** The Prometheus text format requires all samples of a metric to be contiguous. */
function mergeMetrics(processMetrics: ProcessMetrics[]): MetricData[] {
  const metricsByName = new Map<string, MetricData>();
  for (const { metrics, ...processLabels } of processMetrics) {
    for (const metric of metrics) {
      const { name } = metric.descriptor;
      const labelledPoints = metric.dataPoints.map((point) => ({
        ...point,
        attributes: { ...point.attributes, ...processLabels },
      }));
      const dataPoints = [...(metricsByName.get(name)?.dataPoints ?? []), ...labelledPoints];
      metricsByName.set(name, { ...metric, dataPoints } as MetricData);
    }
  }
  return [...metricsByName.values()];
}

async function formatPrometheusText(metrics: MetricData[]): Promise<string> {
  const { PrometheusSerializer } = await import('@opentelemetry/exporter-prometheus');
  const [appendTimestamp, withoutTargetInfo, withoutScopeInfo] = [false, true, true];
  const serializer = new PrometheusSerializer(
    '',
    appendTimestamp,
    undefined,
    withoutTargetInfo,
    withoutScopeInfo,
  );
  return serializer.serialize({
    resource: emptyResource(),
    scopeMetrics: [{ scope: { name: 'calbus' }, metrics }],
  });
}

function registerQueueGauges({ db, runtime: { metrics } }: Context): void {
  const readLaneDepths = createBatcher(async (requests: unknown[]) => {
    const lanes = await getLaneDepths(db);
    return requests.map(() => lanes);
  });
  metrics.registerGauge('calbus.queue.depth', 'Unfinished jobs in the whole cluster', async () =>
    (await readLaneDepths(null)).map(({ lane, depth }) => [depth, { lane }]),
  );
  metrics.registerGauge('calbus.queue.oldest.age.seconds', 'Age of the oldest unfinished job', async () =>
    (await readLaneDepths(null)).map(({ lane, oldestSeconds }) => [oldestSeconds ?? 0, { lane }]),
  );
}

function authenticateScrape(context: Context, request: FastifyRequest): Promise<Caller> {
  return authenticateRequest(context, request).catch((error: unknown) => {
    const token = getBearerToken(request);
    const caller = token && isUnavailableError(error) && context.authenticator.getLastKnownAdmin(token);
    if (!caller) throw error;
    return caller;
  });
}

export function registerMetricsRoute(app: FastifyInstance, context: Context): void {
  const { health, rateLimiter, runtime } = context;
  registerQueueGauges(context);
  runtime.metrics.registerGauge('calbus.database.up', 'Whether Postgres responds to this gateway', () => [
    [Number(health.isDatabaseUp)],
  ]);
  app.get('/metrics', async (request, reply) => {
    const caller = await authenticateScrape(context, request);
    await rateLimiter.consumeRequest(caller);
    if (!caller.admin) throw new ApiError(403, 'forbidden', 'Only an admin may read the metrics.');
    const text = await formatPrometheusText(mergeMetrics(await collectClusterMetrics(context)));
    return reply
      .type('text/plain; version=0.0.4; charset=utf-8')
      .header('cache-control', 'no-store')
      .send(text);
  });
}
