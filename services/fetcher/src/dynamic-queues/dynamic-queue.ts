import {
  type Bus,
  deleteConsumer,
  ensureConsumer,
  parseQueueSubject,
  type QueueStatus,
  type Tier,
} from '@calbus/bus';
import type { Lane } from '@calbus/protocol';
import type { QueueDemand } from './allocate-slots.ts';

/** An empty queue keeps its consumer this long, unless another queue needs its slot. */
const IDLE_TIMEOUT_MS = 10_000;
/** An open queue moves to the end of the round-robin order after this long. */
const TIME_SLICE_MS = 10_000;

/** A fetch queue whose consumer exists only on demand. Fetchers pull from it only while it is open. */
export class DynamicQueue implements QueueDemand {
  readonly step = 'fetch';
  readonly subject: string;
  readonly lane: Lane;
  readonly tier: Tier;
  readonly hostKey: string | undefined;
  messageCount = 0;
  occupiedSlots = 0;
  isResponsive = false;
  roundRobinOrder = performance.now();
  isOpen = false;
  /** 0 if there is no consumer. */
  #maxAckPending = 0;
  #lastActiveTime = performance.now();
  #openTime = 0;

  constructor(subject: string) {
    const { lane, tier, hostKey } = parseQueueSubject(subject);
    this.subject = subject;
    this.lane = lane;
    this.tier = tier as Tier;
    this.hostKey = hostKey;
  }

  get hasConsumer(): boolean {
    return this.#maxAckPending > 0;
  }

  get isExpired(): boolean {
    return this.messageCount === 0 && performance.now() - this.#lastActiveTime > IDLE_TIMEOUT_MS;
  }

  markNonEmpty(): void {
    this.messageCount ||= 1;
    this.#lastActiveTime = performance.now();
  }

  /** Adopts the server's state. `maxAckPending` is 0 if the server has no consumer for the queue. */
  syncConsumer(maxAckPending: number): void {
    this.#maxAckPending = maxAckPending;
    this.occupiedSlots = this.hasConsumer ? Math.max(this.occupiedSlots, maxAckPending) : 0;
    this.isOpen &&= this.hasConsumer;
  }

  /** `statuses` has an element for each fetcher that pulls from the queue or holds its messages. */
  applyStatuses(statuses: QueueStatus[]): void {
    const heldCount = statuses.reduce((sum, status) => sum + status.heldCount, 0);
    const isPulled = statuses.some(({ isPulling }) => isPulling);
    this.occupiedSlots = Math.max(this.isOpen || isPulled ? this.#maxAckPending : 0, heldCount);
    // Only a pull shows that a queue is empty.
    if (isPulled)
      this.messageCount = heldCount + Math.max(...statuses.map(({ pendingCount }) => pendingCount));
    if (this.messageCount > 0) this.markNonEmpty();
    if (this.isOpen && performance.now() - this.#openTime > TIME_SLICE_MS)
      this.roundRobinOrder = performance.now();
  }

  /** A queue without slots is closed, and its consumer is deleted once no message is in flight. */
  async setSlots(bus: Bus, slots: number): Promise<void> {
    this.occupiedSlots = Math.max(this.occupiedSlots, slots);
    if (slots > 0 && slots !== this.#maxAckPending) {
      await ensureConsumer(bus, this.subject, slots);
      this.#maxAckPending = slots;
    } else if (this.hasConsumer && this.occupiedSlots === 0) {
      await deleteConsumer(bus, this.subject);
      this.#maxAckPending = 0;
    }
    if (!this.isOpen) this.#openTime = performance.now();
    this.isOpen = slots > 0;
  }
}
