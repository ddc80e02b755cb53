import type { Bus } from './bus.ts';
import { createTraceHeaders } from './trace-headers.ts';
import { waitForWriteBatch } from './write-batch.ts';

/**
 * Publishes `payload` without an acknowledgement, batched with the other writes of this event loop iteration.
 */
export function publishCoreMessage(
  bus: Bus,
  subject: string,
  payload: string,
  traceparent: string | undefined,
): void {
  void waitForWriteBatch().then(() => {
    // Drops the message while disconnected, because the client's reconnect buffer is unbounded.
    if (!bus.isConnected || bus.nats.isClosed()) return;
    try {
      bus.nats.publish(subject, Buffer.from(payload), { headers: createTraceHeaders(traceparent) });
    } catch (error) {
      bus.runtime.logError('publish', error, { subject });
    }
  });
}
