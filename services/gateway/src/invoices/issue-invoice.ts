import { isDeepStrictEqual } from 'node:util';
import { normalizeDecimal } from '@calbus/invoice';
import { loadInvoiceRenderer } from '@calbus/invoice-export';
import {
  ApiError,
  findClient,
  type InvoiceContent,
  type OperationInput,
  type Output,
} from '@calbus/protocol';
import type { Database } from '@calbus/store';
import { assertReviewed } from '../timesheet/lock-period.ts';
import { setLockInvoice } from '../timesheet/storage/lock-invoice.ts';
import { insertLock } from '../timesheet/storage/locks.ts';
import { readTimesheetSettings } from '../timesheet/storage/settings.ts';
import { calculateInvoice, type InvoiceCalculation } from './calculate-invoice.ts';
import { assertComplete, assertDraft } from './invoice-guards.ts';
import { getInvoiceRow } from './storage/read-invoices.ts';
import { deleteDraft } from './storage/write-invoices.ts';
import { storeDocument } from './store-document.ts';
import { type InvoiceWrite, writeOptimistically } from './write-optimistically.ts';

/** The write replaces the draft `id`, if there is one. */
export async function prepareIssue(
  userId: string,
  id: string,
  { content, problems, timesheet, appendix, numbering, lock, pendingLock }: InvoiceCalculation,
  acknowledge = false,
): Promise<InvoiceWrite> {
  if (!acknowledge) assertReviewed(timesheet);
  assertComplete(problems);
  const renderer = await loadInvoiceRenderer();
  return async (trx) => {
    if (pendingLock) await insertLock(trx, userId, { ...pendingLock, lock: { ...lock, invoiceId: id } });
    else await setLockInvoice(trx, lock, id);
    await deleteDraft(trx, userId, id);
    const { timeZone } = timesheet;
    return storeDocument(trx, userId, renderer, {
      id,
      content,
      timeZone,
      lockId: lock.id,
      appendix,
      numbering,
    });
  };
}

/** Omits the client's internal name and ID, and the issue date, which may be today's. */
function getPreviewedFields({ client: _name, clientId: _id, issueDate, dueDate, ...fields }: InvoiceContent) {
  return { ...fields, dueDate: Date.parse(dueDate) - Date.parse(issueDate) } as Record<string, unknown>;
}

function assertUnchanged(draft: InvoiceContent, current: InvoiceContent): void {
  const [draftFields, currentFields] = [getPreviewedFields(draft), getPreviewedFields(current)];
  const fields = Object.keys(currentFields).filter(
    (field) => !isDeepStrictEqual(draftFields[field], currentFields[field]),
  );
  if (fields.length === 0) return;
  const message = `The timesheet or the settings have changed since the draft was calculated (${fields.join(', ')}). Update the draft, and check it again.`;
  throw new ApiError(409, 'draft_outdated', message, { fields });
}

/** Detects a draft that was recalculated after the caller read it. */
function assertExpectedTotal({ totalAmount }: InvoiceContent, expectedTotalAmount: string): void {
  if (normalizeDecimal(totalAmount) === normalizeDecimal(expectedTotalAmount)) return;
  const message = `The draft's total is ${totalAmount}, and ${expectedTotalAmount} was expected. Check the draft again.`;
  throw new ApiError(409, 'draft_outdated', message, { fields: ['totalAmount'] });
}

export function issueInvoice(
  db: Database,
  userId: string,
  { id, acknowledge, expectedTotalAmount }: OperationInput<'issueInvoice'>,
): Promise<Output<'issueInvoice'>> {
  return writeOptimistically(db, userId, async () => {
    const row = await getInvoiceRow(db, userId, id);
    assertDraft(row);
    if (expectedTotalAmount) assertExpectedTotal(row.content, expectedTotalAmount);
    const { client, clientId } = row.content;
    const { clients } = await readTimesheetSettings(db, userId);
    const listedClient = clientId && findClient(clients, clientId);
    const params = { ...row.draft.params, client: listedClient ? clientId : client };
    const calculation = await calculateInvoice(db, userId, params);
    assertUnchanged(row.content, calculation.content);
    return prepareIssue(userId, id, calculation, acknowledge);
  });
}
