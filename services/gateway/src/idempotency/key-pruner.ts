import type { Context } from '../context.ts';
import { pruneExpiredKeys } from './key-storage.ts';

const PRUNE_INTERVAL_MS = 600_000;

export function startKeyPruner({ db, runtime }: Context): void {
  runtime.runPeriodicTask(PRUNE_INTERVAL_MS, 'prune idempotency keys', () =>
    pruneExpiredKeys(db, runtime.shutdownSignal),
  );
}
