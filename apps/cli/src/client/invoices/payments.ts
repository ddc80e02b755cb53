import type { Invoice, Payment } from '@calbus/protocol';
import { parseAmountArgument } from '../amounts.ts';
import { getCurrentDate } from '../dates.ts';
import { toShortId } from '../find-calendar.ts';
import { formatMoney } from '../format.ts';
import { type CommonOptions, createCliClient } from '../gateway-client.ts';
import { printJson, printLine } from '../terminal.ts';
import { findInvoice } from './find-invoice.ts';
import { formatStatus, hasBalance } from './print-invoice.ts';

/** Returns what the client owes or, if `isRefund`, what the user owes. */
function getOutstandingAmount(invoice: Invoice, isRefund: boolean): string {
  const { number, dueAmount, currency } = invoice;
  // The server rejects a payment of a draft or a credit note, and explains why.
  if (!hasBalance(invoice)) return dueAmount;
  if (/[1-9]/.test(dueAmount) && dueAmount.startsWith('-') === isRefund) return dueAmount.replace('-', '');
  throw new Error(
    `No ${isRefund ? 'refund' : 'payment'} is due on ${number}, whose balance is ${formatMoney(dueAmount, currency)}.`,
  );
}

export async function addPayment(
  reference: string,
  requestedAmount: string | undefined,
  options: CommonOptions & { date?: string; refund?: boolean },
): Promise<void> {
  const { date = getCurrentDate(), refund = false } = options;
  const client = createCliClient(options);
  const unpaidInvoice = await findInvoice(client, reference);
  const amountFields =
    requestedAmount === undefined
      ? { amount: getOutstandingAmount(unpaidInvoice, refund), expectedDueAmount: unpaidInvoice.dueAmount }
      : { amount: parseAmountArgument('The amount', requestedAmount, unpaidInvoice.currency) };
  const { invoice } = await client.addPayment({ id: unpaidInvoice.id, date, refund, ...amountFields });
  if (options.json) return printJson(invoice);
  const { number, currency, dueAmount, payments } = invoice;
  // Payments of one date are in the order in which they were recorded.
  const amount = (payments.findLast((payment) => payment.date === date) as Payment).amount.replace('-', '');
  await printLine(
    `Recorded a ${refund ? 'refund' : 'payment'} of ${formatMoney(amount, currency)} on ${date}. ${number} is ${formatStatus(invoice)}, with ${formatMoney(dueAmount, currency)} due.`,
  );
}

export async function deletePayment(
  reference: string,
  paymentId: string,
  options: CommonOptions,
): Promise<void> {
  const client = createCliClient(options);
  const invoice = await findInvoice(client, reference);
  const [payment, ...otherPayments] = invoice.payments.filter(({ id }) =>
    [id, toShortId(id)].includes(paymentId),
  );
  if (!payment || otherPayments.length > 0)
    throw new Error(
      `"${paymentId}" does not identify a payment of ${reference}. \`calbus invoices show\` lists them.`,
    );
  await client.deletePayment({ id: invoice.id, paymentId: payment.id });
  await (options.json ? printJson({ id: payment.id }) : printLine('The payment is deleted.'));
}
