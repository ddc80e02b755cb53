import { type Bus, getConsumerInfo, type QueuePosition } from '@calbus/bus';

/** Parsers lag if a command has waited this long. A shorter wait lets small feeds accumulate into batches. */
const MAX_LAG_MS = 250;
const POLL_INTERVAL_MS = 50;

interface PublishedCommand {
  seq: number;
  publishTime: number;
  releaseSlot(): void;
}

/** Throttles fetches to the parsers' rate, so that the backlog stays in the fetch queues, where it is small and fair. */
export class ParserBackpressure {
  readonly #bus: Bus;
  /** The commands that no parser is known to have taken, oldest first. */
  readonly #commandsBySubject = new Map<string, PublishedCommand[]>();

  constructor(bus: Bus) {
    this.#bus = bus;
  }

  /** Resolves when a parser has taken the command at `position`, or immediately if parsers do not lag. */
  waitForParser({ subject, seq }: QueuePosition): Promise<void> {
    const { promise, resolve } = Promise.withResolvers<void>();
    const commands = this.#commandsBySubject.getOrInsert(subject, []);
    const now = performance.now();
    if (now - (commands[0]?.publishTime ?? now) < MAX_LAG_MS) resolve();
    if (commands.push({ seq, publishTime: now, releaseSlot: resolve }) === 1)
      void this.#pollConsumer(subject, commands);
    return promise;
  }

  async #pollConsumer(subject: string, commands: PublishedCommand[]): Promise<void> {
    const { runtime } = this.#bus;
    while (commands.length > 0) {
      await runtime.sleepUnlessStopped(POLL_INTERVAL_MS);
      const publishedCount = commands.length;
      const info = await getConsumerInfo(this.#bus, subject).catch(() => undefined);
      const isWaiting = ({ seq }: PublishedCommand, index: number): boolean =>
        index >= publishedCount || (!!info?.num_pending && seq > info.delivered.stream_seq);
      const waitingIndex = runtime.shutdownSignal.aborted ? -1 : commands.findIndex(isWaiting);
      for (const command of commands.splice(0, waitingIndex < 0 ? commands.length : waitingIndex))
        command.releaseSlot();
    }
  }
}
