import type { InvoiceRenderer } from '@calbus/invoice-export';
import type { InvoiceNumbering } from '@calbus/protocol';
import type { Database } from '@calbus/store';
import { insertFiles } from './storage/files.ts';
import { findLogo } from './storage/logos.ts';
import { readNextNumber } from './storage/next-number.ts';
import type { InvoiceRow } from './storage/read-invoices.ts';
import { insertInvoice, type NewInvoice } from './storage/write-invoices.ts';

interface NewDocument extends Pick<NewInvoice, 'id' | 'content' | 'timeZone' | 'lockId' | 'appendix'> {
  numbering: InvoiceNumbering;
}

/** Numbers an invoice or a credit note, and stores it with its files. Must run in `runTimesheetWrite`. */
export async function storeDocument(
  trx: Database,
  userId: string,
  renderer: InvoiceRenderer,
  { numbering, appendix = null, ...document }: NewDocument,
): Promise<InvoiceRow> {
  const invoiceNumber = await readNextNumber(trx, userId, numbering, document.content.issueDate);
  const content = { ...document.content, number: invoiceNumber.number };
  const logo = (await findLogo(trx, userId))?.bytes ?? null;
  const createdAt = new Date();
  const files = await renderer.renderInvoiceFiles({ invoice: content, logo, timesheet: appendix, createdAt });
  const row = await insertInvoice(trx, userId, { ...document, content, invoiceNumber, createdAt });
  await insertFiles(trx, row.id, files);
  return row;
}
