import { type CalendarEvent, getEventSpan, type TimeSpan } from '@calbus/ical';
import { type Database, toArrayLiteral } from '@calbus/store';
import { sql } from 'kysely';
import type { RetainedRow } from '../archive/retained-rows.ts';
import { getRetainedSpan } from '../archive/retained-series.ts';
import { OPEN_VERSION, type RowKey, splitIntoBatches, toEpochDay } from '../event-rows.ts';
import { combineHashes } from './hashes.ts';
import type { RowInserter } from './row-inserter.ts';

const CLOSE_BATCH_SIZE = 5000;

const UNBOUNDED_LAST_DAY = 10_000_000;

interface NewRow extends RowKey {
  linked: boolean;
}

interface DayRange {
  firstDay: number;
  lastDay: number;
}

const toDayRange = ({ start, end }: TimeSpan): DayRange => ({
  firstDay: toEpochDay(start),
  lastDay: end === null ? UNBOUNDED_LAST_DAY : toEpochDay(end),
});

/** Adds and closes the rows of one calendar's new version. The owner of `inserter` flushes it. */
export class RowWriter {
  readonly inserter: RowInserter;
  readonly #trx: Database;
  readonly #calendarId: string;
  readonly #version: number;
  #retainedRowCount = 0;

  constructor(trx: Database, inserter: RowInserter, calendarId: string, version: number) {
    this.inserter = inserter;
    this.#trx = trx;
    this.#calendarId = calendarId;
    this.#version = version;
  }

  add(event: CalendarEvent, { series, identity, linked }: NewRow): DayRange {
    const { firstDay, lastDay } = toDayRange(getEventSpan(event));
    const json = JSON.stringify(event);
    this.inserter.addRow({
      calendarId: this.#calendarId,
      version: this.#version,
      series,
      identity,
      linked,
      override: !!event.recurrenceId,
      firstDay,
      lastDay,
      json,
    });
    return { firstDay, lastDay };
  }

  addRetained(retainedRow: RetainedRow): void {
    const { series, retained } = retainedRow;
    this.inserter.addRow({
      calendarId: this.#calendarId,
      version: this.#version,
      series,
      identity: combineHashes(this.#version, ++this.#retainedRowCount),
      linked: false,
      override: false,
      ...toDayRange(getRetainedSpan(retained)),
      json: JSON.stringify(retained),
      retainedRow,
    });
  }

  /** Sets `removed_in` on rows of earlier versions. This locks them, so it must follow the fencing check. */
  async closeRows<Row>(rows: Row[], getKey: (row: Row) => RowKey): Promise<void> {
    // Not prepared: Postgres hashes the identity array only if its value is known at planning time.
    for (const rowBatch of splitIntoBatches(rows, CLOSE_BATCH_SIZE)) {
      const keys = rowBatch.map(getKey);
      await sql`
        update events set removed_in = ${this.#version}
        where calendar_id = ${this.#calendarId} and removed_in = ${OPEN_VERSION} and added_in < ${this.#version}
          and series = any(${toArrayLiteral(keys.map(({ series }) => series))}::int[])
          and identity = any(${toArrayLiteral(keys.map(({ identity }) => identity))}::bigint[])`.execute(
        this.#trx,
      );
    }
  }
}
