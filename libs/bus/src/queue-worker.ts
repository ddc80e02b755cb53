import { addAbortListener } from 'node:events';
import type { Consumer, JsMsg } from '@nats-io/jetstream';
import type { Bus } from './bus.ts';
import { ensureConsumer, getConsumer } from './consumers.ts';
import { throwBusUnavailable } from './errors.ts';
import type { QueueStatus, Step } from './queues.ts';
import { SlotPool, type SlotPoolOptions } from './slot-pool.ts';
import { ensureWorkStreams } from './streams.ts';
import {
  type DecodedMessage,
  decodeWorkMessage,
  startProcessSpan,
  type WorkMessage,
} from './work-messages.ts';
import { waitForWriteBatch } from './write-batch.ts';

const ACK_EXTENSION_INTERVAL_MS = 2000;
const STATIC_PULL_TIMEOUT_MS = 10_000;
/** A closed queue keeps its slots until its last pull has ended. The client allows no shorter timeout. */
const DYNAMIC_PULL_TIMEOUT_MS = 1000;

export interface QueueWorkerOptions<S extends Step> extends SlotPoolOptions {
  step: S;
  /** Returns how many messages like `message` may share a slot. The default is 1. */
  getMaxBatchSize?(message: DecodedMessage<S>): number;
}

const createQueueStatus = (subject: string): QueueStatus => ({
  subject,
  isPulling: false,
  heldCount: 0,
  pendingCount: 0,
});

/**
 * Pulls the messages of several queues into one pool of slots. At shutdown, it waits for the messages that it holds.
 * A message is acknowledged even if its handler throws, and the scheduler then requeues its job.
 */
export class QueueWorker<S extends Step> {
  readonly slotPool: SlotPool;
  readonly #bus: Bus;
  readonly #options: QueueWorkerOptions<S>;
  readonly #handleMessage: (message: WorkMessage<S>) => Promise<void>;
  readonly #heldMessages = new Set<JsMsg>();
  readonly #dynamicQueues = new Map<string, QueueStatus>();
  #openDynamicSubjects = new Set<string>();

