import { calculateBalance, type InvoiceNumber, type InvoiceState } from '@calbus/invoice';
import { foldCase, type InvoiceContent } from '@calbus/protocol';
import type { Database } from '@calbus/store';
import { INVOICE_COLUMNS, type InvoiceRow, toInvoiceState } from './read-invoices.ts';
import type { Appendix, DraftDetails } from './tables.ts';

// Each function must run in `runTimesheetWrite`, which serializes the user's writes.

export interface NewInvoice {
  id: string;
  content: InvoiceContent;
  timeZone: string;
  createdAt: Date;
  invoiceNumber?: InvoiceNumber;
  lockId?: string;
  draft?: DraftDetails;
  appendix?: Appendix | null;
}

function toStateColumns(state: InvoiceState) {
  const { status, isUnpaid } = calculateBalance(state);
  return {
    credit_note_id: state.creditNoteId,
    payments: JSON.stringify(state.payments),
    status,
    is_unpaid: isUnpaid,
  };
}

export function insertInvoice(trx: Database, userId: string, invoice: NewInvoice): Promise<InvoiceRow> {
  const { content, invoiceNumber, draft, appendix } = invoice;
  const overdueAt = Temporal.PlainDate.from(content.dueDate)
    .add({ days: 1 })
    .toZonedDateTime(invoice.timeZone);
  return trx
    .insertInto('invoices')
    .values({
      id: invoice.id,
      user_id: userId,
      client_id: content.clientId,
      client_key: foldCase(content.client),
      number: invoiceNumber?.number,
      number_prefix: invoiceNumber?.prefix,
      sequence_number: invoiceNumber?.sequenceNumber,
      issue_date: content.issueDate,
      overdue_at: new Date(overdueAt.epochMilliseconds),
      content: JSON.stringify(content),
      draft: draft && JSON.stringify(draft),
      appendix: appendix && JSON.stringify(appendix),
      lock_id: invoice.lockId,
      ...toStateColumns({ content, payments: [], creditNoteId: null }),
      created_at: invoice.createdAt,
    })
    .returning(INVOICE_COLUMNS)
    .executeTakeFirstOrThrow();
}

export function updateInvoiceState(
  trx: Database,
  row: InvoiceRow,
  changes: Partial<Omit<InvoiceState, 'content'>>,
): Promise<InvoiceRow> {
  return trx
    .updateTable('invoices')
    .set(toStateColumns({ ...toInvoiceState(row), ...changes }))
    .where('id', '=', row.id)
    .returning(INVOICE_COLUMNS)
    .executeTakeFirstOrThrow();
}

/** Has no effect unless `id` is a draft of the user. */
export async function deleteDraft(trx: Database, userId: string, id: string): Promise<void> {
  await trx
    .deleteFrom('invoices')
    .where('id', '=', id)
    .where('user_id', '=', userId)
    .where('status', '=', 'draft')
    .execute();
}
