import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';

export interface TempDir {
  path: string;
  remove(): void;
}

/** In a test run the parent is TESTKIT_DIR, which the global teardown removes even if `remove` is never called. */
export function createTempDir(): TempDir {
  const path = mkdtempSync(join(process.env.TESTKIT_DIR ?? tmpdir(), 'calbus-'));
  return { path, remove: () => rmSync(path, { recursive: true, force: true, maxRetries: 5 }) };
}
