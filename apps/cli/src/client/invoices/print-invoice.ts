import type { Invoice, InvoiceLine, Payment } from '@calbus/protocol';
import { toShortId } from '../find-calendar.ts';
import { formatAddress, formatMoney, joinNonEmpty, quoteArgument } from '../format.ts';
import type { CommonOptions } from '../gateway-client.ts';
import { formatPeriod, formatPeriodOptions } from '../periods.ts';
import { formatReviewLines } from '../review-lines.ts';
import { printFields, printTableSection } from '../table.ts';
import { printDiagnostic, printJson, printLine } from '../terminal.ts';
import { getInvoiceReference } from './find-invoice.ts';
import { formatProblemLines } from './invoice-problems.ts';

export function formatStatus({ type, status, overdue }: Invoice): string {
  if (type === 'credit_note') return 'credit note';
  return overdue ? 'overdue' : status;
}

/** A draft and a credit note have no balance. */
export const hasBalance = ({ type, status }: Invoice): boolean => type === 'invoice' && status !== 'draft';

export const formatDraftCommand = (invoice: Invoice): string =>
  `\`calbus invoices draft ${quoteArgument(invoice.client)} ${formatPeriodOptions(invoice)}\``;

function formatNextSteps(draft: Invoice): string[] {
  const { problems, blockingReview, client } = draft;
  const reviewLines = [
    'Blocking review items:',
    ...formatReviewLines(blockingReview, { includeIds: true }).map((line) => `  ${line}`),
    `Settle them with \`calbus review count|skip ID ${formatPeriodOptions(draft)}\`.`,
  ];
  const blockerLines = [
    ...(problems.length > 0 ? formatProblemLines(problems, client) : []),
    ...(blockingReview.length > 0 ? reviewLines : []),
  ];
  return blockerLines.length > 0
    ? [...blockerLines, `Then update the draft with ${formatDraftCommand(draft)}.`]
    : [
        `\`calbus invoices issue ${getInvoiceReference(draft)} --expected-total ${draft.totalAmount}\` issues this draft, which cannot be undone.`,
      ];
}

const formatParty = ({ name, address, vatId }: Partial<Invoice['buyer']>): string =>
  joinNonEmpty([name, formatAddress(address), vatId]);

export async function printInvoice(invoice: Invoice, { json }: CommonOptions): Promise<void> {
  if (json) return printJson(invoice);
  const { type, status, currency, vatCategory, vatRate } = invoice;
  const isCreditNote = type === 'credit_note';
  await printFields([
    [status === 'draft' ? 'Draft' : isCreditNote ? 'Credit note' : 'Invoice', getInvoiceReference(invoice)],
    ['Status', hasBalance(invoice) && formatStatus(invoice)],
    ['Reverses', invoice.creditedInvoice?.number],
    ['Seller', formatParty(invoice.seller)],
    ['Buyer', formatParty(invoice.buyer)],
    ['Reference', invoice.buyer.reference],
    ['Period', formatPeriod(invoice)],
    ['Issue date', invoice.issueDate],
    ['Due date', !isCreditNote && invoice.dueDate],
    ['Note', invoice.note],
    ['Appendix', invoice.appendix && 'the timesheet'],
  ]);
  await printTableSection<InvoiceLine>(invoice.lines, [
    { title: 'DESCRIPTION', getValue: ({ description }) => description, isShrinkable: true },
    { title: 'QUANTITY', getValue: ({ quantity }) => quantity, isRightAligned: true },
    { title: 'UNIT', getValue: ({ unit }) => unit },
    { title: 'PRICE', getValue: ({ price }) => price, isRightAligned: true },
    { title: 'AMOUNT', getValue: ({ amount }) => amount, isRightAligned: true },
  ]);
  await printLine();
  const { netAmount, vatAmount, totalAmount, paidAmount, dueAmount } = invoice;
  const amountWidth = Math.max(
    ...[netAmount, vatAmount, totalAmount, paidAmount, dueAmount].map(({ length }) => length),
  );
  const formatAmount = (amount: string) => formatMoney(amount.padStart(amountWidth), currency);
  await printFields([
    ['Net', formatAmount(netAmount)],
    [
      joinNonEmpty(['VAT', vatCategory === 'S' ? `${vatRate}%` : vatCategory], ' '),
      joinNonEmpty([formatAmount(vatAmount), invoice.vatNote], '  '),
    ],
    ['Total', formatAmount(totalAmount)],
    ['Paid', hasBalance(invoice) && formatAmount(paidAmount)],
    ['Due', hasBalance(invoice) && formatAmount(dueAmount)],
  ]);
  await printTableSection<Payment>(invoice.payments, [
    { title: 'PAYMENT', getValue: ({ id }) => toShortId(id) },
    { title: 'DATE', getValue: ({ date }) => date },
    { title: 'AMOUNT', getValue: ({ amount }) => amount, isRightAligned: true },
  ]);
  if (status === 'draft') for (const line of ['', ...formatNextSteps(invoice)]) printDiagnostic(line);
}
