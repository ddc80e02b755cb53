import { setTimeout as sleep } from 'node:timers/promises';
import { type Budget, Runtime, type ServiceName, type Settings } from '@calbus/runtime';
import { SERVICES } from './services.ts';

const PROBE_TIMEOUT_MS = 2000;

/** Starts and stops the services of this process, and runs cleanup hooks after they have stopped. */
export class ServiceLifecycle {
  isStarted = false;
  isStopping = false;
  readonly #onFatalError: (error: unknown) => void;
  readonly #runtimes: Runtime[] = [];
  readonly #cleanupHooks: (() => unknown)[] = [];

  constructor(onFatalError: (error: unknown) => void) {
    this.#onFatalError = onFatalError;
  }

  async startService(name: ServiceName, settings: Settings, budget: Budget): Promise<{ url?: string }> {
    const [runtime, service] = await Promise.all([
      Runtime.create(name, settings, this.#onFatalError, budget),
      SERVICES[name].importModule(),
    ]);
    this.#runtimes.push(runtime);
    const serviceInfo = await service.start(runtime);
    runtime.log.info(serviceInfo, 'ready');
    return serviceInfo;
  }

  async isReady(): Promise<boolean> {
    if (!this.isStarted || this.isStopping) return false;
    const probeResults = Promise.all(
      this.#runtimes.flatMap(({ readinessProbes }) => readinessProbes.map((probe) => probe())),
    );
    return Promise.race([
      probeResults.then(
        (results) => results.every(Boolean),
        () => false,
      ),
      sleep(PROBE_TIMEOUT_MS, false),
    ]);
  }

  addCleanupHook(hook: () => unknown): void {
    this.#cleanupHooks.push(hook);
  }

  /**
   * Waits at most `timeoutMs` for the services, which may be blocked on an unreachable server. Their unfinished
   * jobs remain in Postgres.
   */
  async stopServices(timeoutMs: number): Promise<void> {
    this.isStopping = true;
    await Promise.race([Promise.all(this.#runtimes.map((runtime) => runtime.stop())), sleep(timeoutMs)]);
    await Promise.allSettled(this.#cleanupHooks.map((hook) => hook()));
  }
}
