import { type RawBuilder, sql } from 'kysely';
import type { Tables } from './database.ts';
import { toAnyUuidSql } from './sql-arrays.ts';

/** Builds one statement that sets `columns` to per-row values, matching `rows` by `id`, and makes `commonAssignments`. */
export function buildBulkUpdate<Row extends { id: string }>(
  table: keyof Tables,
  columns: readonly (keyof Row & string)[],
  rows: Row[],
  commonAssignments?: RawBuilder<unknown>,
): RawBuilder<unknown> {
  const values = rows.map((row) => {
    const columnValues: Partial<Row> = { id: row.id } as Row;
    for (const column of columns) columnValues[column] = row[column];
    return columnValues;
  });
  return sql`
    update ${sql.raw(`${table} target set ${columns.map((column) => `${column} = source.${column}`).join()}`)}
      ${commonAssignments ? sql`, ${commonAssignments}` : sql``}
    from json_populate_recordset(null::${sql.raw(table)}, ${JSON.stringify(values)}) source
    where target.id = source.id and target.id = ${toAnyUuidSql(rows.map(({ id }) => id))}`;
}
