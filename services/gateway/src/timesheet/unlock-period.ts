import { ApiError, createNotFoundError } from '@calbus/protocol';
import type { Database } from '@calbus/store';
import { deleteLock, findLock } from './storage/locks.ts';
import { runTimesheetWrite } from './storage/revisions.ts';

export function unlockPeriod(db: Database, userId: string, lockId: string): Promise<null> {
  return runTimesheetWrite(db, userId, async (trx) => {
    const lock = await findLock(trx, userId, lockId);
    if (!lock) throw createNotFoundError('lock');
    const { invoiceId } = lock;
    if (invoiceId) {
      const message = 'An invoice bills this period. Issue a credit note for it, which unlocks the period.';
      throw new ApiError(409, 'lock_invoiced', message, { invoiceId });
    }
    await deleteLock(trx, userId, lockId);
    return null;
  });
}
