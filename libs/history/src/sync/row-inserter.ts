import { setImmediate } from 'node:timers/promises';
import { type Database, PIPELINED_SQL_PREFIX, PREPARED_SQL_PREFIX, toArrayLiteral } from '@calbus/store';
import { sql } from 'kysely';
import type { RetainedRow } from '../archive/retained-rows.ts';
import { type RowKey, SHORT_EVENT_MAX_DAYS } from '../event-rows.ts';

const MAX_BATCH_JSON_LENGTH = 1_000_000;

/** Must stay below `idle_in_transaction_session_timeout`, which is a few seconds. */
const MAX_IDLE_MS = 1000;

interface PendingRow extends RowKey {
  calendarId: string;
  version: number;
  linked: boolean;
  override: boolean;
  firstDay: number;
  lastDay: number;
  json: string;
  retainedRow?: RetainedRow;
}

/**
 * Inserts a transaction's event rows in batches, which small feeds share. Inserts take no contended locks, so they may
 * precede fencing.
 */
export class RowInserter {
  readonly #trx: Database;
  #pendingRows: PendingRow[] = [];
  #pendingJsonLength = 0;
  #lastSentAt = performance.now();
  #inFlightInsert: Promise<void> | undefined;

  constructor(trx: Database) {
    this.#trx = trx;
  }

  addRow(row: PendingRow): void {
    this.#pendingRows.push(row);
    this.#pendingJsonLength += row.json.length;
  }

  get isBatchDue(): boolean {
    return (
      this.#pendingJsonLength > MAX_BATCH_JSON_LENGTH || performance.now() - this.#lastSentAt > MAX_IDLE_MS
    );
  }

  /** Awaits the previous batch and starts inserting this one, so that the caller can build the next concurrently. */
  async sendBatch(): Promise<void> {
    await this.#inFlightInsert;
    this.#inFlightInsert = this.#insertPendingRows(PREPARED_SQL_PREFIX);
    // A rejection is thrown by the next `sendBatch` or `flush`.
    this.#inFlightInsert.catch(() => {});
    await setImmediate();
  }

  /** Sends the remaining rows, pipelined with the transaction's next statement. */
  async flush(): Promise<void> {
    await this.#inFlightInsert;
    if (this.#pendingRows.length) await this.#insertPendingRows(PIPELINED_SQL_PREFIX);
  }

  async #insertPendingRows(sqlPrefix: typeof PREPARED_SQL_PREFIX): Promise<void> {
    this.#lastSentAt = performance.now();
    const rows = this.#pendingRows;
    this.#pendingRows = [];
    this.#pendingJsonLength = 0;
    const toColumnArray = (getValue: (row: PendingRow) => number | string) =>
      toArrayLiteral(rows.map(getValue));
    // Serialized JSON contains no line feeds. Using them as the delimiter avoids array escaping and unescaping.
    const events = rows.map(({ json }) => json).join('\n');
    // Most batches omit these columns, which saves parsing two arrays of nulls.
    const hasRetainedRows = rows.some(({ retainedRow }) => retainedRow);
    const retainedValues = () => sql`,
      unnest(${toColumnArray((row) => row.retainedRow?.uidHash ?? 'null')}::bigint[]),
      unnest(${toColumnArray((row) => row.retainedRow?.cause ?? 'null')}::text[])`;
    await sql`${sqlPrefix}
      insert into events (calendar_id, added_in, series, identity, first_day, last_day, is_short, linked, override, archived, event
        ${hasRetainedRows ? sql`, uid_hash, removal_cause` : sql``})
      select unnest(${toColumnArray((row) => row.calendarId)}::uuid[]),
        unnest(${toColumnArray((row) => row.version)}::int[]),
        unnest(${toColumnArray((row) => row.series)}::int[]),
        unnest(${toColumnArray((row) => row.identity)}::bigint[]),
        unnest(${toColumnArray((row) => row.firstDay)}::int[]),
        unnest(${toColumnArray((row) => row.lastDay)}::int[]),
        unnest(${toColumnArray((row) => Number(row.lastDay - row.firstDay <= SHORT_EVENT_MAX_DAYS))}::boolean[]),
        unnest(${toColumnArray((row) => Number(row.linked))}::boolean[]),
        unnest(${toColumnArray((row) => Number(row.override))}::boolean[]),
        unnest(${toColumnArray((row) => Number(!!row.retainedRow))}::boolean[]),
        unnest(string_to_array(${events} collate "C", chr(10)))
        ${hasRetainedRows ? retainedValues() : sql``}`.execute(this.#trx);
  }
}
