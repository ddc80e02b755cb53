import { setTimeout as sleep } from 'node:timers/promises';
import type { JobError } from '@calbus/protocol';
import {
  type Attributes,
  propagation,
  ROOT_CONTEXT,
  type SpanOptions,
  SpanStatusCode,
  trace,
} from '@opentelemetry/api';

const SHUTDOWN_TIMEOUT_MS = 1500;

export interface Span {
  /** The W3C `traceparent` value for child spans, in any process. */
  traceparent: string | undefined;
  setAttributes(attributes: Attributes): void;
  end(error?: JobError, endTime?: number): void;
}

/** Parent spans are passed explicitly, because one batch or loop processes many jobs concurrently. */
export interface Tracing {
  startSpan(name: string, traceparent: string | null | undefined, options?: SpanOptions): Span;
  stop(): Promise<void>;
}

const noop = (): void => {};

/** Records no spans, but propagates `traceparent` to services that have tracing enabled. */
const noopTracing: Tracing = {
  startSpan: (_name, traceparent) => ({
    traceparent: traceparent ?? undefined,
    setAttributes: noop,
    end: noop,
  }),
  stop: async () => {},
};

function isTracingEnabled(env: NodeJS.ProcessEnv): boolean {
  if (env.OTEL_TRACES_EXPORTER) return env.OTEL_TRACES_EXPORTER !== 'none';
  return Boolean(env.OTEL_EXPORTER_OTLP_ENDPOINT || env.OTEL_EXPORTER_OTLP_TRACES_ENDPOINT);
}

/**
 * Flushes and shuts down `provider`. Ignores errors and resolves within `SHUTDOWN_TIMEOUT_MS`, so that an
 * unreachable collector cannot block or fail the shutdown.
 */
export function shutDownProvider(provider: { shutdown(): Promise<void> }): Promise<void> {
  return Promise.race([
    provider.shutdown().catch(noop),
    sleep(SHUTDOWN_TIMEOUT_MS, undefined, { ref: false }),
  ]);
}

export async function startTracing(serviceName: string): Promise<Tracing> {
  if (!isTracingEnabled(process.env)) return noopTracing;
  // Importing the SDK takes half a second.
  const [{ NodeSDK }, resources] = await Promise.all([
    import('@opentelemetry/sdk-node'),
    import('@opentelemetry/resources'),
  ]);
  const sdk = new NodeSDK({
    serviceName,
    resourceDetectors: [resources.envDetector, resources.hostDetector],
    metricReaders: [],
    logRecordProcessors: [],
  });
  // Under `up`, each service replaces the global tracer provider and retains the tracer for its
  // `serviceName`.
  trace.disable();
  sdk.start();
  const tracer = trace.getTracer('calbus');

  return {
    startSpan(name, traceparent, options) {
      const span = tracer.startSpan(name, options, propagation.extract(ROOT_CONTEXT, { traceparent }));
      const carrier: { traceparent?: string } = {};
      propagation.inject(trace.setSpan(ROOT_CONTEXT, span), carrier);
      return {
        traceparent: carrier.traceparent,
        setAttributes: (attributes) => span.setAttributes(attributes),
        end(error, endTime) {
          if (error) {
            span.setAttribute('error.type', error.code);
            span.setStatus({ code: SpanStatusCode.ERROR, message: error.code });
          }
          span.end(endTime);
        },
      };
    },
    stop: () => shutDownProvider(sdk),
  };
}

export function getTraceId(traceparent: string | null): string | null {
  return traceparent?.split('-')[1] ?? null;
}
