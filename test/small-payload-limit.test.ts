import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { findOrInstallNats } from '@calbus/private-servers';
import {
  createLargeFeed,
  createTempDir,
  findFreePorts,
  startCluster,
  startFeedServer,
} from '@calbus/testkit';
import { afterAll, expect, test } from 'vitest';
import { startDaemon } from '../checks/processes.ts';

const tempDir = createTempDir();
const [{ executablePath, env }, [port]] = await Promise.all([
  findOrInstallNats(console.error),
  findFreePorts(1),
]);
const config = { listen: `127.0.0.1:${port}`, max_payload: 256 * 1024, jetstream: { store_dir: '.' } };
writeFileSync(join(tempDir.path, 'nats.conf'), JSON.stringify(config, null, 2));
const nats = startDaemon(executablePath, ['--config', 'nats.conf'], { cwd: tempDir.path, env });
const [cluster, feedServer] = await Promise.all([
  startCluster({ env: { NATS_URL: `nats://${config.listen}` } }),
  startFeedServer(),
]);
afterAll(() => Promise.all([cluster.stop(), feedServer.stop(), nats.stop()]).then(tempDir.remove));

test.each([150, 300, 500, 2000])(
  'a feed of %i series is downloaded once with a max_payload of 256 KiB',
  async (seriesCount) => {
    const feed = feedServer.serveFeed(createLargeFeed({ seriesCount }));
    const { job } = await cluster.api.addAndSyncCalendar({ url: feed.url });
    expect(job).toMatchObject({ state: 'done', result: { added: seriesCount } });
    expect(feed.requests).toHaveLength(1);
  },
);
