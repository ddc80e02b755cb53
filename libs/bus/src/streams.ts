import { isDeepStrictEqual } from 'node:util';
import { SetupError } from '@calbus/runtime';
import { DiscardPolicy, RetentionPolicy, type StreamConfig } from '@nats-io/jetstream';
import type { Bus } from './bus.ts';
import { isJetStreamError, throwBusUnavailable } from './errors.ts';

/** Holds the backlog of fetch commands. */
export const FETCH_STREAM = 'CALBUS_WORK';
/** Holds parse commands and outcomes, so that a backlog of fetches cannot take their storage. */
export const PARSE_STREAM = 'CALBUS_PARSE';
export const BODY_STREAM = 'CALBUS_BODIES';

const GIB = 2 ** 30;

export const getStreamName = (queueSubject: string): string =>
  queueSubject.startsWith('sync.fetch.') ? FETCH_STREAM : PARSE_STREAM;

function throwStreamError(error: unknown): never {
  if (isJetStreamError(error, 'NotClustered'))
    throw new SetupError('CALBUS_NATS_REPLICAS is above 1, but this NATS server is not in a cluster.');
  if (isJetStreamError(error, 'NoStorage')) {
    throw new SetupError(
      "NATS has insufficient storage for calbus's streams, which reserve at least 2 GiB. Free disk space or raise max_file_store.",
    );
  }
  return throwBusUnavailable(error);
}

async function ensureStream(bus: Bus, baseConfig: Partial<StreamConfig> & { name: string }): Promise<void> {
  const replicaCount = bus.runtime.settings.CALBUS_NATS_REPLICAS;
  // A process without CALBUS_NATS_REPLICAS must not reset the replica count that another process configured.
  const config = {
    ...baseConfig,
    discard: DiscardPolicy.New,
    ...(replicaCount && { num_replicas: replicaCount }),
  };
  const { streams } = bus.jetStreamManager;
  try {
    let existingStream = await streams.info(config.name).catch((error: unknown) => {
      if (!isJetStreamError(error, 'StreamNotFound')) throw error;
    });
    // Another release's messages and consumers are unusable, and its jobs are in Postgres.
    if (existingStream && !isDeepStrictEqual(existingStream.config.subjects, config.subjects)) {
      await streams.delete(config.name);
      existingStream = undefined;
    }
    // Skips a no-op update: in a cluster it would still go through consensus and be applied by every node.
    if (!existingStream) await streams.add(config);
    else if (!isDeepStrictEqual({ ...existingStream.config, ...config }, existingStream.config))
      await streams.update(config.name, config);
  } catch (error) {
    throwStreamError(error);
  }
}

export async function ensureWorkStreams(bus: Bus): Promise<void> {
  const config = { retention: RetentionPolicy.Workqueue, max_bytes: GIB / 2 };
  await ensureStream(bus, { name: FETCH_STREAM, subjects: ['sync.fetch.>'], ...config });
  await ensureStream(bus, { name: PARSE_STREAM, subjects: ['sync.parse.>', 'sync.outcome.>'], ...config });
}

export function ensureBodyStream(bus: Bus): Promise<void> {
  return ensureStream(bus, {
    name: BODY_STREAM,
    subjects: ['body.>'],
    allow_direct: true,
    max_bytes: Math.max(GIB, 2 * bus.runtime.settings.CALBUS_MAX_FEED_BYTES),
  });
}
