import { isUnavailableError } from '@calbus/protocol';

/**
 * Calls `processBatch`, which must have no effect if it throws, with `items`. A failed batch is bisected, so that only
 * the items that cause the error are passed to `handleFailure`. An outage is thrown instead. Returns the results of
 * both callbacks, in the order of `items`.
 */
export async function isolateFailures<Item, Result>(
  items: Item[],
  processBatch: (items: Item[]) => Promise<Result>,
  handleFailure: (item: Item, error: unknown) => Result | Promise<Result>,
): Promise<Result[]> {
  try {
    return items.length > 0 ? [await processBatch(items)] : [];
  } catch (error) {
    if (isUnavailableError(error)) throw error;
    if (items.length === 1) return [await handleFailure(items[0] as Item, error)];
    const middle = Math.floor(items.length / 2);
    return [
      ...(await isolateFailures(items.slice(0, middle), processBatch, handleFailure)),
      ...(await isolateFailures(items.slice(middle), processBatch, handleFailure)),
    ];
  }
}
