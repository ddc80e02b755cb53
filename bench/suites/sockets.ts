import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { setTimeout as sleep } from 'node:timers/promises';
import { openBusConnection } from '@calbus/bus';
import { readSettings } from '@calbus/runtime';
import { createLargeFeed, waitUntil } from '@calbus/testkit';
import { WebSocket } from 'ws';
import {
  createRange,
  getQuantile,
  mapConcurrently,
  type ResultRow,
  readMemoryMb,
  roundToThreeDigits,
  runWithCluster,
} from '../measure.ts';

const USER_COUNT = 2000;
const SOCKETS_PER_USER = 5;
const UPDATES_PER_SECOND = 200;
const DURATION_SECONDS = 30;

/** Publishes job updates as a worker does, and measures their latency through the relay and the gateway to each socket. */
export function runSocketsSuite(): Promise<ResultRow[]> {
  return runWithCluster({}, async ({ cluster, feedServer, driver }) => {
    const users = await mapConcurrently(16, createRange(USER_COUNT), () =>
      driver.requestJson('POST', '/v1/users', { name: 'subscriber' }),
    );
    const latenciesMs: number[] = [];
    const sockets = await mapConcurrently(64, createRange(USER_COUNT * SOCKETS_PER_USER), async (index) => {
      const headers = { authorization: `Bearer ${users[index % USER_COUNT].token}` };
      const socket = new WebSocket(`${cluster.url}/v1/ws`, { headers });
      await once(socket, 'open');
      socket.send(JSON.stringify({ jsonrpc: '2.0', id: 1, method: 'subscribeToAll' }));
      await once(socket, 'message');
      return socket.on('message', (text) =>
        latenciesMs.push(performance.now() - JSON.parse(String(text)).params.job.sentAt),
      );
    });

    const body = createLargeFeed({ seriesCount: 30_000 });
    const { job } = await cluster.api.addAndSyncCalendar({ url: feedServer.serveFeed(body).url });
    const { nats } = await openBusConnection('bench', readSettings({ NATS_URL: cluster.nats.url }));
    let [sentCount, parsedCount] = [0, 0];
    const startMs = performance.now();
    const getElapsedSeconds = (): number => (performance.now() - startMs) / 1000;
    const parseLoops = mapConcurrently(2, createRange(2), async () => {
      for (; getElapsedSeconds() < DURATION_SECONDS; parsedCount++)
        await driver.addCalendar(feedServer.serveFeed(body).url);
    });
    for (; getElapsedSeconds() < DURATION_SECONDS; await sleep(5)) {
      for (; sentCount < getElapsedSeconds() * UPDATES_PER_SECOND; sentCount++) {
        const progress = {
          userId: users[sentCount % USER_COUNT].user.id,
          job: { ...job, id: randomUUID(), sentAt: performance.now() },
        };
        nats.publish(`job.${progress.job.id}.progress`, JSON.stringify(progress));
      }
    }
    await parseLoops;
    await waitUntil(() => latenciesMs.length === sentCount * SOCKETS_PER_USER);
    await nats.close();
    const gatewayPeakMb = readMemoryMb(cluster.gateways[0]?.pid as number, 'VmHWM');
    for (const socket of sockets) socket.terminate();
    const [p50, p99, max] = [0.5, 0.99, 1].map((quantile) =>
      roundToThreeDigits(getQuantile(latenciesMs, quantile)),
    ) as [number, number, number];
    return [
      {
        sockets: sockets.length,
        deliveries: latenciesMs.length,
        '20 MB feeds parsed': parsedCount,
        'p50 ms': p50,
        'p99 ms': p99,
        'max ms': max,
        'gateway MB': gatewayPeakMb,
      },
    ];
  });
}
