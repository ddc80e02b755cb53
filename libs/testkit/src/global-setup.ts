import { startTestNats, startTestPostgres } from './servers.ts';
import { createTempDir } from './temp-dir.ts';

/** Vitest global setup: starts one Postgres for the run, and passes its URL in TESTKIT_POSTGRES_URL. */
export async function setup(): Promise<() => Promise<void>> {
  const runDirectory = createTempDir();
  process.env.TESTKIT_DIR = runDirectory.path;
  // Starting NATS once installs its binary, so that tests do not download it concurrently within their timeouts.
  const [postgres] = await Promise.all([startTestPostgres(), startTestNats().then((nats) => nats.stop())]);
  process.env.TESTKIT_POSTGRES_URL = postgres.url;
  return async () => {
    await postgres.stop();
    runDirectory.remove();
  };
}
