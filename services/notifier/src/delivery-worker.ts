import { setTimeout as sleep } from 'node:timers/promises';
import { isUnavailableError } from '@calbus/protocol';
import type { Runtime } from '@calbus/runtime';
import type { Database } from '@calbus/store';
import {
  type ClaimedDelivery,
  type ClaimLimits,
  claimDeliveries,
  type DeliveryResult,
  getClaimLimits,
  getNextDueDelayMs,
  MAX_WEBHOOKS_PER_CLAIM,
  recordDeliveryResults,
  runDeliveryTransaction,
} from '@calbus/webhooks';
import type { DeliverySender } from './delivery-sender.ts';
import { saveResultsByWebhook } from './save-results.ts';
import { WakeSignal } from './wake-signal.ts';

const MAX_ACTIVE_REQUESTS = 16_384;
const MAX_ACTIVE_BODY_BYTES = 512 * 1024 * 1024;

/** The part of a lease that is left for saving the result, after composing and sending. */
const LEASE_MARGIN_MS = 2000;

const MAX_RESULTS_PER_TRANSACTION = 500;

/** While results wait for a conflicting transaction to end, other webhooks are served. */
const CONFLICT_RETRY_DELAY_MS = 1000;

/** Prevents a busy loop when nothing could be claimed, as when the due webhook is locked. */
const MIN_IDLE_DELAY_MS = 5;

/** Claims deliveries, sends them and records the results. A request in flight holds no database connection. */
export class DeliveryWorker {
  readonly #db: Database;
  readonly #runtime: Runtime;
  readonly #sendDelivery: DeliverySender;
  readonly #onDeliveryChanged: (userId: string) => void;
  readonly #wakeSignal = new WakeSignal();
  readonly #activeRequests = new Map<AbortController, Promise<void>>();
  readonly #unsavedResults: DeliveryResult[] = [];
  readonly #conflictingResults: DeliveryResult[] = [];
  #composingCount = 0;
  #activeBodyBytes = 0;

  constructor(
    db: Database,
    runtime: Runtime,
    sendDelivery: DeliverySender,
    onDeliveryChanged: (userId: string) => void,
  ) {
    this.#db = db;
    this.#runtime = runtime;
    this.#sendDelivery = sendDelivery;
    this.#onDeliveryChanged = onDeliveryChanged;
    runtime.shutdownSignal.addEventListener('abort', () => this.wake());
    runtime.addShutdownHook(() => this.#drainRequests());
    runtime.runPeriodicTask(CONFLICT_RETRY_DELAY_MS, 'retry conflicts', async () =>
      this.#requeueConflictingResults(),
    );
    runtime.runPeriodicTask(0, 'deliver', async () => {
      while (!runtime.shutdownSignal.aborted) await this.#wakeSignal.wait(await this.#processBatch());
    });
  }

  wake(): void {
    this.#wakeSignal.notify();
  }

  #requeueConflictingResults(): void {
    if (this.#conflictingResults.length === 0) return;
    this.#unsavedResults.push(...this.#conflictingResults.splice(0));
    this.wake();
  }

  #getClaimLimits(): ClaimLimits {
    const isSaturated =
      this.#runtime.shutdownSignal.aborted || this.#composingCount >= MAX_WEBHOOKS_PER_CLAIM;
    const utilization = Math.max(
      this.#activeRequests.size / MAX_ACTIVE_REQUESTS,
      this.#activeBodyBytes / MAX_ACTIVE_BODY_BYTES,
    );
    return getClaimLimits(isSaturated ? 1 : utilization);
  }

  /** Returns the delay in ms until the next delivery is due, or undefined if none is scheduled. */
  async #processBatch(): Promise<number | undefined> {
    const timeoutMs = this.#runtime.settings.CALBUS_WEBHOOK_TIMEOUT_MS;
    // Computed before the lease starts, so that this process abandons a delivery before another can claim it.
    const startDeadline = performance.now() + timeoutMs;
    const results = this.#unsavedResults.slice(0, MAX_RESULTS_PER_TRANSACTION);
    const deliveries = await runDeliveryTransaction(this.#db, async (trx) => {
      await recordDeliveryResults(trx, results);
      return claimDeliveries(trx, this.#getClaimLimits(), 2 * timeoutMs + LEASE_MARGIN_MS);
    }).catch(async (error: unknown) => {
      if (results.length === 0 || isUnavailableError(error)) throw error;
      // The results are saved separately, and the next iteration claims without them.
      this.#conflictingResults.push(...(await saveResultsByWebhook(this.#db, this.#runtime, results)));
      this.wake();
      return [];
    });
    this.#unsavedResults.splice(0, results.length);
    for (const { delivery } of results) this.#onDeliveryChanged(delivery.user_id);
    for (const delivery of deliveries) {
      this.#startRequest(delivery, startDeadline);
      this.#onDeliveryChanged(delivery.user_id);
    }
    if (this.#unsavedResults.length > 0 || this.#wakeSignal.isNotified) return 0;
    const delayMs = await getNextDueDelayMs(this.#db, this.#getClaimLimits());
    return delayMs === null ? undefined : Math.max(delayMs, deliveries.length > 0 ? 0 : MIN_IDLE_DELAY_MS);
  }

  #startRequest(delivery: ClaimedDelivery, startDeadline: number): void {
    const controller = new AbortController();
    let bodyBytes: number | undefined;
    const onComposed = (byteLength: number): void => {
      bodyBytes = byteLength;
      this.#activeBodyBytes += byteLength;
      if (this.#composingCount-- === MAX_WEBHOOKS_PER_CLAIM) this.wake();
    };
    this.#composingCount++;
    const completion = this.#sendDelivery({ delivery, startDeadline, controller, onComposed }).then(
      (result) => {
        if (bodyBytes === undefined) this.#composingCount--;
        this.#activeBodyBytes -= bodyBytes ?? 0;
        this.#activeRequests.delete(controller);
        this.#unsavedResults.push(result);
        this.wake();
      },
    );
    this.#activeRequests.set(controller, completion);
  }

  /** Waits up to CALBUS_DRAIN_MS for active requests, then aborts the others and releases their leases. */
  async #drainRequests(): Promise<void> {
    const allCompleted = Promise.all(this.#activeRequests.values());
    await Promise.race([
      allCompleted,
      sleep(this.#runtime.settings.CALBUS_DRAIN_MS, undefined, { ref: false }),
    ]);
    for (const controller of this.#activeRequests.keys()) controller.abort();
    await allCompleted;
    this.#requeueConflictingResults();
    while (this.#unsavedResults.length > 0) await this.#processBatch();
  }
}
