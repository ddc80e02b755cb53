import { setTimeout as sleep } from 'node:timers/promises';

const MAX_BATCH_SIZE = 500;

export type BatchDelayGetter = (batch: { size: number; durationMs: number }) => number;

interface PendingItem<Item, Result> {
  item: Item;
  resolve(result: Result): void;
  reject(error: unknown): void;
}

/**
 * Returns a function that batches its calls. One batch runs at a time, with the items queued during the
 * previous one, so a single item is not delayed and many share one round trip. `processBatch` must return
 * each item's result at the item's index. `getDelayMs` returns the delay after a batch, which makes the next
 * one larger.
 */
export function createBatcher<Item, Result>(
  processBatch: (items: Item[]) => Promise<Result[]>,
  getDelayMs: BatchDelayGetter = () => 0,
): (item: Item) => Promise<Result> {
  const pendingItems: PendingItem<Item, Result>[] = [];
  let isDraining = false;

  async function drainQueue(): Promise<void> {
    while (pendingItems.length > 0) {
      const batch = pendingItems.splice(0, MAX_BATCH_SIZE);
      const startTimeMs = performance.now();
      try {
        const results = await processBatch(batch.map(({ item }) => item));
        for (const [index, { resolve }] of batch.entries()) resolve(results[index] as Result);
      } catch (error) {
        for (const { reject } of batch) reject(error);
      }
      const delayMs = getDelayMs({ size: batch.length, durationMs: performance.now() - startTimeMs });
      if (delayMs > 0) await sleep(delayMs);
    }
    isDraining = false;
  }

  return (item) =>
    new Promise((resolve, reject) => {
      pendingItems.push({ item, resolve, reject });
      if (isDraining) return;
      isDraining = true;
      setImmediate(drainQueue);
    });
}
