import { foldCase, type LockWithLineItems, type TimesheetLock } from '@calbus/protocol';
import type { Database } from '@calbus/store';

export function readLocks(db: Database, userId: string): Promise<LockWithLineItems[]> {
  return db
    .selectFrom('timesheet_locks')
    .select(['lock', 'lines'])
    .where('user_id', '=', userId)
    .orderBy('position')
    .execute();
}

/** Returns the user's locks without their line items. */
export async function readLockHeaders(db: Database, userId: string): Promise<TimesheetLock[]> {
  const rows = await db.selectFrom('timesheet_locks').select('lock').where('user_id', '=', userId).execute();
  return rows.map(({ lock }) => lock);
}

export async function findLock(db: Database, userId: string, id: string): Promise<TimesheetLock | undefined> {
  const row = await db
    .selectFrom('timesheet_locks')
    .select('lock')
    .where('user_id', '=', userId)
    .where('id', '=', id)
    .executeTakeFirst();
  return row?.lock;
}

export async function insertLock(
  trx: Database,
  userId: string,
  { lock, lines }: LockWithLineItems,
): Promise<void> {
  await trx
    .insertInto('timesheet_locks')
    .values({
      id: lock.id,
      user_id: userId,
      client_key: foldCase(lock.client),
      days: `[${lock.from},${lock.to})`,
      lock: JSON.stringify(lock),
      lines: JSON.stringify(lines),
    })
    .execute();
}

/** Returns up to `limit` locks before `position`, newest first. */
export function listLocksBefore(db: Database, userId: string, position: number | undefined, limit: number) {
  return db
    .selectFrom('timesheet_locks')
    .select(['position', 'lock'])
    .where('user_id', '=', userId)
    .where('position', '<', position ?? Number.MAX_SAFE_INTEGER)
    .orderBy('position', 'desc')
    .limit(limit)
    .execute();
}

/** Returns false if the user has no lock with this `id`. */
export async function deleteLock(db: Database, userId: string, id: string): Promise<boolean> {
  const { numDeletedRows } = await db
    .deleteFrom('timesheet_locks')
    .where('user_id', '=', userId)
    .where('id', '=', id)
    .executeTakeFirstOrThrow();
  return numDeletedRows > 0n;
}
