import {
  DEFAULT_PAYMENT_DAYS,
  type InvoiceContent,
  type InvoiceProblem,
  type Seller,
  type TimesheetClient,
} from '@calbus/protocol';
import { addDays } from '@calbus/timesheet';
import { parseAmount, sumAmounts } from './decimal.ts';
import { findFieldProblems } from './field-problems.ts';
import { buildLines } from './lines.ts';
import { type BillingPeriod, findPeriodProblems } from './period-problems.ts';
import { getDefaultLocale } from './translations.ts';
import { calculateVat } from './vat.ts';

/** The files are rendered while the user's other timesheet writes wait, so their size is bounded. */
export const MAX_INVOICE_LINES = 1000;
export const MAX_APPENDIX_ENTRIES = 10_000;

export interface InvoiceRequest {
  period: BillingPeriod;
  seller: Seller | undefined;
  client: Omit<TimesheetClient, 'rates'>;
  issueDate: string;
  note?: string | undefined;
  appendix?: boolean | undefined;
}

function* findSizeProblems(
  { lines, appendix }: InvoiceContent,
  entryCount: number,
): Generator<InvoiceProblem> {
  if (lines.length > MAX_INVOICE_LINES)
    yield { field: 'lines', message: `is limited to ${MAX_INVOICE_LINES} lines. Choose a shorter period` };
  if (appendix && entryCount > MAX_APPENDIX_ENTRIES) {
    const message = `is limited to ${MAX_APPENDIX_ENTRIES} entries. Omit it, or choose a shorter period`;
    yield { field: 'appendix', message };
  }
}

/** Returns an invoice without a number. It may be issued only if it has lines and `problems` is empty. */
export function buildInvoice({ period, seller = {}, client, issueDate, note, appendix }: InvoiceRequest): {
  content: InvoiceContent;
  problems: InvoiceProblem[];
} {
  const { lock, entries } = period;
  const { from, to, total, charges = [] } = lock;
  const { currency } = total;
  const { address, vatId, email, reference } = client;
  const format = { currency, locale: client.locale ?? getDefaultLocale(address?.country) };
  const hasInvoiceCurrency = (item: { currency: string | null }): boolean => item.currency === currency;
  const lines = buildLines(entries.filter(hasInvoiceCurrency), charges.filter(hasInvoiceCurrency), format);
  const netMinorUnits = sumAmounts(
    lines.map(({ amount }) => amount),
    currency,
  );
  if (netMinorUnits !== parseAmount(total.amount, currency))
    throw new RangeError(`The lines sum to ${netMinorUnits} minor units, but the total is ${total.amount}.`);
  const content: InvoiceContent = {
    number: null,
    type: 'invoice',
    client: client.name,
    clientId: client.id ?? null,
    from,
    to,
    ...format,
    issueDate,
    dueDate: addDays(issueDate, client.paymentDays ?? DEFAULT_PAYMENT_DAYS),
    seller,
    buyer: {
      name: client.legalName ?? client.name,
      ...(address && { address }),
      ...(vatId && { vatId }),
      ...(email && { email }),
      ...(reference && { reference }),
    },
    note: note ?? null,
    appendix: appendix ?? client.appendix ?? false,
    lines,
    ...calculateVat(netMinorUnits, client, format),
    creditedInvoice: null,
  };
  const problems = [
    ...findFieldProblems(content),
    ...findPeriodProblems(period),
    ...findSizeProblems(content, entries.length),
  ];
  return { content, problems };
}
