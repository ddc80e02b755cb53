import type { LockWithLineItems, ManualEntry, NewManualEntry, Period } from '@calbus/protocol';
import type { Database } from '@calbus/store';
import { sql } from 'kysely';

/** The calculation also loads the days just before each period. */
const MARGIN_DAYS = sql.lit(7);

/** Returns the entries in and around `periods`, the locked periods, and the days to which locked entries have moved. */
export async function readManualEntries(
  db: Database,
  userId: string,
  periods: Period[],
  locks: LockWithLineItems[],
): Promise<ManualEntry[]> {
  const lockedEntryIds = locks.flatMap(({ lines }) =>
    lines.flatMap(({ entry }) => entry.manualEntryId ?? []),
  );
  const rows = await db
    .selectFrom('timesheet_entries')
    .select(['id', 'entry'])
    .where('user_id', '=', userId)
    .where(
      sql<boolean>`exists (
        select from (
          select unnest(${periods.map(({ from, to }) => `[${from},${to})`)}::daterange[]) as days
          union all select days from timesheet_locks where user_id = ${userId}
          union all select daterange(date, date + 1) from timesheet_entries moved
            where user_id = ${userId} and id = any(${lockedEntryIds}::uuid[])
              and not exists (select from timesheet_locks where user_id = ${userId} and days @> moved.date)
        ) periods
        where date >= lower(days) - ${MARGIN_DAYS} and date < upper(days) + ${MARGIN_DAYS})`,
    )
    .execute();
  return rows.map(({ id, entry }) => ({ id, ...entry }));
}

export async function insertManualEntry(
  db: Database,
  userId: string,
  entry: NewManualEntry,
): Promise<ManualEntry> {
  const { id } = await db
    .insertInto('timesheet_entries')
    .values({ user_id: userId, date: entry.date, entry: JSON.stringify(entry) })
    .returning('id')
    .executeTakeFirstOrThrow();
  return { id, ...entry };
}

/** Returns false if the user has no entry with this `id`. */
export async function updateManualEntry(
  db: Database,
  userId: string,
  { id, ...entry }: ManualEntry,
): Promise<boolean> {
  const { numUpdatedRows } = await db
    .updateTable('timesheet_entries')
    .set({ date: entry.date, entry: JSON.stringify(entry) })
    .where('user_id', '=', userId)
    .where('id', '=', id)
    .executeTakeFirstOrThrow();
  return numUpdatedRows > 0n;
}

/** Returns false if the user has no entry with this `id`. */
export async function deleteManualEntry(db: Database, userId: string, id: string): Promise<boolean> {
  const { numDeletedRows } = await db
    .deleteFrom('timesheet_entries')
    .where('user_id', '=', userId)
    .where('id', '=', id)
    .executeTakeFirstOrThrow();
  return numDeletedRows > 0n;
}
