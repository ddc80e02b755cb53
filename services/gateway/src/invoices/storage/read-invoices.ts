import { calculateBalance, type InvoiceState } from '@calbus/invoice';
import { createNotFoundError, type Invoice } from '@calbus/protocol';
import { type Database, requireValidId } from '@calbus/store';
import type { Selectable } from 'kysely';
import type { Appendix, InvoicesTable } from './tables.ts';

export const INVOICE_COLUMNS = [
  'id',
  'position',
  'overdue_at',
  'content',
  'draft',
  'lock_id',
  'credit_note_id',
  'payments',
  'created_at',
] as const;

export type InvoiceRow = Pick<Selectable<InvoicesTable>, (typeof INVOICE_COLUMNS)[number]>;

export function toInvoiceState({ content, payments, credit_note_id }: InvoiceRow): InvoiceState {
  return { content, payments, creditNoteId: credit_note_id };
}

export function toInvoice(row: InvoiceRow): Invoice {
  const { status, isUnpaid, ...amounts } = calculateBalance(toInvoiceState(row));
  const { issueDate, note, appendix } = row.draft?.params ?? {};
  return {
    id: row.id,
    status,
    ...row.content,
    payments: row.payments,
    ...amounts,
    overdue: isUnpaid && row.overdue_at <= new Date(),
    creditNoteId: row.credit_note_id,
    problems: row.draft?.problems ?? [],
    blockingReview: row.draft?.blockingReview ?? [],
    ...(row.draft && { draftOptions: { issueDate, note, appendix } }),
    createdAt: row.created_at.toISOString(),
  };
}

export function selectInvoices(db: Database, userId: string) {
  return db.selectFrom('invoices').select(INVOICE_COLUMNS).where('user_id', '=', userId);
}

export function findInvoiceRow(db: Database, userId: string, id: string): Promise<InvoiceRow | undefined> {
  return selectInvoices(db, userId).where('id', '=', requireValidId('invoice', id)).executeTakeFirst();
}

export async function getInvoiceRow(db: Database, userId: string, id: string): Promise<InvoiceRow> {
  const row = await findInvoiceRow(db, userId, id);
  if (!row) throw createNotFoundError('invoice');
  return row;
}

/** One statement reads both, so a concurrent replacement of a draft cannot make them inconsistent. */
export async function getInvoiceRowWithAppendix(
  db: Database,
  userId: string,
  id: string,
): Promise<InvoiceRow & { appendix: Appendix | null }> {
  const row = await selectInvoices(db, userId)
    .select('appendix')
    .where('id', '=', requireValidId('invoice', id))
    .executeTakeFirst();
  if (!row) throw createNotFoundError('invoice');
  return row;
}
