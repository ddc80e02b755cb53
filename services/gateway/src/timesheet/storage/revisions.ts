import { createNotFoundError } from '@calbus/protocol';
import type { Database } from '@calbus/store';
import { sql } from 'kysely';

export async function readRevision(db: Database, userId: string): Promise<number> {
  const row = await db
    .selectFrom('timesheet_revisions')
    .select('revision')
    .where('user_id', '=', userId)
    .executeTakeFirst();
  return row?.revision ?? 0;
}

class RevisionConflictError extends Error {}

/**
 * Runs `callback` in a transaction that increments the user's revision. Every write to a timesheet table uses it, so
 * one user's writes are serialized, and an unchanged revision implies unchanged tables.
 */
export function runTimesheetWrite<Result>(
  db: Database,
  userId: string,
  callback: (trx: Database, previousRevision: number) => Promise<Result>,
): Promise<Result> {
  return db.transaction().execute(async (trx) => {
    // Same lock order as the deletion of a user. A key share lock does not block the updates of a sync.
    const user = await trx
      .selectFrom('users')
      .select('id')
      .where('id', '=', userId)
      .forKeyShare()
      .executeTakeFirst();
    if (!user) throw createNotFoundError('user');
    const { revision } = await trx
      .insertInto('timesheet_revisions')
      .values({ user_id: userId, revision: 1 })
      .onConflict((conflict) =>
        conflict.column('user_id').doUpdateSet({ revision: sql`timesheet_revisions.revision + 1` }),
      )
      .returning('revision')
      .executeTakeFirstOrThrow();
    return callback(trx, revision - 1);
  });
}

/** Runs `callback` only if the revision is still `expectedRevision`, and returns whether it ran. */
export async function tryWriteAtRevision(
  db: Database,
  userId: string,
  expectedRevision: number,
  callback: (trx: Database) => Promise<void>,
): Promise<boolean> {
  try {
    await runTimesheetWrite(db, userId, (trx, previousRevision) => {
      // The rollback undoes the increment, which would otherwise invalidate other callers' reads.
      if (previousRevision !== expectedRevision) throw new RevisionConflictError();
      return callback(trx);
    });
    return true;
  } catch (error) {
    if (error instanceof RevisionConflictError) return false;
    throw error;
  }
}
