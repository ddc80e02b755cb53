/** Suspends a loop until there is work. A notification that arrives between two waits ends the next one immediately. */
export class WakeSignal {
  #isNotified = false;
  #resolveWait: (() => void) | undefined;

  get isNotified(): boolean {
    return this.#isNotified;
  }

  notify(): void {
    this.#isNotified = true;
    this.#resolveWait?.();
  }

  async wait(timeoutMs?: number): Promise<void> {
    if (!this.#isNotified) {
      const { promise, resolve } = Promise.withResolvers<void>();
      this.#resolveWait = resolve;
      using _timer = timeoutMs === undefined ? undefined : setTimeout(resolve, timeoutMs);
      await promise;
    }
    this.#isNotified = false;
  }
}
