import { type Database, PREPARED_SQL_PREFIX } from '@calbus/store';
import { sql } from 'kysely';

/** What a concurrent deletion can cause: a lock timeout, a deadlock or a foreign key violation. */
const CONFLICT_SQLSTATES = new Set(['55P03', '40P01', '23503']);

export const isConflictError = (error: unknown): boolean =>
  CONFLICT_SQLSTATES.has((error as { code: string }).code);

/**
 * Runs `callback` under the advisory lock that serializes notifiers' writes. `lock_timeout` is below
 * `deadlock_timeout`, so a conflict aborts this transaction and never the user's deletion.
 */
export function runDeliveryTransaction<Result>(
  db: Database,
  callback: (trx: Database) => Promise<Result>,
): Promise<Result> {
  return db.transaction().execute(async (trx) => {
    await sql`${PREPARED_SQL_PREFIX}
      select set_config('lock_timeout', '300ms', true), set_config('enable_bitmapscan', 'off', true),
        set_config('plan_cache_mode', 'force_generic_plan', true)
      from pg_advisory_xact_lock(hashtext('calbus notifier'))
    `.execute(trx);
    return callback(trx);
  });
}
