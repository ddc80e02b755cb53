import { setTimeout as sleep } from 'node:timers/promises';
import type { Database } from '@calbus/store';
import { LaneCapacity } from './lane-capacity.ts';

const POLL_INTERVAL_MS = 50;
const MAX_WAITERS = 10_000;

interface Waiter {
  userId: string;
  signal: AbortSignal;
  deadline: number;
  resolve(hasCapacity: boolean): void;
}

/** A FIFO queue of callers waiting for capacity in the manual lane. They share one polling query. */
export class AdmissionWaitQueue {
  readonly #db: Database;
  readonly #maxJobCount: number;
  readonly #waiters = new Set<Waiter>();
  #isPolling = false;

  constructor(db: Database, maxJobCount: number) {
    this.#db = db;
    this.#maxJobCount = maxJobCount;
  }

  /** Resolves to false when `deadline` passes or `signal` aborts. */
  waitForCapacity(userId: string, deadline: number, signal: AbortSignal): Promise<boolean> {
    if (Date.now() >= deadline || this.#waiters.size >= MAX_WAITERS) return Promise.resolve(false);
    const { promise, resolve } = Promise.withResolvers<boolean>();
    this.#waiters.add({ userId, signal, deadline, resolve });
    if (!this.#isPolling) void this.#pollCapacity();
    return promise;
  }

  async #pollCapacity(): Promise<void> {
    this.#isPolling = true;
    while (this.#waiters.size > 0) {
      await sleep(POLL_INTERVAL_MS);
      const waiters = [...this.#waiters];
      const userIds = waiters.map(({ userId }) => userId);
      // In an outage the waiters are released, and their next admission reports the error.
      const capacity = await LaneCapacity.load(this.#db, this.#maxJobCount, userIds).catch(
        () => new LaneCapacity(this.#maxJobCount, { total: 0, byUser: null }),
      );
      for (const waiter of waiters) {
        const isExpired = waiter.signal.aborted || Date.now() >= waiter.deadline;
        if (!isExpired && !capacity.hasCapacity(waiter.userId)) continue;
        if (!isExpired) capacity.reserveSlot(waiter.userId);
        this.#waiters.delete(waiter);
        waiter.resolve(!isExpired);
      }
    }
    this.#isPolling = false;
  }
}
