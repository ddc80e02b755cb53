import type { Database, Tables } from '@calbus/store';
import type { InsertQueryBuilder } from 'kysely';
import { lockFeedSet } from './feed-set-lock.ts';
import type { CalendarRow, NewCalendarRow } from './tables.ts';

/** The statement skips rows whose feed has been added already. Its transaction must hold the feed set lock. */
export function buildCalendarInsert(
  db: Database,
  rows: NewCalendarRow[],
): InsertQueryBuilder<Tables, 'calendars', CalendarRow> {
  return db
    .insertInto('calendars')
    .values(rows)
    .onConflict((conflict) => conflict.doNothing())
    .returningAll();
}

/** Returns the rows that were inserted. */
export function insertCalendars(
  db: Database,
  userId: string,
  rows: NewCalendarRow[],
): Promise<CalendarRow[]> {
  return db.transaction().execute(async (trx) => {
    await lockFeedSet(trx, userId);
    return buildCalendarInsert(trx, rows).execute();
  });
}
