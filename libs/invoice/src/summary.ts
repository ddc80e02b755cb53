import type { Invoice, InvoiceContent, InvoiceSummary, VatCategory } from '@calbus/protocol';
import { getMonth } from '@calbus/timesheet';
import { formatAmount, sumAmounts } from './decimal.ts';

/** Returns groups that have one currency and one key, sorted by key and then by currency. */
function groupByCurrency<Item extends InvoiceContent>(items: Item[], getKey: (item: Item) => string) {
  return [...Map.groupBy(items, (item) => `${getKey(item)}\n${item.currency}`)]
    .sort(([a], [b]) => a.localeCompare(b, 'en', { numeric: true }))
    .map(([, group]) => group as [Item, ...Item[]]);
}

function sumField<Field extends string>(items: Record<Field, string>[], field: Field, currency: string) {
  const amounts = items.map((item) => item[field]);
  return formatAmount(sumAmounts(amounts, currency), currency);
}

export function calculateReceivables(unpaidInvoices: Invoice[]): InvoiceSummary['receivables'] {
  return groupByCurrency(unpaidInvoices, () => '').map((invoices) => {
    const currency = invoices[0].currency as string;
    const overdueInvoices = invoices.filter(({ overdue }) => overdue);
    return {
      currency,
      unpaidCount: invoices.length,
      unpaidAmount: sumField(invoices, 'dueAmount', currency),
      overdueCount: overdueInvoices.length,
      overdueAmount: sumField(overdueInvoices, 'dueAmount', currency),
    };
  });
}

/** `clientNames` has the current names by client ID. A removed client keeps the name on its documents. */
export function calculateRevenue(
  documents: InvoiceContent[],
  clientNames: ReadonlyMap<string | null | undefined, string>,
): InvoiceSummary['revenue'] {
  const getClient = ({ clientId, client }: InvoiceContent): string => clientNames.get(clientId) ?? client;
  return groupByCurrency(
    documents,
    (document) => `${getMonth(document.issueDate)} ${getClient(document)}`,
  ).map((group) => {
    const currency = group[0].currency as string;
    const netAmount = sumField(group, 'netAmount', currency);
    return { month: getMonth(group[0].issueDate), client: getClient(group[0]), currency, netAmount };
  });
}

/** Sums the VAT that `documents` state. It is not rounded again. */
export function calculateVatTotals(documents: InvoiceContent[]): InvoiceSummary['vatTotals'] {
  const getKey = ({ currency, vatCategory, vatRate }: InvoiceContent) =>
    `${currency} ${vatCategory} ${vatRate}`;
  return groupByCurrency(documents, getKey).map((group) => {
    const currency = group[0].currency as string;
    return {
      currency,
      vatCategory: group[0].vatCategory as VatCategory,
      vatRate: group[0].vatRate,
      netAmount: sumField(group, 'netAmount', currency),
      vatAmount: sumField(group, 'vatAmount', currency),
      totalAmount: sumField(group, 'totalAmount', currency),
    };
  });
}
