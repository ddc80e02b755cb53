import { startCluster, startFeedServer } from '@calbus/testkit';
import { afterAll, describe, it } from 'vitest';
import type { FeedMode } from './edit-calendar.ts';
import type { Provider } from './format-feed.ts';
import { runSequence } from './run-sequence.ts';

/** Each mode runs `SEQUENCES` consecutive seeds, starting at `SEED`. */
const SEQUENCE_COUNT = Number(process.env.SEQUENCES ?? 2);
const FIRST_SEED = Number(process.env.SEED ?? 1);
const STEP_COUNT = 30;

const ALL_PROVIDERS: Provider[] = ['google', 'outlook', 'icloud'];
/** A Google feed always has its whole history. */
const ROLLING_PROVIDERS: Provider[] = ['outlook', 'icloud'];

const MODES: Record<string, FeedMode> = {
  'a whole feed': {},
  'a rolling window': { isRolling: true },
  'regenerated UIDs': { regeneratesUids: true },
  glitches: { hasGlitches: true },
  'all modes combined': { isRolling: true, regeneratesUids: true, hasGlitches: true },
};

const [cluster, feedServer] = await Promise.all([startCluster(), startFeedServer()]);
afterAll(() => Promise.all([cluster.stop(), feedServer.stop()]));

const seeds = Array.from({ length: SEQUENCE_COUNT }, (_, index) => FIRST_SEED + index);
const stepIndexes = Array.from({ length: STEP_COUNT }, (_, index) => index);

describe.concurrent.each(Object.entries(MODES))('with %s', (_name, mode) => {
  const providers = mode.isRolling ? ROLLING_PROVIDERS : ALL_PROVIDERS;
  it.each(seeds)('every true minute is billed once or covered by a review item (SEED=%i)', (seed) =>
    runSequence(cluster, feedServer, {
      ...mode,
      provider: providers[seed % providers.length],
      seed,
      stepIndexes,
    }),
  );
});
