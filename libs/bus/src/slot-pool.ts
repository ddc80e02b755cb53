/** A slot stops counting toward `maxRecentSlots` after this long. */
const RECENT_SLOT_MS = 250;

export interface SlotPoolOptions {
  slots: number;
  /**
   * Limits the slots that were taken within `RECENT_SLOT_MS`. Work that is bound by the CPU then has this lower
   * concurrency, while requests that wait for slow hosts leave room for others.
   */
  maxRecentSlots?: number;
}

export interface SlotTask {
  /** The subject of the queue that the task came from. */
  subject: string;
  /** Up to this many consecutive tasks share one slot, and start in the same tick. */
  maxBatchSize: number;
  /** Must not reject. */
  run(): Promise<void>;
}

/** Runs tasks in FIFO order in a limited number of slots. */
export class SlotPool {
  activeCount = 0;
  readonly #options: Required<SlotPoolOptions>;
  readonly #waitingTasks: SlotTask[] = [];
  #recentCount = 0;
  #release: PromiseWithResolvers<void> | undefined;

  constructor({ slots, maxRecentSlots = slots }: SlotPoolOptions) {
    this.#options = { slots, maxRecentSlots };
  }

  get freeCount(): number {
    const { slots, maxRecentSlots } = this.#options;
    return Math.min(slots - this.activeCount, maxRecentSlots - this.#recentCount);
  }

  countWaitingTasks(subject: string): number {
    return this.#waitingTasks.reduce((count, task) => count + Number(task.subject === subject), 0);
  }

  addTask(task: SlotTask): void {
    this.#waitingTasks.push(task);
    this.#startWaitingTasks();
  }

  /** Resolves when a slot is released. A waiting task may have taken it already. */
  waitForRelease(): Promise<void> {
    this.#release ??= Promise.withResolvers();
    return this.#release.promise;
  }

  #startWaitingTasks(): void {
    const tasks = this.#waitingTasks;
    while (tasks.length > 0 && this.freeCount > 0) {
      let batchSize = 0;
      let maxBatchSize = Number.POSITIVE_INFINITY;
      for (const task of tasks) {
        maxBatchSize = Math.min(maxBatchSize, task.maxBatchSize);
        if (batchSize >= maxBatchSize) break;
        batchSize++;
      }
      void this.#runInSlot(tasks.splice(0, batchSize));
    }
  }

  async #runInSlot(tasks: SlotTask[]): Promise<void> {
    this.activeCount++;
    this.#recentCount++;
    let isRecent = true;
    const ageTimer = setTimeout(() => {
      isRecent = false;
      this.#recentCount--;
      if (this.activeCount < this.#options.slots) this.#handleRelease();
    }, RECENT_SLOT_MS);
    await Promise.all(tasks.map((task) => task.run()));
    clearTimeout(ageTimer);
    this.activeCount--;
    if (isRecent) this.#recentCount--;
    this.#handleRelease();
  }

  #handleRelease(): void {
    this.#startWaitingTasks();
    this.#release?.resolve();
    this.#release = undefined;
  }
}
