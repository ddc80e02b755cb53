import { type Bus, flushBus } from '@calbus/bus';
import { createUnavailableError } from '@calbus/protocol';
import { getRequiredSetting, HEALTH_PROBE_CONNECTIONS, type Runtime } from '@calbus/runtime';
import { openDatabase } from '@calbus/store';
import { sql } from 'kysely';

const PROBE_INTERVAL_MS = 1000;
const TICK_INTERVAL_MS = 400;
const PROBE_TIMEOUT_MS = 3000;

/** A server is down at this score. A pending probe adds 1 per tick, and a failed one `FAILED_PROBE_SCORE`. */
const FAILURE_SCORE_THRESHOLD = 6;
const FAILED_PROBE_SCORE = 3;

/**
 * Returns a function that reports whether the server is up. Probe latency is counted in timer ticks, not elapsed
 * time, so that a blocked event loop is not mistaken for a server outage.
 */
function startProbing(
  runtime: Runtime,
  probeServer: () => Promise<boolean>,
  onDown?: () => void,
): () => boolean {
  // A grace period: the first probe needs a new connection, during the peak load of startup.
  let failureScore = -3 * FAILURE_SCORE_THRESHOLD;
  runtime.runPeriodicTask(PROBE_INTERVAL_MS, 'probe a server', async () => {
    const tickTimer = setInterval(() => addFailureScore(1), TICK_INTERVAL_MS);
    if (await probeServer()) failureScore = 0;
    else addFailureScore(FAILED_PROBE_SCORE);
    clearInterval(tickTimer);
  });

  function addFailureScore(amount: number): void {
    failureScore += amount;
    if (failureScore >= FAILURE_SCORE_THRESHOLD) onDown?.();
  }

  return () => failureScore < FAILURE_SCORE_THRESHOLD;
}

/** Probes Postgres and the bus, so that calls fail fast during an outage instead of blocking. */
export class HealthMonitor {
  readonly #isDatabaseResponding: () => boolean;
  readonly #isBusResponding: () => boolean;
  readonly #bus: Bus;
  readonly #pendingRejectCallbacks = new Set<(error: unknown) => void>();

  constructor(bus: Bus) {
    const { runtime } = bus;
    // A dedicated connection, so that an exhausted pool is not mistaken for an outage.
    const options = { maxConnections: HEALTH_PROBE_CONNECTIONS, queryTimeoutMs: PROBE_TIMEOUT_MS };
    const db = openDatabase(getRequiredSetting(runtime.settings, 'DATABASE_URL'), options);
    runtime.addShutdownHook(() => db.destroy());
    const pingQuery = sql`select 1`.compile(db);
    this.#bus = bus;
    this.#isBusResponding = startProbing(runtime, () => flushBus(bus, PROBE_TIMEOUT_MS));
    this.#isDatabaseResponding = startProbing(
      runtime,
      () => db.executeQuery(pingQuery).then(Boolean, () => false),
      () => {
        for (const reject of this.#pendingRejectCallbacks) reject(createUnavailableError('database'));
      },
    );
  }

  get isDatabaseUp(): boolean {
    return this.#isDatabaseResponding();
  }

  get isBusUp(): boolean {
    return this.#isBusResponding() && this.#bus.isConnected;
  }

  /** Runs `callback`. Rejects with 503 if the database is down, or goes down before `callback` settles. */
  runWithOutageGuard<Result>(callback: () => Promise<Result>): Promise<Result> {
    if (!this.isDatabaseUp) return Promise.reject(createUnavailableError('database'));
    return new Promise((resolve, reject) => {
      this.#pendingRejectCallbacks.add(reject);
      Promise.try(callback)
        .then(resolve, reject)
        .finally(() => this.#pendingRejectCallbacks.delete(reject));
    });
  }
}
