import type { LockWithLineItems, Period } from '@calbus/protocol';
import type { Database } from '@calbus/store';
import { sql } from 'kysely';

/** Unlocks the period of the lock `id`, and keeps the lock as a record of the credited prices. */
export async function creditLock(trx: Database, userId: string, id: string): Promise<void> {
  await sql`
    with deleted as (delete from timesheet_locks where user_id = ${userId} and id = ${id} returning *)
    insert into timesheet_credited_locks (id, user_id, days, lock, lines)
    select id, user_id, days, lock, lines from deleted`.execute(trx);
}

/** Returns the credited locks that overlap the period, newest first. */
export function readCreditedLocks(
  db: Database,
  userId: string,
  { from, to }: Period,
): Promise<LockWithLineItems[]> {
  return db
    .selectFrom('timesheet_credited_locks')
    .select(['lock', 'lines'])
    .where('user_id', '=', userId)
    .where('days', '&&', `[${from},${to})`)
    .orderBy('position', 'desc')
    .execute();
}
