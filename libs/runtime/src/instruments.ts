import type { Meter } from '@opentelemetry/api';

const DURATION_BUCKETS_SECONDS = [0.001, 0.005, 0.025, 0.1, 0.25, 1, 2.5, 10, 30, 120, 600];

/**
 * Creates the services' counters and histograms. Label values come from a fixed set, never from a user or a
 * feed.
 */
export function createInstruments(meter: Meter) {
  const createCounter = (name: string, description: string) => meter.createCounter(name, { description });
  const createDurationHistogram = (name: string, description: string) =>
    meter.createHistogram(name, {
      description,
      advice: { explicitBucketBoundaries: DURATION_BUCKETS_SECONDS },
    });
  return {
    requestDuration: createDurationHistogram(
      'calbus.request.duration.seconds',
      'Duration of an API operation',
    ),
    errorResponses: createCounter('calbus.refusals', 'Requests that returned an error response'),
    enqueueWaitDuration: createDurationHistogram(
      'calbus.enqueue.wait.seconds',
      'Time from a job request to its admission or rejection',
    ),
    stageDuration: createDurationHistogram('calbus.stage.duration.seconds', 'Duration of a job stage'),
    jobsEnded: createCounter('calbus.jobs.ended', 'Jobs that have ended'),
    jobRetries: createCounter('calbus.job.retries', 'Failed attempts that are retried'),
    deadLetters: createCounter(
      'calbus.dead.letters',
      'Jobs that failed after repeated worker crashes or ack timeouts',
    ),
    feedBytes: createCounter('calbus.feed.bytes', 'Bytes downloaded, after decompression'),
    feedEvents: createCounter('calbus.feed.events', 'Events in parsed feeds'),
    webhookAttempts: createCounter('calbus.webhook.attempts', 'Webhook delivery attempts'),
    relayedUpdates: createCounter('calbus.relayed.updates', 'Progress updates forwarded to gateways'),
  };
}

export type Instruments = ReturnType<typeof createInstruments>;

/** `startTimeMs` is a value of `performance.now()`. */
export const getElapsedSeconds = (startTimeMs: number): number => (performance.now() - startTimeMs) / 1000;
