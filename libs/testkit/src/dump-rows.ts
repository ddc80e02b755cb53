import type { Database } from '@calbus/store';
import { sql } from 'kysely';

/** Returns every row of every table as a line of text, prefixed with the table name and sorted. */
export async function dumpRows(db: Database): Promise<string[]> {
  const lines: string[] = [];
  for (const { name } of await db.introspection.getTables()) {
    const { rows } = await sql<{
      line: string;
    }>`select table_row::text as line from ${sql.table(name)} table_row`.execute(db);
    lines.push(...rows.map(({ line }) => `${name} ${line}`));
  }
  return lines.sort();
}
