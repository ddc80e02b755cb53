import type { InvoiceSummary, Period } from '@calbus/protocol';
import { Text } from '@mantine/core';
import { formatVat } from '../billing/vat-categories.ts';
import { formatMoney } from '../format/numbers.ts';
import { type Column, PagedTable } from '../ui/paged-table.tsx';
import { QueryBoundary } from '../ui/query-boundary.tsx';
import { Section } from '../ui/section.tsx';
import { useInvoiceSummary } from './queries.ts';

const COLUMNS: Column<InvoiceSummary['vatTotals'][number]>[] = [
  {
    title: 'Treatment',
    kind: 'wide',
    renderCell: ({ vatCategory, vatRate, currency }) => `${formatVat(vatCategory, vatRate)} · ${currency}`,
  },
  { title: 'Net', kind: 'number', renderCell: ({ netAmount, currency }) => formatMoney(netAmount, currency) },
  { title: 'VAT', kind: 'number', renderCell: ({ vatAmount, currency }) => formatMoney(vatAmount, currency) },
  {
    title: 'Total',
    kind: 'number',
    isHiddenOnMobile: true,
    renderCell: ({ totalAmount, currency }) => formatMoney(totalAmount, currency),
  },
];

export function VatTotalsSection({
  issuePeriod,
  periodLabel,
}: {
  issuePeriod?: Period;
  periodLabel: string;
}) {
  return (
    <Section
      title="VAT totals"
      description={`Invoices minus credit notes of all clients, issued in ${periodLabel}.`}
    >
      <QueryBoundary query={useInvoiceSummary(issuePeriod ?? {})}>
        {({ vatTotals }) =>
          vatTotals.length > 0 ? (
            <PagedTable
              label="VAT totals"
              rows={vatTotals}
              columns={COLUMNS}
              getRowKey={(_, index) => index}
            />
          ) : (
            <Text p="md" c="dimmed">
              Nothing has been issued.
            </Text>
          )
        }
      </QueryBoundary>
    </Section>
  );
}
