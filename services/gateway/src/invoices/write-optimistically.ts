import type { Output } from '@calbus/protocol';
import type { Database } from '@calbus/store';
import { readRevision, tryWriteAtRevision } from '../timesheet/storage/revisions.ts';
import { type InvoiceRow, toInvoice } from './storage/read-invoices.ts';

export type InvoiceWrite = (trx: Database) => Promise<InvoiceRow>;

/**
 * Calls `prepareWrite` without a database lock, and runs the write that it returns in one transaction. Both are
 * repeated if another of the user's writes commits in between. The thread's query timeout bounds the retries.
 */
export async function writeOptimistically(
  db: Database,
  userId: string,
  prepareWrite: () => Promise<InvoiceWrite>,
): Promise<Output<'addInvoice'>> {
  for (;;) {
    const revision = await readRevision(db, userId);
    const write = await prepareWrite();
    let row: InvoiceRow | undefined;
    await tryWriteAtRevision(db, userId, revision, async (trx) => {
      row = await write(trx);
    });
    if (row) return { invoice: toInvoice(row) };
  }
}
