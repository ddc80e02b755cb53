import { isolateFailures, type Runtime } from '@calbus/runtime';
import type { Database } from '@calbus/store';
import {
  enqueueDeliveries,
  isConflictError,
  listLaggingWebhooks,
  listUsersWithLaggingWebhooks,
  runDeliveryTransaction,
} from '@calbus/webhooks';
import { WakeSignal } from './wake-signal.ts';

const MAX_WEBHOOKS_PER_TRANSACTION = 500;

/** Under load, events accumulate for this long between transactions. */
const BATCH_DELAY_MS = 20;

/** Creates deliveries for webhooks whose cursor is behind their user's change counter. */
export class DeliveryEnqueuer {
  readonly #db: Database;
  readonly #runtime: Runtime;
  readonly #wakeSignal = new WakeSignal();
  readonly #pendingUserIds = new Set<string>();

  constructor(db: Database, runtime: Runtime, onEnqueued: (userIds: string[]) => void) {
    this.#db = db;
    this.#runtime = runtime;
    runtime.shutdownSignal.addEventListener('abort', () => this.#wakeSignal.notify());
    runtime.runPeriodicTask(BATCH_DELAY_MS, 'enqueue deliveries', async () => {
      await this.#wakeSignal.wait();
      const userIds = await this.#enqueueBatch();
      if (userIds.length > 0) onEnqueued(userIds);
    });
  }

  scheduleUser(userId: string): void {
    this.#pendingUserIds.add(userId);
    this.#wakeSignal.notify();
  }

  async scheduleLaggingUsers(): Promise<void> {
    for (const userId of await listUsersWithLaggingWebhooks(this.#db)) this.scheduleUser(userId);
  }

  /** Returns the users of the transactions that created deliveries. */
  async #enqueueBatch(): Promise<string[]> {
    const userIds = [...this.#pendingUserIds];
    this.#pendingUserIds.clear();
    const webhooks = await listLaggingWebhooks(this.#db, userIds, MAX_WEBHOOKS_PER_TRANSACTION);
    // One transaction is bounded, so these users' cursors may still be behind after it.
    const isBatchFull = webhooks.length === MAX_WEBHOOKS_PER_TRANSACTION;
    const laggingUserIds = new Set(isBatchFull ? userIds : webhooks.map(({ user_id }) => user_id));
    const enqueuedUserIds: string[] = [];
    await isolateFailures(
      [...Map.groupBy(webhooks, ({ user_id }) => user_id)],
      async (groups) => {
        const webhookIds = groups.flatMap(([, userWebhooks]) => userWebhooks.map(({ id }) => id));
        const deliveryCount = await runDeliveryTransaction(this.#db, (trx) =>
          enqueueDeliveries(trx, webhookIds),
        );
        if (deliveryCount > 0) enqueuedUserIds.push(...groups.map(([userId]) => userId));
      },
      ([userId], error) => {
        // The next poll schedules the user again.
        laggingUserIds.delete(userId);
        if (!isConflictError(error)) this.#runtime.logError('enqueue deliveries', error, { userId });
      },
    );
    for (const userId of laggingUserIds) this.scheduleUser(userId);
    return enqueuedUserIds;
  }
}
