import type { TimeWindow } from '@calbus/ical';
import { type Database, toArrayLiteral } from '@calbus/store';
import { sql } from 'kysely';
import { OPEN_VERSION, type RowKey, toEpochDay } from '../event-rows.ts';
import { parseRetainedSeries, type RemovalCause, type RetainedSeries } from './retained-series.ts';

export interface RetainedRow {
  series: number;
  /** The `Field.uidHash`. Null in a row of release 0.1.0. */
  uidHash: number | null;
  cause: RemovalCause | null;
  retained: RetainedSeries;
}

export type StoredRetainedRow = RetainedRow & RowKey;

/** A row is selected if it matches any field. */
export interface RetainedRowFilter {
  window?: Pick<TimeWindow, 'from' | 'to'> | undefined;
  uidHashes?: number[];
  /** Selects the rows that are `likely_aged` or `possibly_aged`. */
  isUndecided?: boolean;
}

/** Returns the open retained rows that `version` can see. Runs no statement if the filter is empty. */
export async function loadRetainedRows(
  db: Database,
  { id, version }: { id: string; version: number },
  { window, uidHashes = [], isUndecided }: RetainedRowFilter,
): Promise<StoredRetainedRow[]> {
  const toDay = (time: number) => Math.max(-1e8, Math.min(1e8, toEpochDay(time)));
  const conditions = [
    window && sql`first_day <= ${toDay(window.to)} and last_day >= ${toDay(window.from)}`,
    uidHashes.length > 0 && sql`uid_hash = any(${toArrayLiteral(uidHashes)}::bigint[])`,
    isUndecided && sql`first_day is not null and removal_cause <> 'deleted'`,
  ].filter((condition) => !!condition);
  if (conditions.length === 0) return [];
  const queries = conditions.map(
    (condition) => sql`
      select series, identity, uid_hash as "uidHash", removal_cause as cause, event from events
      where calendar_id = ${id} and removed_in = ${OPEN_VERSION} and archived and added_in <= ${version} and ${condition}`,
  );
  const { rows } = await sql<Omit<StoredRetainedRow, 'retained'> & { event: string }>`
    ${sql.join(queries, sql` union `)}`.execute(db);
  return rows.map(({ event, ...row }) => ({ ...row, retained: parseRetainedSeries(event) }));
}
