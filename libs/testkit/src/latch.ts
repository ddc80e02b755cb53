/** A one-shot synchronization point: `released` stays pending until `release` is called. */
export interface Latch {
  released: Promise<void>;
  release(): void;
}

export function createLatch(): Latch {
  const { promise, resolve } = Promise.withResolvers<void>();
  return { released: promise, release: resolve };
}
