import { queryObjects } from 'node:v8';
import { connectBus } from '@calbus/bus';
import { Runtime, readSettings } from '@calbus/runtime';
import { createDatabase, startTestNats } from '@calbus/testkit';
import { afterAll, expect, test } from 'vitest';
import { HealthMonitor } from '../src/health/health-monitor.ts';

const [database, nats] = await Promise.all([createDatabase(), startTestNats()]);
const settings = readSettings({ DATABASE_URL: database.url, NATS_URL: nats.url, CALBUS_LOG_LEVEL: 'silent' });
const runtime = await Runtime.create('gateway', settings, expect.unreachable);
const health = new HealthMonitor(await connectBus(runtime));
afterAll(() => runtime.stop().then(() => Promise.all([database.drop(), nats.stop()])));

test('callbacks that throw synchronously leave no function on the heap', async () => {
  const callCount = 10_000;
  const throwError = () => {
    throw new Error('Invalid URL');
  };
  const initialFunctionCount = queryObjects(Function);
  for (let index = 0; index < callCount; index++) await health.runWithOutageGuard(throwError).catch(() => {});
  expect(queryObjects(Function) - initialFunctionCount).toBeLessThan(callCount / 2);
  await expect(health.runWithOutageGuard(throwError)).rejects.toThrow('Invalid URL');
});
