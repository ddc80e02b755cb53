import { type OperationNodeSource, type RawBuilder, sql } from 'kysely';
import { PIPELINED_SQL_PREFIX } from './connection.ts';
import type { Database } from './database.ts';

const DATE_COLUMN_PATTERN = /_at$|^not_before$/;

/** Converts the timestamp columns of JSON-decoded `rows` to Dates, in place. */
export function parseDateColumns<Row extends object>(rows: Row[]): Row[] {
  const dateColumns = Object.keys(rows[0] ?? {}).filter((column) => DATE_COLUMN_PATTERN.test(column));
  for (const row of rows as Record<string, string | Date | null>[])
    for (const column of dateColumns) row[column] &&= new Date(row[column]);
  return rows;
}

/** Aggregates the rows of a table or subquery into a JSON array. `relationName` must differ from its column names. */
export const toJsonAggregate = (relationName: string): RawBuilder<unknown> =>
  sql.raw(`(select coalesce(json_agg(${relationName}), '[]') from ${relationName})`);

/**
 * Pipelines `statement` and returns a getter for its rows, to be called after the transaction ends. The rows are
 * transferred as JSON, because for tables with many columns, such as `jobs` and `calendars`, the driver's decoding
 * costs more than the statement.
 */
export async function queryRowsAsJson<Row extends object>(
  trx: Database,
  statement: OperationNodeSource,
): Promise<() => Row[]> {
  const { rows } = await sql<{ json_rows: Row[] }>`${PIPELINED_SQL_PREFIX}
    with statement_rows as (${statement}) select ${toJsonAggregate('statement_rows')} as json_rows`.execute(
    trx,
  );
  return () => parseDateColumns((rows[0] as { json_rows: Row[] }).json_rows);
}
