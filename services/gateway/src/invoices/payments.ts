import { normalizeDecimal, validatePayment } from '@calbus/invoice';
import {
  ApiError,
  createNotFoundError,
  type Invoice,
  type OperationInput,
  type Output,
} from '@calbus/protocol';
import type { Database } from '@calbus/store';
import { runTimesheetWrite } from '../timesheet/storage/revisions.ts';
import { assertIssuedInvoice } from './invoice-guards.ts';
import { getInvoiceRow, toInvoice, toInvoiceState } from './storage/read-invoices.ts';
import { updateInvoiceState } from './storage/write-invoices.ts';

/** Detects a payment or a credit note that was added after the caller read the invoice. */
function assertExpectedBalance({ number, dueAmount }: Invoice, expectedDueAmount: string): void {
  if (normalizeDecimal(dueAmount) === normalizeDecimal(expectedDueAmount)) return;
  const message = `Invoice ${number} has ${dueAmount} due, and ${expectedDueAmount} was expected. Check its payments.`;
  throw new ApiError(409, 'balance_changed', message, { dueAmount });
}

/** Has no effect if the payment `newId` exists, because the request is then a retry. */
export function addPayment(
  db: Database,
  userId: string,
  {
    id,
    newId,
    date,
    amount,
    refund = false,
    expectedDueAmount,
  }: OperationInput<'addPayment'> & { newId: string },
): Promise<Output<'addPayment'>> {
  return runTimesheetWrite(db, userId, async (trx) => {
    const row = await getInvoiceRow(trx, userId, id);
    assertIssuedInvoice(row);
    if (row.payments.some((payment) => payment.id === newId)) return { invoice: toInvoice(row) };
    if (expectedDueAmount) assertExpectedBalance(toInvoice(row), expectedDueAmount);
    const payment = { id: newId, date, amount: validatePayment(toInvoiceState(row), amount, refund) };
    const payments = [...row.payments, payment].sort((a, b) => a.date.localeCompare(b.date));
    return { invoice: toInvoice(await updateInvoiceState(trx, row, { payments })) };
  });
}

export function deletePayment(
  db: Database,
  userId: string,
  { id, paymentId }: OperationInput<'deletePayment'>,
): Promise<null> {
  return runTimesheetWrite(db, userId, async (trx) => {
    const row = await getInvoiceRow(trx, userId, id);
    const payments = row.payments.filter((payment) => payment.id !== paymentId);
    if (payments.length === row.payments.length) throw createNotFoundError('payment');
    await updateInvoiceState(trx, row, { payments });
    return null;
  });
}