  constructor(
    bus: Bus,
    options: QueueWorkerOptions<S>,
    handleMessage: (message: WorkMessage<S>) => Promise<void>,
  ) {
    this.slotPool = new SlotPool(options);
    this.#bus = bus;
    this.#options = options;
    this.#handleMessage = handleMessage;
    const ackExtensionTimer = setInterval(() => {
      if (bus.isConnected) for (const message of this.#heldMessages) message.working();
    }, ACK_EXTENSION_INTERVAL_MS);
    bus.runtime.addShutdownHook(async () => {
      while (this.#heldMessages.size > 0) await this.slotPool.waitForRelease();
      clearInterval(ackExtensionTimer);
    });
  }

  /** Consumes the queue `subject` until shutdown, and creates its consumer whenever that is missing. */
  async consumeStaticQueue(subject: string, maxAckPending: number): Promise<void> {
    const bus = this.#bus;
    async function createConsumer(): Promise<Consumer> {
      await ensureWorkStreams(bus);
      return bus.jetStream.consumers.getConsumerFromInfo(await ensureConsumer(bus, subject, maxAckPending));
    }
    const taskName = `consume ${subject}`;
    const queue = createQueueStatus(subject);
    const initialConsumers = [await bus.runtime.retryWhileUnavailable(taskName, createConsumer)];
    bus.runtime.runPeriodicTask(0, taskName, async () => {
      const consumer = initialConsumers.pop() ?? (await createConsumer());
      await this.#pullMessages(consumer, queue, STATIC_PULL_TIMEOUT_MS, () => true);
    });
  }

  /** Consumes exactly the dynamic queues `subjects`, whose consumers exist. A failed one resumes at the next call. */
  setDynamicQueues(subjects: string[]): void {
    this.#openDynamicSubjects = new Set(subjects);
    for (const subject of subjects) {
      const queue = this.#dynamicQueues.getOrInsertComputed(subject, createQueueStatus);
      if (queue.isPulling) continue;
      Object.assign(queue, { isPulling: true, pendingCount: 1 });
      const isOpen = (): boolean => this.#openDynamicSubjects.has(subject);
      getConsumer(this.#bus, subject)
        .then((consumer) => this.#pullMessages(consumer, queue, DYNAMIC_PULL_TIMEOUT_MS, isOpen))
        .catch((error: unknown) => this.#bus.runtime.log.debug({ subject, err: error }, 'pull failed'))
        .finally(() => {
          queue.isPulling = false;
        });
    }
  }

  /** A queue whose slots are all occupied delivers nothing, so it cannot report new messages itself. */
  markQueuesNonEmpty(subjects: string[]): void {
    for (const subject of subjects) {
      const queue = this.#dynamicQueues.get(subject);
      if (queue) queue.pendingCount ||= 1;
    }
  }

  /** Returns the dynamic queues that this worker pulls from or holds messages of. */
  listDynamicQueueStatuses(): QueueStatus[] {
    for (const [subject, { isPulling, heldCount }] of this.#dynamicQueues)
      if (!isPulling && heldCount === 0) this.#dynamicQueues.delete(subject);
    return [...this.#dynamicQueues.values()];
  }

  /** A pulled message is unavailable to other workers, so only as many are pulled as can start soon. */
  async #pullMessages(
    consumer: Consumer,
    queue: QueueStatus,
    timeoutMs: number,
    isOpen: () => boolean,
  ): Promise<void> {
    const { shutdownSignal } = this.#bus.runtime;
    let minPullCount = 0;
    while (isOpen() && !shutdownSignal.aborted) {
      const pullCount =
        Math.max(this.slotPool.freeCount, minPullCount) - this.slotPool.countWaitingTasks(queue.subject);
      if (pullCount <= 0) {
        await this.slotPool.waitForRelease();
        // Otherwise another queue's waiting messages could take every slot that is released.
        minPullCount ||= 1;
        continue;
      }
      minPullCount = 0;
      try {
        const messages = await consumer.fetch({ max_messages: pullCount, expires: timeoutMs });
        using _shutdownListener = addAbortListener(shutdownSignal, () => void messages.close());
        for await (const message of messages) {
          const maxBatchSize = this.#addMessage(queue, message);
          queue.pendingCount = message.info.pending;
          // A batch is prefetched only from messages that are waiting already.
          minPullCount = maxBatchSize > 1 ? Math.min(queue.pendingCount, maxBatchSize) : 0;
        }
        if (messages.getReceived() === 0 && queue.heldCount === 0) queue.pendingCount = 0;
      } catch (error) {
        throwBusUnavailable(error);
      }
    }
  }

  /** Returns the message's maximum batch size. */
  #addMessage(queue: QueueStatus, message: JsMsg): number {
    const decodedMessage = decodeWorkMessage<S>(message.data);
    const maxBatchSize = this.#options.getMaxBatchSize?.(decodedMessage) ?? 1;
    this.#heldMessages.add(message);
    queue.heldCount++;
    this.slotPool.addTask({
      subject: message.subject,
      maxBatchSize,
      run: async () => {
        await this.#processMessage(message, decodedMessage);
        this.#heldMessages.delete(message);
        queue.heldCount--;
      },
    });
    return maxBatchSize;
  }

  async #processMessage(message: JsMsg, { command, body }: DecodedMessage<S>): Promise<void> {
    const bus = this.#bus;
    try {
      const span = startProcessSpan(bus, this.#options.step, message, command);
      await this.#handleMessage({ command, body, isRedelivered: message.redelivered, span });
    } catch (error) {
      bus.runtime.logError(`consume ${message.subject}`, error, { jobId: command.job.id });
    }
    await waitForWriteBatch();
    if (!bus.nats.isClosed()) message.ack();
  }
}
