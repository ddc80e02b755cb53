// Mutation fuzzer. Usage: npm run fuzz -- [SECONDS] [FIRST_SEED]
import { runInNewContext } from 'node:vm';
import { checkMutant } from './mutation.ts';

/** Far above the run time of the slowest known rule, so that only a hang reaches it. */
const TIMEOUT_MS = 30_000;

const [durationSeconds = 120, firstSeed = Date.now() % 1e9] = process.argv.slice(2).map(Number);
const outcomeCounts = { parsed: 0, rejected: 0, failed: 0 };
const slowest = { seed: firstSeed, durationMs: 0 };
const deadline = performance.now() + durationSeconds * 1000;

for (let seed = firstSeed; performance.now() < deadline; seed++) {
  const startedAt = performance.now();
  try {
    // Only a script's timeout can interrupt a loop that never yields.
    outcomeCounts[runInNewContext('check()', { check: () => checkMutant(seed) }, { timeout: TIMEOUT_MS })]++;
  } catch (error) {
    outcomeCounts.failed++;
    console.error(`seed ${seed}: ${error.stack}`);
  }
  const durationMs = Math.round(performance.now() - startedAt);
  if (durationMs > slowest.durationMs) Object.assign(slowest, { seed, durationMs });
}

console.log({ firstSeed, ...outcomeCounts, slowest });
process.exitCode = outcomeCounts.failed ? 1 : 0;
