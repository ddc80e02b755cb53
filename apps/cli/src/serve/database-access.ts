import { getPrivatePostgresUrl, lockDataDir, startPostgres } from '@calbus/private-servers';
import { isUnavailableError } from '@calbus/protocol';
import { type Settings, SetupError } from '@calbus/runtime';
import { type Database, ensureSchema, openDatabase } from '@calbus/store';

interface AccessOptions {
  /** If true, the call fails while `up` runs on the data directory. */
  isExclusive: boolean;
}

export function getPrivateDataDir({ DATABASE_URL, CALBUS_DATA_DIR }: Settings): string {
  if (!DATABASE_URL) return CALBUS_DATA_DIR;
  throw new SetupError(
    'This command applies only to the private Postgres, but DATABASE_URL is set. Use pg_dump and pg_restore, and back up CALBUS_SECRET too.',
  );
}

export function requirePrivatePostgresUrl(dataDir: string): string {
  const url = getPrivatePostgresUrl(dataDir);
  if (url) return url;
  throw new SetupError(`There is no database in ${dataDir}. Set DATABASE_URL or CALBUS_DATA_DIR.`);
}

/**
 * Calls `callback` with the private Postgres URL. Starts the server for the call unless `dataDir` is locked by
 * `up`.
 */
export async function runWithPrivatePostgres<Result>(
  dataDir: string,
  { isExclusive }: AccessOptions,
  callback: (url: string) => Promise<Result>,
): Promise<Result> {
  const url = requirePrivatePostgresUrl(dataDir);
  const unlockDataDir = await lockDataDir(dataDir).catch((error: unknown) => {
    if (isExclusive) throw error;
  });
  if (!unlockDataDir) return callback(url);
  const postgres = await startPostgres({ dataDir });
  return callback(postgres.url).finally(() => postgres.stop().then(unlockDataDir));
}

export async function runWithDatabase<Result>(
  url: string,
  callback: (db: Database) => Promise<Result>,
): Promise<Result> {
  const db = openDatabase(url, { maxConnections: 1 });
  try {
    return await callback(db);
  } catch (error) {
    throw isUnavailableError(error) ? new SetupError('The database cannot be reached.') : error;
  } finally {
    await db.destroy();
  }
}

/** Calls `callback` with the database at DATABASE_URL or in the data directory, after any pending migration. */
export function runWithMigratedDatabase<Result>(
  { DATABASE_URL, CALBUS_DATA_DIR }: Settings,
  options: AccessOptions,
  callback: (db: Database) => Promise<Result>,
): Promise<Result> {
  const runWithUrl = (url: string): Promise<Result> =>
    runWithDatabase(url, async (db) => {
      await ensureSchema(db, url);
      return callback(db);
    });
  return DATABASE_URL
    ? runWithUrl(DATABASE_URL)
    : runWithPrivatePostgres(CALBUS_DATA_DIR, options, runWithUrl);
}
