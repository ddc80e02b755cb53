import {
  ApiError,
  createInvalidRequestError,
  type Invoice,
  type InvoiceContent,
  type Payment,
} from '@calbus/protocol';
import { getCurrencyDecimals } from '@calbus/timesheet';
import { countDecimals, formatAmount, parseAmount, sumAmounts } from './decimal.ts';

export const MAX_PAYMENTS = 1000;

/** A document, and what has happened to it since it was issued. */
export interface InvoiceState {
  content: InvoiceContent;
  payments: Payment[];
  creditNoteId: string | null;
}

export type Balance = Pick<Invoice, 'status' | 'paidAmount' | 'dueAmount'> & { isUnpaid: boolean };

/** A credit note has no balance of its own: it sets what its invoice claims to 0. */
function calculateMinorUnits({ content, payments, creditNoteId }: InvoiceState) {
  const { number, type, currency, totalAmount } = content;
  const isClaim = number !== null && type === 'invoice' && !creditNoteId;
  const claimed = isClaim ? parseAmount(totalAmount, currency) : 0n;
  const paid = sumAmounts(
    payments.map(({ amount }) => amount),
    currency,
  );
  return { claimed, paid, due: claimed - paid };
}

function getStatus({ content, creditNoteId }: InvoiceState, claimed: bigint, due: bigint): Invoice['status'] {
  if (content.number === null) return 'draft';
  if (content.type === 'credit_note') return 'issued';
  if (creditNoteId) return 'credited';
  return (claimed < 0n ? due >= 0n : due <= 0n) ? 'paid' : 'issued';
}

export function calculateBalance(state: InvoiceState): Balance {
  const { currency } = state.content;
  const { claimed, paid, due } = calculateMinorUnits(state);
  return {
    status: getStatus(state, claimed, due),
    paidAmount: formatAmount(paid, currency),
    dueAmount: formatAmount(due, currency),
    isUnpaid: due > 0n,
  };
}

/** Returns the amount to store for a payment of an issued invoice, or throws if it cannot be recorded. */
export function validatePayment(state: InvoiceState, amount: string, isRefund: boolean): string {
  const { number, currency } = state.content;
  const decimalPlaces = getCurrencyDecimals(currency);
  if (countDecimals(amount) > decimalPlaces)
    throw createInvalidRequestError(`amount: must have at most ${decimalPlaces} decimals in ${currency}.`);
  const minorUnits = parseAmount(amount, currency);
  if (minorUnits === 0n) throw createInvalidRequestError('amount: must be above 0.');
  if (state.payments.length >= MAX_PAYMENTS)
    throw new ApiError(409, 'too_many_payments', `An invoice is limited to ${MAX_PAYMENTS} payments.`);

  const { claimed, due } = calculateMinorUnits(state);
  if (isRefund && minorUnits > -due) {
    const refundable = formatAmount(due < 0n ? -due : 0n, currency);
    const message = `The refund exceeds the ${refundable} ${currency} that you owe on invoice ${number}. To undo a payment, delete it.`;
    throw new ApiError(409, 'payment_not_due', message);
  }
  if (!isRefund && claimed <= 0n && due <= 0n) {
    const message = state.creditNoteId
      ? `Invoice ${number} is credited. Record the payment on the invoice that replaces it.`
      : `The total of invoice ${number} is not above 0, so the client owes nothing.`;
    throw new ApiError(409, 'payment_not_due', message);
  }
  return formatAmount(isRefund ? -minorUnits : minorUnits, currency);
}
