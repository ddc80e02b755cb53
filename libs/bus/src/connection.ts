import { setTimeout as sleep } from 'node:timers/promises';
import type { Runtime, Settings } from '@calbus/runtime';
import { jetstream, jetstreamManager } from '@nats-io/jetstream';
import { connect } from '@nats-io/transport-node';
import type { Bus, BusConnection } from './bus.ts';
import { getConnectionOptions, throwConnectError } from './connection-options.ts';
import { startHeartbeats } from './heartbeats.ts';
import { ensureWorkStreams } from './streams.ts';
import { waitForWriteBatch } from './write-batch.ts';

const REQUEST_TIMEOUT_MS = 5000;
const RECONNECT_WAIT_MS = 250;

export async function openBusConnection(name: string, settings: Settings): Promise<BusConnection> {
  const nats = await connect({
    ...getConnectionOptions(settings),
    name: `calbus-${name}`,
    timeout: REQUEST_TIMEOUT_MS,
    maxReconnectAttempts: -1,
    reconnectTimeWait: RECONNECT_WAIT_MS,
    ignoreAuthErrorAbort: true,
    // A cluster advertises its other nodes even when it rejects the client, so the initial connect would loop
    // forever.
    ignoreClusterUpdates: true,
    // Closes a half-open connection after about 10 s.
    pingInterval: 3000,
    maxPingOut: 2,
    // Otherwise each request captures a stack trace.
    noAsyncTraces: true,
  }).catch(throwConnectError);
  const options = { timeout: REQUEST_TIMEOUT_MS, checkAPI: false };
  return {
    nats,
    jetStream: jetstream(nats, options),
    jetStreamManager: await jetstreamManager(nats, options),
  };
}

/** Connects, retrying while NATS is unavailable, and reconnects automatically until the service stops. */
export async function connectBus(runtime: Runtime): Promise<Bus> {
  const connection = await runtime.retryWhileUnavailable('connect', () =>
    openBusConnection(runtime.name, runtime.settings),
  );
  const bus: Bus = { ...connection, runtime, isConnected: true };
  runtime.addShutdownHook(async () => {
    await flushBus(bus, 1000);
    await bus.nats.close();
  });
  void watchConnectionStatus(bus);
  await runtime.retryWhileUnavailable('ensure work streams', () => ensureWorkStreams(bus));
  runtime.readinessProbes.push(() => flushBus(bus, REQUEST_TIMEOUT_MS));
  startHeartbeats(bus);
  return bus;
}

async function watchConnectionStatus(bus: Bus): Promise<void> {
  for await (const { type } of bus.nats.status()) {
    if (type !== 'disconnect' && type !== 'reconnect') continue;
    bus.isConnected = type === 'reconnect';
    bus.runtime.log.warn(bus.isConnected ? 'reconnected to the bus' : 'disconnected from the bus');
    // The server may have restarted with empty storage.
    if (bus.isConnected)
      ensureWorkStreams(bus).catch((error) => bus.runtime.logError('ensure work streams', error));
  }
}

/** Resolves when the bus is connected, or after `REQUEST_TIMEOUT_MS`. */
export async function waitForReconnect(bus: Bus): Promise<void> {
  const deadlineMs = Date.now() + REQUEST_TIMEOUT_MS;
  while (!bus.isConnected && Date.now() < deadlineMs) await sleep(RECONNECT_WAIT_MS);
}

/** Resolves to true if the server confirms all messages sent so far within `timeoutMs`. */
export function flushBus(bus: Bus, timeoutMs: number): Promise<boolean> {
  return new Promise<boolean>((resolve) => {
    if (!bus.isConnected) return resolve(false);
    const timer = setTimeout(resolve, timeoutMs, false);
    waitForWriteBatch()
      .then(() => bus.nats.flush())
      .then(
        () => resolve(true),
        () => resolve(false),
      )
      .finally(() => clearTimeout(timer));
  });
}
