import { ApiError } from '@calbus/protocol';
import { Piscina } from 'piscina';
import type { Runtime } from './runtime.ts';
import type { Settings } from './settings.ts';

/**
 * A new thread needs seconds of JIT warm-up, so this many stay alive. Others exit after `IDLE_TIMEOUT_MS`.
 */
const MIN_THREAD_COUNT = 2;
const IDLE_TIMEOUT_MS = 120_000;

/** The default raises a parser's peak memory by a quarter or more. With less, a batch of small feeds is promoted. */
const YOUNG_GENERATION_MB = 24;

/**
 * An `ApiError` is sent as its constructor arguments, because structured cloning drops its custom properties.
 */
type ThreadReply<Result> = { result: Result } | { apiErrorArgs: ConstructorParameters<typeof ApiError> };

/**
 * Transfers a `Uint8Array` result instead of cloning it. A view of a larger, possibly pooled buffer is copied
 * first.
 */
function toThreadReply<Result>(result: Result): ThreadReply<Result> {
  if (!(result instanceof Uint8Array)) return { result };
  const bytes = result.length < result.buffer.byteLength ? new Uint8Array(result) : result;
  const transferable = {
    [Piscina.transferableSymbol]: [bytes.buffer],
    [Piscina.valueSymbol]: { result: bytes },
  };
  return Piscina.move(transferable as never) as never;
}

/** Creates the default export of a `*.worker.ts` file. */
export function createThreadHandler<Task, Result>(
  handleTask: (task: Task) => Promise<Result>,
): (task: Task) => Promise<ThreadReply<Result>> {
  return async (task) => {
    try {
      return toThreadReply(await handleTask(task));
    } catch (error) {
      if (!(error instanceof ApiError)) throw error;
      return { apiErrorArgs: [error.status, error.code, error.message, error.details] };
    }
  };
}

export function getThreadSettings(): Settings {
  return Piscina.workerData;
}

/** A worker thread pool for long-running tasks. Aborting a task terminates its thread. */
export class ThreadPool<Task, Result> {
  readonly #pool: Piscina<Task, ThreadReply<Result>>;

  /** `workerName` selects `NAME.worker.ts`, which the build emits in the same directory as this module. */
  constructor(workerName: string, maxThreads: number, { settings, budget }: Runtime) {
    this.#pool = new Piscina({
      filename: new URL(`./${workerName}.worker.js`, import.meta.url).href,
      workerData: settings,
      minThreads: Math.min(MIN_THREAD_COUNT, maxThreads),
      maxThreads,
      idleTimeout: IDLE_TIMEOUT_MS,
      // Keeps an idle thread's event loop running, so that its connections respond to pings.
      atomics: 'disabled',
      recordTiming: false,
      // A thread that exceeds these limits is terminated, and its task fails.
      resourceLimits: {
        maxOldGenerationSizeMb: budget.threadHeapMb,
        maxYoungGenerationSizeMb: YOUNG_GENERATION_MB,
      },
    });
    // Piscina replaces a thread that crashes while idle, and no task is affected.
    this.#pool.on('error', () => {});
  }

  async runTask(task: Task, signal: AbortSignal): Promise<Result> {
    const reply = await this.#pool.run(task, { signal }).catch((error: unknown) => {
      throw signal.aborted ? signal.reason : error;
    });
    if ('apiErrorArgs' in reply) throw new ApiError(...reply.apiErrorArgs);
    return reply.result;
  }

  /** Calls `listener` with each message that a task posts to `parentPort`. */
  onMessage<Message>(listener: (message: Message) => void): void {
    this.#pool.on('message', listener);
  }

  stop(): Promise<void> {
    return this.#pool.destroy();
  }
}
