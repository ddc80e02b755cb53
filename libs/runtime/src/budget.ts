import { Lane } from '@calbus/protocol';
import type { ServiceName } from './service-name.ts';
import type { Settings } from './settings.ts';
import { SetupError } from './setup-error.ts';

/** The limits that keep one process within CALBUS_DATABASE_CONNECTIONS and CALBUS_MEMORY_MB. */
export interface Budget {
  /** The connections of each service's main thread. */
  poolSizes: Record<ServiceName, number>;
  queryThreadCount: number;
  /** Per lane. Each slot has a thread. */
  parseSlots: number;
  /** The old generation of each worker thread. */
  threadHeapMb: number;
  /** The totals when every pool and heap is full. */
  peakConnectionCount: number;
  peakMemoryMb: number;
}

type Sizes = Pick<Budget, 'poolSizes' | 'queryThreadCount' | 'parseSlots'>;

/** A parse thread reads an upload on one connection while its transaction holds the other. */
export const CONNECTIONS_PER_THREAD = { query: 1, parse: 2 };
export const HEALTH_PROBE_CONNECTIONS = 1;

/** A gateway with 10,000 sockets uses about 400 MB. */
const MAIN_THREAD_MB = 512;
/** The rest of a thread's memory is its young generation, code and buffers. */
const HEAP_FRACTION = 0.75;
/** V8 derives its GC heuristics from the limit: 4 GB raises a parser's peak memory by a quarter, and is no faster. */
const MAX_HEAP_MB = 2000;
/** The thread count is reduced before a heap is smaller than this. */
const PREFERRED_HEAP_MB = 512;
const MIN_HEAP_MB = 192;

/** The scales are percentages of the full sizes. Every pool has a second connection for a migration. */
function getScaledSizes(settings: Settings, poolScale: number, threadScale: number): Sizes {
  const scaleSize = (min: number, max: number, scale: number): number =>
    Math.max(min, Math.floor((max * scale) / 100));
  return {
    poolSizes: {
      gateway: scaleSize(3, 6, poolScale),
      fetcher: 0,
      parser: 2,
      relay: 0,
      scheduler: scaleSize(2, 3, poolScale),
      notifier: scaleSize(2, 4, poolScale),
    },
    queryThreadCount: scaleSize(3, 17, threadScale),
    parseSlots: scaleSize(1, settings.CALBUS_PARSE_SLOTS, threadScale),
  };
}

function calculateUsage(services: ServiceName[], { poolSizes, queryThreadCount, parseSlots }: Sizes) {
  const hasGateway = services.includes('gateway');
  const queryThreads = hasGateway ? queryThreadCount : 0;
  const parseThreads = services.includes('parser') ? Lane.options.length * parseSlots : 0;
  return {
    threadCount: queryThreads + parseThreads,
    connectionCount:
      services.reduce((sum, service) => sum + poolSizes[service], 0) +
      (hasGateway ? HEALTH_PROBE_CONNECTIONS : 0) +
      queryThreads * CONNECTIONS_PER_THREAD.query +
      parseThreads * CONNECTIONS_PER_THREAD.parse,
  };
}

/** Returns the largest integer up to `maxScale` that `isWithinLimit` accepts, or 0. */
function findLargestScale(maxScale: number, isWithinLimit: (scale: number) => boolean): number {
  let scale = maxScale;
  while (scale > 0 && !isWithinLimit(scale)) scale--;
  return scale;
}

/**
 * Sizes the pools, threads and heaps of a process that runs `services`. Throws if CALBUS_DATABASE_CONNECTIONS is
 * too low. If CALBUS_MEMORY_MB is too low, `peakMemoryMb` exceeds it.
 */
export function calculateBudget(services: ServiceName[], settings: Settings): Budget {
  const { CALBUS_DATABASE_CONNECTIONS: maxConnections = Infinity, CALBUS_MEMORY_MB: memoryMb } = settings;
  const totalHeapMb = (memoryMb - MAIN_THREAD_MB) * HEAP_FRACTION;
  const getUsage = (poolScale: number, threadScale: number) =>
    calculateUsage(services, getScaledSizes(settings, poolScale, threadScale));

  const poolScale = findLargestScale(
    100,
    (scale) => getUsage(scale, scale).connectionCount <= maxConnections,
  );
  const threadScale = findLargestScale(
    poolScale,
    (scale) => getUsage(poolScale, scale).threadCount * PREFERRED_HEAP_MB <= totalHeapMb,
  );
  const { connectionCount, threadCount } = getUsage(poolScale, threadScale);
  if (connectionCount > maxConnections) {
    throw new SetupError(
      `CALBUS_DATABASE_CONNECTIONS: must be ${connectionCount} or more for a process that runs: ${services.join(', ')}.`,
    );
  }
  const heapShareMb = Math.floor(totalHeapMb / Math.max(threadCount, 1));
  const threadHeapMb = Math.min(Math.max(heapShareMb, MIN_HEAP_MB), MAX_HEAP_MB);
  return {
    ...getScaledSizes(settings, poolScale, threadScale),
    threadHeapMb,
    peakConnectionCount: connectionCount,
    peakMemoryMb: MAIN_THREAD_MB + Math.ceil((threadCount * threadHeapMb) / HEAP_FRACTION),
  };
}
