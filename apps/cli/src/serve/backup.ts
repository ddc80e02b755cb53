import { existsSync, readdirSync, renameSync } from 'node:fs';
import { join, resolve } from 'node:path';
import {
  DUMP_FILENAME,
  lockDataDir,
  restoreDump,
  runInStagingDir,
  STAGING_PREFIX,
  writeDump,
} from '@calbus/private-servers';
import { Keyring, type Settings, SetupError } from '@calbus/runtime';
import { getActiveKeyIds } from '@calbus/store';
import { getPrivateDataDir, runWithDatabase, runWithPrivatePostgres } from './database-access.ts';
import { readSecret, SECRET_FILES, writeSecret } from './local-files.ts';

function writeSecrets(directory: string, secret: string, adminToken: string | undefined): void {
  writeSecret(directory, 'secret', secret);
  if (adminToken) writeSecret(directory, 'admin-token', adminToken);
}

/** The backup's own secrets do not count, because an interrupted restore may have written them. */
function isRestoreTargetEmpty(dataDir: string, backupPath: string): boolean {
  const restoredFiles = SECRET_FILES.filter((name) =>
    [undefined, readSecret(backupPath, name)].includes(readSecret(dataDir, name)),
  );
  return readdirSync(dataDir).every((name) => ['up.lock', ...restoredFiles].includes(name));
}

/** NATS data is not backed up: Postgres stores every unfinished job, and the scheduler dispatches those again. */
export async function createBackup(settings: Settings, backupPath: string): Promise<string> {
  const dataDir = getPrivateDataDir(settings);
  const backupDir = resolve(backupPath);
  if (existsSync(backupDir))
    throw new SetupError(`${backupDir} already exists. The backup path must be a new directory.`);
  const secret = settings.CALBUS_SECRET?.join(',') ?? readSecret(dataDir, 'secret') ?? '';

  await runWithPrivatePostgres(dataDir, { isExclusive: false }, async (url) => {
    const { keyIds } = new Keyring(secret.split(','));
    if (!(await runWithDatabase(url, getActiveKeyIds)).every((id) => keyIds.includes(id))) {
      throw new SetupError(
        'The secret cannot decrypt the stored feed URLs. Set CALBUS_SECRET to the value used for `calbus up`.',
      );
    }
    await runInStagingDir(`${backupDir}.${STAGING_PREFIX}`, async (stagingDir) => {
      await writeDump(dataDir, join(stagingDir, DUMP_FILENAME));
      writeSecrets(stagingDir, secret, settings.CALBUS_ADMIN_TOKEN ?? readSecret(dataDir, 'admin-token'));
      renameSync(stagingDir, backupDir);
    });
  });
  return `Saved to ${backupDir}. It holds the secret and the admin's token, so keep it private.`;
}

/**
 * Recreates the database with the Postgres version that a first start would select, so it can also change the
 * major version.
 */
export async function restoreBackup(settings: Settings, backupPath: string): Promise<string> {
  const dataDir = getPrivateDataDir(settings);
  const dumpFile = resolve(backupPath, DUMP_FILENAME);
  const secret = readSecret(backupPath, 'secret');
  if (!secret || !existsSync(dumpFile))
    throw new SetupError(
      `${resolve(backupPath)} is not a backup: it must contain the files ${DUMP_FILENAME} and secret.`,
    );

  await lockDataDir(dataDir);
  if (!isRestoreTargetEmpty(dataDir, backupPath))
    throw new SetupError(`${dataDir} is not empty. Rename it, or set CALBUS_DATA_DIR to a new directory.`);

  await runInStagingDir(join(dataDir, STAGING_PREFIX), async (stagingDir) => {
    await restoreDump({ dataDir: stagingDir }, dumpFile);
    writeSecrets(dataDir, secret, readSecret(backupPath, 'admin-token'));
    renameSync(join(stagingDir, 'postgres'), join(dataDir, 'postgres'));
  });
  return `Restored into ${dataDir}. Start it with \`calbus up\`.`;
}
