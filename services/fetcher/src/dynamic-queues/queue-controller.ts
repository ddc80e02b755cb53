import {
  type Bus,
  FETCH_STREAM,
  getStreamContents,
  type Heartbeat,
  isDynamicQueue,
  listConsumers,
  publishEvent,
  requestSubjects,
  sendRequest,
  subscribeToTopic,
  topics,
  watchHeartbeats,
} from '@calbus/bus';
import { Lane } from '@calbus/protocol';
import { createBatcher } from '@calbus/runtime';
import pLimit from 'p-limit';
import { allocateSlots } from './allocate-slots.ts';
import { DynamicQueue } from './dynamic-queue.ts';
import type { ResponsiveHosts } from './responsive-hosts.ts';

const REFRESH_INTERVAL_MS = 250;
/** Listing the stream's subjects finds queues whose `queuesNonEmpty` event was lost. */
const DISCOVERY_INTERVAL_MS = 5000;
/** The cost of an update grows with the number of queues, so the delays between updates do too. */
const DISCOVERY_INTERVAL_PER_QUEUE_MS = 5;
const REFRESH_INTERVAL_PER_QUEUE_MS = 0.2;
const UPDATE_DELAY_PER_QUEUE_MS = 0.05;
const MAX_CONCURRENT_API_REQUESTS = 16;

/**
 * Divides each host's slots between its queues, by setting their consumers' `max_ack_pending`. No job passes through
 * it. Only the oldest fetcher's controller is active.
 */
export class QueueController {
  readonly #bus: Bus;
  readonly #responsiveHosts: ResponsiveHosts;
  readonly #getLiveProcesses: () => Heartbeat[];
  readonly #limitApiRequests = pLimit(MAX_CONCURRENT_API_REQUESTS);
  readonly #queuesBySubject = new Map<string, DynamicQueue>();
  #isLeader = false;
  #nextRefreshTime = 0;
  #nextDiscoveryTime = 0;

  constructor(bus: Bus, responsiveHosts: ResponsiveHosts) {
    this.#bus = bus;
    this.#responsiveHosts = responsiveHosts;
    this.#getLiveProcesses = watchHeartbeats(bus);
  }

  start(): void {
    const { runtime } = this.#bus;
    subscribeToTopic(this.#bus, topics.queuesNonEmpty, {}, (subjects) => {
      if (!this.#isLeader || subjects.every((subject) => this.#queuesBySubject.get(subject)?.messageCount))
        return;
      this.#requestUpdate(subjects).catch((error: unknown) => runtime.logError('open a queue', error));
    });
    runtime.runPeriodicTask(0, 'control the fetch queues', async () => {
      // In the first run, this leaves the other fetchers time to send their heartbeats.
      await runtime.sleepUnlessStopped(
        REFRESH_INTERVAL_MS + this.#queuesBySubject.size * REFRESH_INTERVAL_PER_QUEUE_MS,
      );
      await this.#requestUpdate([]);
    });
  }

  readonly #requestUpdate = createBatcher<string[], void>(
    async (subjectLists) => {
      await this.#updateQueues(subjectLists.flat());
      return [];
    },
    () => Math.floor(this.#queuesBySubject.size * UPDATE_DELAY_PER_QUEUE_MS),
  );

