/**
 * Returns a function that enqueues a key. `handleBatch` receives the distinct pending keys, one batch at a time,
 * with a delay of `cooldownMs` after each batch.
 */
export function createBatcher<Key>(
  cooldownMs: number,
  handleBatch: (keys: Key[]) => unknown,
): (key: Key) => void {
  const pendingKeys = new Set<Key>();
  let isBusy = false;

  async function flushBatch(): Promise<void> {
    isBusy = pendingKeys.size > 0;
    if (!isBusy) return;
    const keys = [...pendingKeys];
    pendingKeys.clear();
    try {
      await handleBatch(keys);
    } finally {
      setTimeout(flushBatch, cooldownMs);
    }
  }

  return (key) => {
    pendingKeys.add(key);
    if (!isBusy) void flushBatch();
  };
}
