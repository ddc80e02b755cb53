import type { TimesheetLock } from '@calbus/protocol';
import type { Database } from '@calbus/store';

/** Records that an invoice bills the stored `lock`, which must have been read at the current revision. */
export async function setLockInvoice(trx: Database, lock: TimesheetLock, invoiceId: string): Promise<void> {
  await trx
    .updateTable('timesheet_locks')
    .set({ lock: JSON.stringify({ ...lock, invoiceId }) })
    .where('id', '=', lock.id)
    .execute();
}
