import { type RawBuilder, sql } from 'kysely';
import type { Database, Tables } from './database.ts';

const BATCH_SIZE = 2000;

/** Deletes the rows that match `condition` in batches. Skips locked rows, so processes can prune concurrently. */
export async function deleteInBatches(
  db: Database,
  table: keyof Tables,
  condition: RawBuilder<unknown>,
  signal: AbortSignal,
): Promise<void> {
  let deletedCount = BATCH_SIZE;
  while (deletedCount === BATCH_SIZE && !signal.aborted) {
    const { numAffectedRows } = await sql`
      delete from ${sql.table(table)} where ctid = any(array(
        select ctid from ${sql.table(table)} where ${condition} limit ${BATCH_SIZE} for update skip locked
      ))`.execute(db);
    deletedCount = Number(numAffectedRows);
  }
}
