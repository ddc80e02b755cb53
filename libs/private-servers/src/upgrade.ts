import { existsSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { SetupError } from '@calbus/runtime/setup-error';
import { resolvePostgresAccount } from './account.ts';
import { findNewestPostgresMajor, findOrInstallPostgres } from './binaries.ts';
import { loadConnectionConfig, saveConnectionConfig } from './connection-config.ts';
import { DUMP_FILENAME, restoreDump, writeDump } from './dump.ts';
import {
  getRetainedDataDir,
  readDataMajorVersion,
  replacePgDataDir,
  resolvePgDataDir,
} from './pg-data-dir.ts';
import { startPostgres } from './postgres.ts';
import { ensureServerDir } from './server.ts';
import { runInStagingDir, STAGING_PREFIX } from './staging-dir.ts';

export interface PostgresUpgrade {
  oldMajor: string;
  newMajor: string;
  /** The unchanged data of `oldMajor`. Undefined if the versions are equal, and nothing was done. */
  retainedDataDir?: string;
}

/**
 * Moves the database in `dataDir`, which the caller has locked, to `targetMajor` or to the newest installed
 * version. It dumps and restores, since `pg_upgrade` requires two builds with compatible options.
 */
export async function upgradePostgres(dataDir: string, targetMajor?: string): Promise<PostgresUpgrade> {
  const serverDir = resolve(dataDir, 'postgres');
  const pgDataDir = resolvePgDataDir(serverDir);
  const account = await resolvePostgresAccount(pgDataDir);
  const oldMajor = readDataMajorVersion(pgDataDir);
  const newMajor = targetMajor ?? String(Math.max(await findNewestPostgresMajor(account), Number(oldMajor)));
  if (newMajor === oldMajor) return { oldMajor, newMajor };
  if (Number(newMajor) < Number(oldMajor))
    throw new SetupError(
      `The data is at Postgres ${oldMajor}, and cannot move to the older version ${newMajor}.`,
    );
  const retainedDataDir = getRetainedDataDir(serverDir, oldMajor);
  if (existsSync(retainedDataDir))
    throw new SetupError(
      `${retainedDataDir} exists, and the upgrade keeps the old data there. Move it first.`,
    );
  // A missing version is reported before the dump, which can take minutes.
  await findOrInstallPostgres({ major: newMajor, account, onNotice: console.error });

  await runInStagingDir(join(dataDir, STAGING_PREFIX), async (stagingDir) => {
    const dumpFile = join(stagingDir, DUMP_FILENAME);
    const oldServer = await startPostgres({ dataDir });
    await writeDump(dataDir, dumpFile).finally(() => oldServer.stop());
    // With the same password, only the cluster's directory has to be replaced.
    const stagingServerDir = ensureServerDir(stagingDir, 'postgres');
    saveConnectionConfig(stagingServerDir, loadConnectionConfig(serverDir));
    await restoreDump({ dataDir: stagingDir, initialMajor: newMajor }, dumpFile);
    replacePgDataDir(serverDir, join(stagingServerDir, 'data'));
  });
  return { oldMajor, newMajor, retainedDataDir };
}
