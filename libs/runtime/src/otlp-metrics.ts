import type { MetricReader } from '@opentelemetry/sdk-metrics';
import { SetupError } from './setup-error.ts';

const EXPORTER_LOADERS = {
  'http/protobuf': () => import('@opentelemetry/exporter-metrics-otlp-proto'),
  'http/json': () => import('@opentelemetry/exporter-metrics-otlp-http'),
  grpc: () => import('@opentelemetry/exporter-metrics-otlp-grpc'),
};

/**
 * OTEL_EXPORTER_OTLP_ENDPOINT alone does not enable the export: it is often Jaeger, which rejects metrics.
 */
function isMetricsExportEnabled(env: NodeJS.ProcessEnv): boolean {
  if (env.OTEL_SDK_DISABLED === 'true') return false;
  if (env.OTEL_METRICS_EXPORTER) return env.OTEL_METRICS_EXPORTER.includes('otlp');
  return Boolean(env.OTEL_EXPORTER_OTLP_METRICS_ENDPOINT);
}

/**
 * Creates the readers that the OTEL_* variables in `env` configure. The Node SDK does so only when it is
 * passed no reader, and /metrics requires one.
 */
export async function createOtlpReaders(env: NodeJS.ProcessEnv): Promise<MetricReader[]> {
  if (!isMetricsExportEnabled(env)) return [];
  const protocol =
    env.OTEL_EXPORTER_OTLP_METRICS_PROTOCOL || env.OTEL_EXPORTER_OTLP_PROTOCOL || 'http/protobuf';
  if (!Object.hasOwn(EXPORTER_LOADERS, protocol))
    throw new SetupError(
      `OTEL_EXPORTER_OTLP_PROTOCOL: must be one of ${Object.keys(EXPORTER_LOADERS).join(', ')}.`,
    );
  const { OTLPMetricExporter } = await EXPORTER_LOADERS[protocol as keyof typeof EXPORTER_LOADERS]();
  const { PeriodicExportingMetricReader } = await import('@opentelemetry/sdk-metrics');
  const exportIntervalMillis = Number(env.OTEL_METRIC_EXPORT_INTERVAL) || 60_000;
  const exportTimeoutMillis = Math.min(
    Number(env.OTEL_METRIC_EXPORT_TIMEOUT) || 30_000,
    exportIntervalMillis,
  );
  const exporter = new OTLPMetricExporter();
  return [new PeriodicExportingMetricReader({ exporter, exportIntervalMillis, exportTimeoutMillis })];
}
