import { ApiError, type InvoiceProblem } from '@calbus/protocol';
import type { InvoiceRow } from './storage/read-invoices.ts';
import type { DraftDetails } from './storage/tables.ts';

export function assertDraft(row: InvoiceRow): asserts row is InvoiceRow & { draft: DraftDetails } {
  if (row.draft) return;
  const message = `${row.content.number} is issued, and never changes. A credit note reverses an invoice.`;
  throw new ApiError(409, 'not_a_draft', message);
}

export function assertIssuedInvoice({ draft, content }: InvoiceRow): void {
  if (!draft && content.type === 'invoice') return;
  const message = draft
    ? 'This is a draft. Issue it first, or delete it.'
    : `${content.number} is a credit note. Refunds belong to its invoice, ${content.creditedInvoice?.number}.`;
  throw new ApiError(409, 'not_an_issued_invoice', message);
}

export function assertComplete(problems: InvoiceProblem[]): void {
  if (problems.length === 0) return;
  const sentences = problems.map(({ field, message }) => `\`${field}\` ${message}.`);
  const message = `The invoice cannot be issued. ${sentences.join(' ')}`;
  throw new ApiError(422, 'incomplete_invoice', message, { problems });
}
