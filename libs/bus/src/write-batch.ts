let pendingBatch: Promise<void> | undefined;

/**
 * Resolves for all callers at the end of the current event loop iteration, so that their messages share one
 * socket write. The write dominates the cost of a small message.
 */
export function waitForWriteBatch(): Promise<void> {
  pendingBatch ??= new Promise((resolve) =>
    setImmediate(() => {
      pendingBatch = undefined;
      resolve();
    }),
  );
  return pendingBatch;
}
