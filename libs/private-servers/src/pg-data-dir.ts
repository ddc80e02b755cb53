import { existsSync, readFileSync, renameSync } from 'node:fs';
import { join } from 'node:path';

/** Holds an upgraded cluster between the upgrade's commit and the renames that make it `data`. */
const NEXT_DATA_NAME = 'data.next';

export const readDataMajorVersion = (pgDataDir: string): string =>
  readFileSync(join(pgDataDir, 'PG_VERSION'), 'utf8').trim();

export const hasPgDataDir = (serverDir: string): boolean =>
  ['data', NEXT_DATA_NAME].some((name) => existsSync(join(serverDir, name)));

/** Where an upgrade keeps the data of the version `major`. */
export const getRetainedDataDir = (serverDir: string, major: string): string =>
  join(serverDir, `data-${major}`);

/** Returns the path of the cluster in `serverDir`, after completing any interrupted replacement. */
export function resolvePgDataDir(serverDir: string): string {
  const [pgDataDir, nextDataDir] = [join(serverDir, 'data'), join(serverDir, NEXT_DATA_NAME)];
  if (!existsSync(nextDataDir)) return pgDataDir;
  if (existsSync(pgDataDir))
    renameSync(pgDataDir, getRetainedDataDir(serverDir, readDataMajorVersion(pgDataDir)));
  renameSync(nextDataDir, pgDataDir);
  return pgDataDir;
}

/** Replaces the cluster with `newDataDir`. The first rename commits, so an interruption never leaves no cluster. */
export function replacePgDataDir(serverDir: string, newDataDir: string): void {
  renameSync(newDataDir, join(serverDir, NEXT_DATA_NAME));
  resolvePgDataDir(serverDir);
}
