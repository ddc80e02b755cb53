import { expect, test } from 'vitest';
import { calculateBudget, readSettings } from '../src/index.ts';

const ALL_SERVICES = ['gateway', 'fetcher', 'parser', 'relay', 'scheduler', 'notifier'];

const getBudget = (services, env = {}) =>
  calculateBudget(services, readSettings({ CALBUS_PARSE_SLOTS: '4', CALBUS_MEMORY_MB: '1000000', ...env }));

test("without limits, one process with every service fits Postgres's default of 100 connections", () => {
  expect(getBudget(ALL_SERVICES)).toMatchObject({
    queryThreadCount: 17,
    parseSlots: 4,
    threadHeapMb: 2000,
    peakConnectionCount: 49,
  });
});

test.each([
  [['gateway'], 7, 1280],
  [['parser'], 6, 1024],
  [['scheduler'], 2, 512],
  [['notifier'], 2, 512],
  [ALL_SERVICES, 17, 1792],
])('%j fit every budget from %i connections and %i MB', (services, minConnections, minMemoryMb) => {
  for (let connectionCount = minConnections; connectionCount < 60; connectionCount++) {
    for (let memoryMb = minMemoryMb; memoryMb < 80_000; memoryMb = Math.ceil(memoryMb * 1.3)) {
      const budget = getBudget(services, {
        CALBUS_DATABASE_CONNECTIONS: String(connectionCount),
        CALBUS_MEMORY_MB: String(memoryMb),
      });
      expect(budget.peakConnectionCount).toBeLessThanOrEqual(connectionCount);
      expect(budget.peakMemoryMb).toBeLessThanOrEqual(memoryMb);
    }
  }
  expect(() => getBudget(services, { CALBUS_DATABASE_CONNECTIONS: String(minConnections - 1) })).toThrow(
    `must be ${minConnections} or more`,
  );
  expect(getBudget(services, { CALBUS_MEMORY_MB: '100' }).peakMemoryMb).toBe(minMemoryMb);
});

test('a memory limit reduces the thread count before the heaps, and leaves the pool unchanged', () => {
  expect(getBudget(['gateway'], { CALBUS_MEMORY_MB: '4096' })).toMatchObject({
    poolSizes: { gateway: 6 },
    queryThreadCount: 5,
    threadHeapMb: 537,
  });
});
