import { type RawBuilder, sql } from 'kysely';
import type { Database } from './database.ts';

export interface EncryptedColumn {
  table: string;
  column: string;
}

/** Discovered by name, so that a new column cannot be left encrypted with a dropped key. */
export async function listEncryptedColumns(db: Database): Promise<EncryptedColumn[]> {
  const { rows } = await sql<EncryptedColumn>`
    select table_name as table, column_name as column from information_schema.columns
    where table_schema = current_schema() and starts_with(column_name, 'sealed_') order by 1, 2
  `.execute(db);
  return rows;
}

export const buildKeyIdCondition = (column: string, keyIds: string[]): RawBuilder<unknown> =>
  sql`split_part(${sql.ref(column)}, '.', 1) = any(${keyIds})`;

/** Returns, for each table that has any, the number of rows with a value that one of `keyIds` encrypted. */
export async function countEncryptedRows(db: Database, keyIds: string[]): Promise<Map<string, number>> {
  const rowCountByTable = new Map<string, number>();
  for (const [table, columns] of Map.groupBy(await listEncryptedColumns(db), ({ table }) => table)) {
    const conditions = columns.map(({ column }) => buildKeyIdCondition(column, keyIds));
    const { rows } = await sql<{ count: number }>`
      select count(*) from ${sql.table(table)} where ${sql.join(conditions, sql` or `)}`.execute(db);
    if (rows[0]?.count) rowCountByTable.set(table, rows[0].count);
  }
  return rowCountByTable;
}
