import type { Attributes, Meter } from '@opentelemetry/api';
import type { MetricData } from '@opentelemetry/sdk-metrics';
import { createInstruments, type Instruments } from './instruments.ts';
import { createOtlpReaders } from './otlp-metrics.ts';
import { shutDownProvider } from './tracing.ts';

const COLLECT_TIMEOUT_MS = 1000;

type GaugeObservations = [value: number, labels?: Attributes][];

export interface Metrics extends Instruments {
  /** Registers a gauge. `getObservations` is called only when metrics are collected. */
  registerGauge(
    name: string,
    description: string,
    getObservations: () => GaugeObservations | Promise<GaugeObservations>,
  ): void;
  collect(): Promise<MetricData[]>;
  stop(): Promise<void>;
}

function createGaugeRegistrar(meter: Meter, observationTimes: Map<string, number>): Metrics['registerGauge'] {
  return (name, description, getObservations) =>
    meter.createObservableGauge(name, { description }).addCallback(async (result) => {
      for (const [value, labels] of await getObservations()) result.observe(value, labels);
      observationTimes.set(name, performance.now());
    });
}

export async function startMetrics(serviceName: string, instanceId: string): Promise<Metrics> {
  // Imported lazily: worker threads also load this module and do not use the SDK.
  const [{ MeterProvider, MetricReader }, { detectResources, envDetector, resourceFromAttributes }] =
    await Promise.all([import('@opentelemetry/sdk-metrics'), import('@opentelemetry/resources')]);
  const pullReader = new (class extends MetricReader {
    protected async onForceFlush(): Promise<void> {}
    protected async onShutdown(): Promise<void> {}
  })();
  const serviceResource = resourceFromAttributes({
    'service.name': serviceName,
    'service.instance.id': instanceId,
  });
  const provider = new MeterProvider({
    resource: detectResources({ detectors: [envDetector] }).merge(serviceResource),
    readers: [pullReader, ...(await createOtlpReaders(process.env))],
  });
  const meter = provider.getMeter('calbus');
  const observationTimes = new Map<string, number>();
  return {
    ...createInstruments(meter),
    registerGauge: createGaugeRegistrar(meter, observationTimes),
    async collect() {
      const startTime = performance.now();
      const { resourceMetrics } = await pullReader.collect({ timeoutMillis: COLLECT_TIMEOUT_MS });
      // The SDK repeats the last value of a gauge whose callback failed or timed out.
      const isCurrent = ({ descriptor }: MetricData): boolean =>
        (observationTimes.get(descriptor.name) ?? startTime) >= startTime;
      return resourceMetrics.scopeMetrics.flatMap(({ metrics }) => metrics.filter(isCurrent));
    },
    stop: () => shutDownProvider(provider),
  };
}
