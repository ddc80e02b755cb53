import { buildCreditNote } from '@calbus/invoice';
import { loadInvoiceRenderer } from '@calbus/invoice-export';
import { ApiError, createInvalidRequestError, type OperationInput, type Output } from '@calbus/protocol';
import type { Database } from '@calbus/store';
import { selectTimeZone } from '@calbus/timesheet';
import { loadTimesheetCalendars } from '../timesheet/inputs.ts';
import { creditLock } from '../timesheet/storage/credited-locks.ts';
import { readTimesheetSettings } from '../timesheet/storage/settings.ts';
import { assertIssuedInvoice } from './invoice-guards.ts';
import { getInvoiceRow } from './storage/read-invoices.ts';
import { updateInvoiceState } from './storage/write-invoices.ts';
import { storeDocument } from './store-document.ts';
import { writeOptimistically } from './write-optimistically.ts';

/** A credit note cannot precede its invoice, whose date may be in the future. */
function selectIssueDate(requestedDate: string | undefined, invoiceDate: string, timeZone: string): string {
  const issueDate = requestedDate ?? Temporal.Now.plainDateISO(timeZone).toString();
  if (issueDate >= invoiceDate) return issueDate;
  if (!requestedDate) return invoiceDate;
  throw createInvalidRequestError(`issueDate: must not be before the invoice's issue date, ${invoiceDate}.`);
}

/** Returns the credit note `newId` if it exists, because the request is then a retry. */
export function creditInvoice(
  db: Database,
  userId: string,
  { id, newId, issueDate, note }: OperationInput<'creditInvoice'> & { newId: string },
): Promise<Output<'creditInvoice'>> {
  return writeOptimistically(db, userId, async () => {
    const row = await getInvoiceRow(db, userId, id);
    assertIssuedInvoice(row);
    const creditNoteId = row.credit_note_id;
    if (creditNoteId === newId) return (trx) => getInvoiceRow(trx, userId, newId);
    if (creditNoteId) {
      const message = `Invoice ${row.content.number} already has a credit note.`;
      throw new ApiError(409, 'already_credited', message, { creditNoteId });
    }
    const { invoiceNumbering: numbering = {}, ...settings } = await readTimesheetSettings(db, userId);
    const timeZone = selectTimeZone(settings.timeZone, await loadTimesheetCalendars(db, userId));
    const content = buildCreditNote(id, row.content, {
      issueDate: selectIssueDate(issueDate, row.content.issueDate, timeZone),
      note,
    });
    const renderer = await loadInvoiceRenderer();
    return async (trx) => {
      await creditLock(trx, userId, row.lock_id as string);
      await updateInvoiceState(trx, row, { creditNoteId: newId });
      return storeDocument(trx, userId, renderer, { id: newId, content, timeZone, numbering });
    };
  });
}
