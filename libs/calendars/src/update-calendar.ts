import { createNotFoundError } from '@calbus/protocol';
import type { Database, Tables } from '@calbus/store';
import type { Updateable } from 'kysely';
import type { CalendarRow } from './tables.ts';

export function updateCalendarRow(
  db: Database,
  calendarId: string,
  changes: Updateable<Tables['calendars']>,
): Promise<CalendarRow> {
  return db
    .updateTable('calendars')
    .set(changes)
    .where('id', '=', calendarId)
    .returningAll()
    .executeTakeFirstOrThrow(() => createNotFoundError('calendar'));
}
