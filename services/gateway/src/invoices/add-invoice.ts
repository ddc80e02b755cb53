import type { OperationInput, Output } from '@calbus/protocol';
import type { Database } from '@calbus/store';
import { calculateInvoice } from './calculate-invoice.ts';
import { prepareDraft } from './drafts.ts';
import { prepareIssue } from './issue-invoice.ts';
import { findInvoiceRow } from './storage/read-invoices.ts';
import { writeOptimistically } from './write-optimistically.ts';

/** Returns the invoice `newId` if it exists, because the request is then a retry. */
export function addInvoice(
  db: Database,
  userId: string,
  { newId, draft, acknowledge, ...params }: OperationInput<'addInvoice'> & { newId: string },
): Promise<Output<'addInvoice'>> {
  return writeOptimistically(db, userId, async () => {
    const existingRow = await findInvoiceRow(db, userId, newId);
    if (existingRow) return async () => existingRow;
    if (draft) return prepareDraft(db, userId, newId, params);
    return prepareIssue(userId, newId, await calculateInvoice(db, userId, params), acknowledge);
  });
}
