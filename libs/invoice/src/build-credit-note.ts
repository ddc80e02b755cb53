import type { InvoiceContent } from '@calbus/protocol';
import { negateDecimal } from '@calbus/timesheet';

export function negateFigures(invoice: InvoiceContent): InvoiceContent {
  return {
    ...invoice,
    lines: invoice.lines.map((line) => ({
      ...line,
      quantity: negateDecimal(line.quantity),
      amount: negateDecimal(line.amount),
    })),
    netAmount: negateDecimal(invoice.netAmount),
    vatAmount: negateDecimal(invoice.vatAmount),
    totalAmount: negateDecimal(invoice.totalAmount),
  };
}

/** Returns a credit note without a number. It has the parties and VAT of `invoice`, whatever the settings are now. */
export function buildCreditNote(
  invoiceId: string,
  invoice: InvoiceContent,
  { issueDate, note }: { issueDate: string; note?: string | undefined },
): InvoiceContent {
  return {
    ...negateFigures(invoice),
    number: null,
    type: 'credit_note',
    issueDate,
    dueDate: issueDate,
    note: note ?? null,
    appendix: false,
    creditedInvoice: { id: invoiceId, number: invoice.number as string, issueDate: invoice.issueDate },
  };
}
