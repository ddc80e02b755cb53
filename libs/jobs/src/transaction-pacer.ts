import { type Bus, watchHeartbeats } from '@calbus/bus';
import type { BatchDelayGetter } from '@calbus/runtime';

/** From this size on, a transaction's fixed cost is a small part of a job's cost. */
const EFFICIENT_BATCH_SIZE = 64;
const MAX_DELAY_MS = 50;

/**
 * More processes would divide the same jobs into more transactions. After a small batch, a process therefore waits
 * as long as one such batch of each of its peers takes, so that together they commit about as often as one process.
 */
export function createTransactionPacer(bus: Bus): BatchDelayGetter {
  const getLiveProcesses = watchHeartbeats(bus);
  const { name, instanceId } = bus.runtime;
  return ({ size, durationMs }) => {
    if (size >= EFFICIENT_BATCH_SIZE) return 0;
    const peers = getLiveProcesses().filter(
      ({ service, instance }) => service === name && instance !== instanceId,
    );
    return Math.min(peers.length * durationMs, MAX_DELAY_MS);
  };
}
