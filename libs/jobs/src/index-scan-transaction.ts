import { type Database, PIPELINED_SQL_PREFIX } from '@calbus/store';
import { sql } from 'kysely';

/**
 * Unlike a bitmap scan, a plain index scan stops at a `limit`, and marks the entries of updated rows dead, so that later
 * scans skip them.
 */
export function runIndexScanTransaction<Result>(
  db: Database,
  callback: (trx: Database) => Promise<Result>,
): Promise<Result> {
  return db.transaction().execute(async (trx) => {
    await sql`${PIPELINED_SQL_PREFIX}
      select set_config('enable_bitmapscan', 'off', true), set_config('plan_cache_mode', 'force_generic_plan', true)
    `.execute(trx);
    return callback(trx);
  });
}
