import { sql } from 'kysely';
import type { Database } from './database.ts';
import { ignoreMissingTable } from './missing-table.ts';

/** Returns the IDs of the keys that stored values may be encrypted with, the most recently registered first. */
export async function getActiveKeyIds(db: Database): Promise<string[]> {
  const { rows } = await sql<{ id: string }>`select id from secret_keys order by chosen_at desc`
    .execute(db)
    .catch(ignoreMissingTable);
  return rows.map(({ id }) => id);
}
