import { setMaxListeners } from 'node:events';
import { hostname } from 'node:os';
import { setTimeout as sleep } from 'node:timers/promises';
import { isUnavailableError } from '@calbus/protocol';
import { type Budget, calculateBudget } from './budget.ts';
import { createLogger, type Log } from './log.ts';
import { type Metrics, startMetrics } from './metrics.ts';
import type { ServiceName } from './service-name.ts';
import type { Settings } from './settings.ts';
import { startTracing, type Tracing } from './tracing.ts';

const RETRY_DELAY_MS = 500;
const INSTANCE_ID = `${hostname()}:${process.pid}`;

type FatalErrorHandler = (error: unknown) => void;

export interface SlotPool {
  lane: string;
  size: number;
  getActiveCount(): number;
}

/** A service's settings, telemetry and lifecycle. */
export class Runtime {
  readonly name: ServiceName;
  readonly settings: Settings;
  /** Shared by the services of this process. */
  readonly budget: Budget;
  readonly log: Log;
  readonly tracing: Tracing;
  readonly metrics: Metrics;
  /** Exits the process. Called for a configuration error that is detected after startup. */
  readonly onFatalError: FatalErrorHandler;
  /** Each probe resolves to true if a server that the service depends on is responding. */
  readonly readinessProbes: (() => Promise<boolean>)[] = [];
  /** Distinguishes this process from other instances of the same service. */
  readonly instanceId = INSTANCE_ID;
  readonly slotPools: SlotPool[] = [];
  readonly #shutdownController = new AbortController();
  readonly #shutdownHooks: (() => unknown)[] = [];

  static async create(
    name: ServiceName,
    settings: Settings,
    onFatalError: FatalErrorHandler,
    budget = calculateBudget([name], settings),
  ): Promise<Runtime> {
    const [tracing, metrics] = await Promise.all([
      startTracing(`calbus-${name}`),
      startMetrics(`calbus-${name}`, INSTANCE_ID),
    ]);
    return new Runtime(name, settings, budget, tracing, metrics, onFatalError);
  }

  private constructor(
    name: ServiceName,
    settings: Settings,
    budget: Budget,
    tracing: Tracing,
    metrics: Metrics,
    onFatalError: FatalErrorHandler,
  ) {
    this.name = name;
    this.settings = settings;
    this.budget = budget;
    this.log = createLogger(name, settings);
    this.tracing = tracing;
    this.metrics = metrics;
    this.onFatalError = onFatalError;
    setMaxListeners(0, this.shutdownSignal);
    this.addShutdownHook(() => Promise.all([tracing.stop(), metrics.stop()]));
    metrics.registerGauge('calbus.process.memory.bytes', 'Resident memory', () => [
      [process.memoryUsage.rss()],
    ]);
    metrics.registerGauge('calbus.slots', 'Maximum concurrent jobs in this process', () =>
      this.slotPools.map(({ lane, size }) => [size, { lane }]),
    );
    metrics.registerGauge('calbus.slots.in_use', 'Active jobs in this process', () =>
      this.slotPools.map(({ lane, getActiveCount }) => [getActiveCount(), { lane }]),
    );
  }

  get shutdownSignal(): AbortSignal {
    return this.#shutdownController.signal;
  }

  /** Hooks run in reverse order of registration, so each component stops before its dependencies. */
  addShutdownHook(hook: () => unknown): void {
    this.#shutdownHooks.push(hook);
  }

  async stop(): Promise<void> {
    this.log.info('stopping');
    this.#shutdownController.abort();
    for (const hook of this.#shutdownHooks.splice(0).reverse()) {
      await Promise.try(hook).catch((error: unknown) => this.logError('run shutdown hook', error));
    }
  }

  /** Resolves after `durationMs`, or as soon as the service stops. */
  sleepUnlessStopped(durationMs: number): Promise<void> {
    return sleep(durationMs, undefined, { signal: this.shutdownSignal }).catch(() => {});
  }

  /**
   * Calls `runTask` now and `intervalMs` after each run, until the service stops. Errors are logged and do
   * not end the loop.
   */
  runPeriodicTask(intervalMs: number, taskName: string, runTask: () => Promise<unknown>): void {
    const loop = (async () => {
      while (!this.shutdownSignal.aborted) {
        try {
          await runTask();
          await this.sleepUnlessStopped(intervalMs);
        } catch (error) {
          if (!this.shutdownSignal.aborted) this.logError(taskName, error);
          await this.sleepUnlessStopped(Math.max(intervalMs, RETRY_DELAY_MS));
        }
      }
    })();
    this.addShutdownHook(() => loop);
  }

  /**
   * Retries `runTask` while it throws an `unavailable` error, since a service may start before NATS or
   * Postgres. During shutdown, it runs once.
   */
  async retryWhileUnavailable<Result>(taskName: string, runTask: () => Promise<Result>): Promise<Result> {
    for (let retryCount = 0; ; retryCount++) {
      try {
        return await runTask();
      } catch (error) {
        if (!isUnavailableError(error)) throw error;
        if (retryCount % 20 === 0) this.logError(taskName, error);
        await this.sleepUnlessStopped(RETRY_DELAY_MS);
        this.shutdownSignal.throwIfAborted();
      }
    }
  }

  /**
   * Logs the error of a background task. An `unavailable` error is not a bug, so it is a warning without a
   * stack trace.
   */
  logError(taskName: string, error: unknown, fields: object = {}): void {
    if (isUnavailableError(error)) {
      const { message, cause } = error as Error;
      this.log.warn({ ...fields, task: taskName, cause: (cause as Error | undefined)?.message }, message);
    } else this.log.error({ ...fields, task: taskName, err: error }, 'unexpected error');
  }
}

/** Starts a service and resolves when it is ready, with `url` if it listens on a port. */
export type ServiceEntryPoint = (runtime: Runtime) => Promise<{ url?: string }>;
