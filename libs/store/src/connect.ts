import { getRequiredSetting, Keyring, type Runtime } from '@calbus/runtime';
import { sql } from 'kysely';
import { getActiveKeyIds } from './active-key-ids.ts';
import { type Database, type DatabaseOptions, openDatabase } from './database.ts';
import { hasCurrentSchema, runMigrations } from './migrate.ts';
import { assertValidDatabaseUrl, toSetupError } from './setup-errors.ts';

/** Migrates the database at `url` if needed. Throws a SetupError if the operator must fix the configuration. */
export async function ensureSchema(
  db: Database,
  url: string,
  beforeMigration?: () => Promise<void>,
): Promise<void> {
  assertValidDatabaseUrl(url);
  try {
    if (await hasCurrentSchema(db)) return;
    await beforeMigration?.();
    await runMigrations(url);
  } catch (error) {
    throw toSetupError(error);
  }
}

/** Opens a service's pool once Postgres is reachable, its schema is current and CALBUS_SECRET has all active keys. */
export async function connectDatabase(runtime: Runtime, options?: DatabaseOptions): Promise<Database> {
  const url = getRequiredSetting(runtime.settings, 'DATABASE_URL');
  const db = openDatabase(url, { maxConnections: runtime.budget.poolSizes[runtime.name], ...options });
  runtime.addShutdownHook(() => db.destroy());
  const secrets = runtime.settings.CALBUS_SECRET;
  async function assertSecretMatches(): Promise<void> {
    if (secrets) new Keyring(secrets).assertHasKeys(await getActiveKeyIds(db));
  }
  await runtime.retryWhileUnavailable('migrate', () =>
    ensureSchema(db, url, async () => {
      // A service that exits because of its secret must leave the schema unchanged.
      await assertSecretMatches();
      runtime.log.info('migrating the database');
    }),
  );
  await runtime.retryWhileUnavailable('check the secret', assertSecretMatches);
  runtime.readinessProbes.push(() => sql`select 1`.execute(db).then(() => true));
  return db;
}
