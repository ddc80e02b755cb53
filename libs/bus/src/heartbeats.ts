import { Keyring, type ServiceName } from '@calbus/runtime';
import { LRUCache } from 'lru-cache';
import type { Bus } from './bus.ts';
import { handleRequest, requestSubjects } from './request-reply.ts';
import { publishEvent, subscribeToTopic, type Topic } from './topics.ts';

const HEARTBEAT_INTERVAL_MS = 1000;
const HEARTBEAT_TIMEOUT_MS = 3500;

export interface Heartbeat {
  service: ServiceName;
  instance: string;
  /** When the process started, in ms since the epoch. */
  startTime: number;
  /** True during shutdown, while the process finishes its jobs. */
  isDraining: boolean;
  slotsInUse: number;
  slots: number;
  /** The ID of the service's current encryption key, if CALBUS_SECRET is set. */
  keyId?: string;
  /** Set in the final heartbeat, at shutdown. */
  leaving?: true;
}

const heartbeatTopic: Topic<Heartbeat> = {
  pattern: 'process.*.present',
  getSubjectId: ({ service }) => service,
};
const heartbeatRequestTopic: Topic<ServiceName> = {
  pattern: 'process.*.asks',
  getSubjectId: (requester) => requester,
};

/** Publishes periodic heartbeats with this service's slot usage, and replies to metrics requests. */
export function startHeartbeats(bus: Bus): void {
  const { runtime } = bus;
  const { name: service, instanceId, settings } = runtime;
  const keyId = settings.CALBUS_SECRET && new Keyring(settings.CALBUS_SECRET).keyIds[0];
  const publishHeartbeat = (extraFields?: Pick<Heartbeat, 'leaving'>): void => {
    const pools = runtime.slotPools;
    publishEvent(bus, heartbeatTopic, {
      service,
      instance: instanceId,
      startTime: performance.timeOrigin,
      isDraining: runtime.shutdownSignal.aborted,
      keyId,
      slotsInUse: pools.reduce((sum, pool) => sum + pool.getActiveCount(), 0),
      slots: pools.reduce((sum, pool) => sum + pool.size, 0),
      ...extraFields,
    });
  };
  handleRequest(bus, requestSubjects.metrics, async () => ({
    service,
    instance: instanceId,
    metrics: await runtime.metrics.collect(),
  }));
  subscribeToTopic(bus, heartbeatRequestTopic, {}, () => publishHeartbeat());
  const heartbeatTimer = setInterval(publishHeartbeat, HEARTBEAT_INTERVAL_MS);
  runtime.addShutdownHook(() => {
    clearInterval(heartbeatTimer);
    publishHeartbeat({ leaving: true });
  });
  publishHeartbeat();
}

/** Returns a function that lists each process's latest heartbeat within `HEARTBEAT_TIMEOUT_MS`. */
export function watchHeartbeats(bus: Bus): () => Heartbeat[] {
  const heartbeatsByProcess = new LRUCache<string, Heartbeat>({ max: 10_000, ttl: HEARTBEAT_TIMEOUT_MS });
  subscribeToTopic(bus, heartbeatTopic, {}, (heartbeat) => {
    const processKey = `${heartbeat.service} ${heartbeat.instance}`;
    if (heartbeat.leaving) heartbeatsByProcess.delete(processKey);
    else heartbeatsByProcess.set(processKey, heartbeat);
  });
  publishEvent(bus, heartbeatRequestTopic, bus.runtime.name);
  return () => [...heartbeatsByProcess.values()];
}
