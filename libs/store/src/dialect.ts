import { type DialectAdapter, PostgresAdapter, PostgresDialect } from 'kysely';

class LocklessAdapter extends PostgresAdapter {
  override async acquireMigrationLock(): Promise<void> {}
  override async releaseMigrationLock(): Promise<void> {}
}

/**
 * Omits the session-level lock of Kysely's migrator, which a pooler's server connection would hold indefinitely.
 * `runMigrations` takes a transaction-level lock instead.
 */
export class PoolerSafeDialect extends PostgresDialect {
  override createAdapter(): DialectAdapter {
    return new LocklessAdapter();
  }
}
