import type { Buyer, Invoice, InvoiceLine } from '@calbus/protocol';
import { Box, Divider, Group, Paper, SimpleGrid, Stack, Text } from '@mantine/core';
import { formatVat } from '../billing/vat-categories.ts';
import { formatAddressLines } from '../format/countries.ts';
import { formatMoney } from '../format/numbers.ts';
import { type Column, PagedTable } from '../ui/paged-table.tsx';

function formatQuantity({ quantity, unit }: InvoiceLine): string {
  const pluralSuffix = Math.abs(Number(quantity)) === 1 ? '' : 's';
  const unitLabel = { hour: ' h', day: ` day${pluralSuffix}`, month: ` month${pluralSuffix}`, unit: '' }[
    unit
  ];
  return formatMoney(quantity, null) + unitLabel;
}

const createColumns = ({ currency, locale }: Invoice): Column<InvoiceLine>[] => [
  {
    title: 'Description',
    kind: 'wide',
    renderCell: (line) => (
      <>
        <Text lang={locale}>{line.description}</Text>
        <Text size="xs" c="dimmed" hiddenFrom="sm">
          {formatQuantity(line)} × {formatMoney(line.price, currency)}
        </Text>
      </>
    ),
  },
  { title: 'Quantity', kind: 'number', isHiddenOnMobile: true, renderCell: formatQuantity },
  {
    title: 'Price',
    kind: 'number',
    isHiddenOnMobile: true,
    renderCell: ({ price }) => formatMoney(price, currency),
  },
  { title: 'Amount', kind: 'number', renderCell: ({ amount }) => formatMoney(amount, currency) },
];

function Party({ label, party }: { label: string; party: Partial<Buyer> }) {
  const { name = '–', address, vatId, reference } = party;
  const lines = [
    ...formatAddressLines(address),
    vatId && `VAT ID ${vatId}`,
    reference && `Reference ${reference}`,
  ];
  return (
    <div>
      <Text size="xs" c="dimmed">
        {label}
      </Text>
      <Text fw={600}>{name}</Text>
      <Text className="multiline-text">{lines.filter(Boolean).join('\n')}</Text>
    </div>
  );
}

/** The parties, lines and totals that the files state. */
export function InvoicePreview({ invoice }: { invoice: Invoice }) {
  const { currency, vatCategory, vatRate, vatNote, note } = invoice;
  const renderTotal = (label: string, amount: string) => (
    <Group justify="space-between" wrap="nowrap">
      <span>{label}</span>
      <span className="number-cell">{formatMoney(amount, currency)}</span>
    </Group>
  );
  return (
    <Paper component="section" aria-label="Preview">
      <SimpleGrid cols={{ base: 1, xs: 2 }} p="md">
        <Party label="From" party={invoice.seller} />
        <Party label="To" party={invoice.buyer} />
      </SimpleGrid>
      <Divider />
      <PagedTable
        label="Lines"
        rows={invoice.lines}
        columns={createColumns(invoice)}
        getRowKey={(_, index) => index}
      />
      <Divider />
      <Stack p="md" gap={6} ml="auto" maw={340}>
        {renderTotal('Net', invoice.netAmount)}
        {renderTotal(vatCategory ? formatVat(vatCategory, vatRate) : 'VAT, not set yet', invoice.vatAmount)}
        <Box fz="lg" fw={650}>
          {renderTotal('Total', invoice.totalAmount)}
        </Box>
      </Stack>
      {(vatNote || note) && (
        <Text p="md" pt={0} c="dimmed" className="multiline-text">
          {[vatNote, note].filter(Boolean).join('\n')}
        </Text>
      )}
    </Paper>
  );
}
