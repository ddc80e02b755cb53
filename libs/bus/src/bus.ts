import type { Runtime } from '@calbus/runtime';
import type { JetStreamClient, JetStreamManager } from '@nats-io/jetstream';
import type { NatsConnection } from '@nats-io/transport-node';

export interface BusConnection {
  nats: NatsConnection;
  jetStream: JetStreamClient;
  jetStreamManager: JetStreamManager;
}

/** A service's bus connection and runtime. */
export interface Bus extends BusConnection {
  runtime: Runtime;
  /** False between a disconnect and the next reconnect. */
  isConnected: boolean;
}