  async #updateQueues(nonEmptySubjects: string[]): Promise<void> {
    const { runtime, isConnected } = this.#bus;
    const fetchers = this.#getLiveProcesses()
      .filter(({ service }) => service === runtime.name)
      .sort((a, b) => a.startTime - b.startTime || a.instance.localeCompare(b.instance));
    this.#isLeader =
      isConnected &&
      fetchers.find(({ isDraining }) => !isDraining)?.instance === runtime.instanceId &&
      !runtime.shutdownSignal.aborted;
    if (!this.#isLeader) {
      this.#queuesBySubject.clear();
      this.#nextDiscoveryTime = 0;
      return;
    }
    if (performance.now() >= this.#nextDiscoveryTime) await this.#discoverQueues();
    if (this.#queuesBySubject.size > 0 && performance.now() >= this.#nextRefreshTime)
      await this.#refreshQueues(fetchers);
    for (const subject of nonEmptySubjects) this.#getQueue(subject).markNonEmpty();
    if (this.#queuesBySubject.size > 0) await this.#applyAllocation();
  }

  #getQueue(subject: string): DynamicQueue {
    return this.#queuesBySubject.getOrInsertComputed(subject, () => new DynamicQueue(subject));
  }

  async #discoverQueues(): Promise<void> {
    const { subjects, consumerCount } = await getStreamContents(this.#bus, FETCH_STREAM);
    const knownConsumers = this.#queuesBySubject
      .values()
      .filter(({ hasConsumer }) => hasConsumer)
      .toArray();
    // The counts differ for a new leader, and after the server has lost its storage.
    if (consumerCount !== knownConsumers.length + Lane.options.length) {
      const consumers = await listConsumers(this.#bus, FETCH_STREAM);
      const limitBySubject = new Map(
        consumers.map(({ config }) => [config.filter_subject ?? '', config.max_ack_pending]),
      );
      for (const subject of [
        ...limitBySubject.keys(),
        ...knownConsumers.map((queue) => queue.subject),
      ].filter(isDynamicQueue))
        this.#getQueue(subject).syncConsumer(limitBySubject.get(subject) ?? 0);
    }
    // An open queue that looks empty may have messages that only a new consumer delivers, so it is left to expire.
    for (const subject of subjects.filter(isDynamicQueue))
      if (!this.#getQueue(subject).isOpen) this.#getQueue(subject).markNonEmpty();
    this.#nextDiscoveryTime =
      performance.now() + DISCOVERY_INTERVAL_MS + subjects.length * DISCOVERY_INTERVAL_PER_QUEUE_MS;
  }

  /** Asks the fetchers, because NATS 2.9 scans a block of the stream for each consumer's info. */
  async #refreshQueues(fetchers: Heartbeat[]): Promise<void> {
    const isComplete = (replies: { instance: string }[]): boolean =>
      fetchers.every(({ instance }) => replies.some((reply) => reply.instance === instance));
    const replies = await sendRequest(this.#bus, requestSubjects.queueStatuses, isComplete);
    this.#nextRefreshTime = performance.now() + REFRESH_INTERVAL_MS / 2;
    // Without every reply, the previous values remain as upper bounds.
    if (!isComplete(replies)) return;
    const statusesBySubject = Map.groupBy(
      replies.flatMap(({ statuses }) => statuses),
      ({ subject }) => subject,
    );
    for (const [subject, queue] of this.#queuesBySubject)
      queue.applyStatuses(statusesBySubject.get(subject) ?? []);
  }

  async #applyAllocation(): Promise<void> {
    const { runtime } = this.#bus;
    for (const [subject, queue] of this.#queuesBySubject) {
      queue.isResponsive = this.#responsiveHosts.isResponsive(queue.hostKey);
      if (!queue.hasConsumer && queue.messageCount === 0) this.#queuesBySubject.delete(subject);
    }
    const queues = [...this.#queuesBySubject.values()];
    const slotsByQueue = allocateSlots(queues, runtime.settings);
    const affectedQueues = queues.filter((queue) => queue.hasConsumer || slotsByQueue.has(queue));
    // One queue's failure must not keep the others closed.
    await this.#limitApiRequests.map(affectedQueues, (queue) =>
      queue
        .setSlots(this.#bus, queue.isExpired ? 0 : (slotsByQueue.get(queue) ?? 0))
        .catch((error: unknown) => runtime.logError('update a consumer', error)),
    );
    const openSubjects = affectedQueues.filter(({ isOpen }) => isOpen).map(({ subject }) => subject);
    publishEvent(this.#bus, topics.queuesOpen, openSubjects);
  }
}
