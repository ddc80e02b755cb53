import { MAX_APPENDIX_ENTRIES } from '@calbus/invoice';
import type { OperationInput, Output } from '@calbus/protocol';
import type { Database } from '@calbus/store';
import { runTimesheetWrite } from '../timesheet/storage/revisions.ts';
import { calculateInvoice } from './calculate-invoice.ts';
import { assertDraft } from './invoice-guards.ts';
import { getInvoiceRow } from './storage/read-invoices.ts';
import type { InvoiceParams } from './storage/tables.ts';
import { deleteDraft, insertInvoice } from './storage/write-invoices.ts';
import { type InvoiceWrite, writeOptimistically } from './write-optimistically.ts';

const MAX_DRAFT_REVIEW_ITEMS = 100;

export async function prepareDraft(
  db: Database,
  userId: string,
  id: string,
  params: InvoiceParams,
  createdAt = new Date(),
): Promise<InvoiceWrite> {
  const { content, problems, timesheet, appendix } = await calculateInvoice(db, userId, params);
  const blockingReview = timesheet.review.filter(({ blocking }) => blocking).slice(0, MAX_DRAFT_REVIEW_ITEMS);
  return async (trx) => {
    await deleteDraft(trx, userId, id);
    return insertInvoice(trx, userId, {
      id,
      content,
      timeZone: timesheet.timeZone,
      createdAt,
      draft: { params, problems, blockingReview },
      // `problems` reports a larger appendix, which the preview omits.
      appendix: appendix && appendix.entries.length <= MAX_APPENDIX_ENTRIES ? appendix : null,
    });
  };
}

export function replaceDraftInvoice(
  db: Database,
  userId: string,
  { id, ...params }: OperationInput<'replaceDraftInvoice'>,
): Promise<Output<'replaceDraftInvoice'>> {
  return writeOptimistically(db, userId, async () => {
    const row = await getInvoiceRow(db, userId, id);
    assertDraft(row);
    return prepareDraft(db, userId, id, params, row.created_at);
  });
}

export function deleteDraftInvoice(
  db: Database,
  userId: string,
  { id }: OperationInput<'deleteDraftInvoice'>,
): Promise<null> {
  return runTimesheetWrite(db, userId, async (trx) => {
    assertDraft(await getInvoiceRow(trx, userId, id));
    await deleteDraft(trx, userId, id);
    return null;
  });
}
