import { getQueueLimits, type Queue, TIERS, type Tier } from '@calbus/bus';
import { Lane } from '@calbus/protocol';
import type { Settings } from '@calbus/runtime';

/** Recent NATS servers refuse a stream's consumers past 1,000. */
const MAX_CONSUMERS_PER_LANE = 256;
/** Each one's pulls, timeouts and retries take CPU time from other work. */
const MAX_UNRESPONSIVE_CONSUMERS_PER_LANE = 32;
/** A queue precedes one of the next higher priority after waiting this much longer, so none starves. */
const PRIORITY_STEP_MS = 5000;

export interface QueueDemand extends Queue {
  tier: Tier;
  /** Waiting and in-flight messages. A lower bound while the queue has no consumer. */
  messageCount: number;
  hasConsumer: boolean;
  /** An upper bound of the messages that are or may become in flight, at the consumer's current settings. */
  occupiedSlots: number;
  /** Whether the host has responded recently. */
  isResponsive: boolean;
  /** When the queue appeared or last used up a time slice, in ms. */
  roundRobinOrder: number;
}

/** A limit that several queues share. */
interface Budget {
  remaining: number;
}

/**
 * Hosts that have not responded recently get at most half of each lane-wide budget, so that stalled hosts cannot
 * exhaust it. So does the shared bulk queue, whose hosts are unknown.
 */
class Budgets {
  readonly #settings: Settings;
  readonly #budgetsByKey = new Map<string, Budget>();

  constructor(settings: Settings) {
    this.#settings = settings;
  }

  listConsumerBudgets(queue: QueueDemand): Budget[] {
    if (!queue.hostKey) return [];
    return this.#listLaneBudgets(
      queue,
      'consumers',
      MAX_CONSUMERS_PER_LANE,
      MAX_UNRESPONSIVE_CONSUMERS_PER_LANE,
    );
  }

  listSlotBudgets(queue: QueueDemand): Budget[] {
    const { CALBUS_HOST_CONCURRENCY, CALBUS_USER_CONCURRENCY } = this.#settings;
    const { dynamicFetchSlots, sharedSlotsPerHost } = getQueueLimits(this.#settings);
    const { lane, tier, hostKey } = queue;
    const budgets = this.#listLaneBudgets(queue, 'slots', dynamicFetchSlots);
    if (tier === 'bulk') budgets.push(...this.#listLaneBudgets(queue, 'bulk', CALBUS_USER_CONCURRENCY));
    if (!hostKey) return budgets;

    // One slot is reserved for first jobs of the manual lane and, if the host has enough, one for those of any lane.
    const hostSlots = CALBUS_HOST_CONCURRENCY - sharedSlotsPerHost;
    budgets.push(this.#getBudget(hostKey, hostSlots));
    if (lane !== 'manual' || tier !== 'first')
      budgets.push(this.#getBudget(`${hostKey} unreserved`, Math.max(hostSlots - 1, 1)));
    if (tier !== 'first' && hostSlots >= 4)
      budgets.push(this.#getBudget(`${hostKey} backlog`, hostSlots - 2));
    return budgets;
  }

  #listLaneBudgets(
    { lane, hostKey, isResponsive }: QueueDemand,
    name: string,
    limit: number,
    unresponsiveLimit = Math.ceil(limit / 2),
  ): Budget[] {
    const budget = this.#getBudget(`${lane} ${name}`, limit);
    if (isResponsive) return [budget];
    return [
      budget,
      this.#getBudget(`${lane} ${name} ${hostKey ? 'unresponsive' : 'shared'}`, unresponsiveLimit),
    ];
  }

  #getBudget(key: string, limit: number): Budget {
    return this.#budgetsByKey.getOrInsertComputed(key, () => ({ remaining: limit }));
  }
}

const hasRemaining = (budgets: Budget[]): boolean => budgets.every(({ remaining }) => remaining > 0);

function chargeBudgets(budgets: Budget[], amount: number): void {
  for (const budget of budgets) budget.remaining -= amount;
}

interface Allocation {
  queue: QueueDemand;
  slots: number;
  maxSlots: number;
  isConsumerCharged: boolean;
  slotBudgets?: Budget[];
}

function addSlot(budgets: Budgets, allocation: Allocation): boolean {
  if (allocation.slots >= allocation.maxSlots) return false;
  const consumerBudgets = allocation.isConsumerCharged ? [] : budgets.listConsumerBudgets(allocation.queue);
  if (!hasRemaining(consumerBudgets)) return false;
  allocation.slotBudgets ??= budgets.listSlotBudgets(allocation.queue);
  if (!hasRemaining(allocation.slotBudgets)) return false;
  chargeBudgets([...consumerBudgets, ...allocation.slotBudgets], 1);
  allocation.isConsumerCharged = true;
  allocation.slots++;
  return true;
}

function addSlotsRoundRobin(budgets: Budgets, allocations: Allocation[]): void {
  let candidates = allocations;
  while (candidates.length > 0) candidates = candidates.filter((allocation) => addSlot(budgets, allocation));
}

function getSortKey({ lane, tier, roundRobinOrder }: QueueDemand): number {
  const priorityRank = Lane.options.indexOf(lane) * TIERS.length + TIERS.indexOf(tier);
  return roundRobinOrder + priorityRank * PRIORITY_STEP_MS;
}

/** Returns each queue's fair share, in priority order, as if no slot were occupied. */
function calculateFairShares(queues: QueueDemand[], settings: Settings): Allocation[] {
  const { active = [], idle = [] } = Object.groupBy(
    queues
      .toSorted((a, b) => getSortKey(a) - getSortKey(b))
      .map((queue): Allocation => {
        const { messageCount, tier } = queue;
        // A backlog's share does not follow its size, which would update its consumer constantly.
        const maxSlots = messageCount > 0 && tier !== 'first' ? Infinity : Math.max(messageCount, 1);
        return { queue, slots: 0, maxSlots, isConsumerCharged: false };
      }),
    ({ queue }) => (queue.messageCount > 0 ? 'active' : 'idle'),
  );
  const budgets = new Budgets(settings);
  addSlotsRoundRobin(budgets, active);
  addSlotsRoundRobin(budgets, idle);
  return [...active, ...idle].filter(({ slots }) => slots > 0);
}

/**
 * Returns the `max_ack_pending` of the queues that should be open. A queue approaches its fair share only as other
 * queues release slots, so no limit is ever exceeded.
 */
export function allocateSlots(queues: QueueDemand[], settings: Settings): Map<QueueDemand, number> {
  const budgets = new Budgets(settings);
  for (const queue of queues.filter(({ hasConsumer }) => hasConsumer)) {
    chargeBudgets(budgets.listConsumerBudgets(queue), 1);
    chargeBudgets(budgets.listSlotBudgets(queue), queue.occupiedSlots);
  }
  const allocations = calculateFairShares(queues, settings).map(
    ({ queue, slots: fairShare }): Allocation => ({
      queue,
      slots: Math.min(fairShare, queue.occupiedSlots),
      maxSlots: fairShare,
      isConsumerCharged: queue.hasConsumer,
    }),
  );
  addSlotsRoundRobin(budgets, allocations);
  return new Map(allocations.filter(({ slots }) => slots > 0).map(({ queue, slots }) => [queue, slots]));
}
