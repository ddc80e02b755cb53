import type { Params } from '@calbus/client';
import type { Invoice } from '@calbus/protocol';
import { Anchor, Box, Button, Group, Paper, Text } from '@mantine/core';
import { SearchX } from 'lucide-react';
import { useState } from 'react';
import { Link } from 'wouter';
import { isPositiveAmount } from '../format/amounts.ts';
import { formatMoney } from '../format/numbers.ts';
import { formatDate } from '../format/times.ts';
import { EmptyState } from '../ui/empty-state.tsx';
import { type Column, PagedTable } from '../ui/paged-table.tsx';
import { QueryBoundary } from '../ui/query-boundary.tsx';
import { TwoLineCell } from '../ui/two-line-cell.tsx';
import { formatBilledPeriod } from './billed-period.ts';
import { InvoiceStatus } from './invoice-status.tsx';
import { getInvoiceUrl, useInvoicePage } from './queries.ts';

const PAGE_SIZE = 25;

const COLUMNS: Column<Invoice>[] = [
  {
    title: 'Invoice',
    kind: 'wide',
    renderCell: (invoice) => (
      <TwoLineCell note={formatBilledPeriod(invoice)}>
        <Anchor component={Link} href={getInvoiceUrl(invoice.id)} inherit className="cell-link" lh="24px">
          {invoice.number ?? 'Draft'} · {invoice.client}
        </Anchor>
      </TwoLineCell>
    ),
  },
  {
    title: 'Issued',
    isHiddenOnMobile: true,
    renderCell: ({ number, issueDate }) => number && formatDate(issueDate),
  },
  {
    title: 'Due',
    isHiddenOnMobile: true,
    renderCell: ({ type, number, dueDate }) => number && type === 'invoice' && formatDate(dueDate),
  },
  { title: 'Status', isHiddenOnMobile: true, renderCell: (invoice) => <InvoiceStatus invoice={invoice} /> },
  {
    title: 'Total',
    kind: 'number',
    renderCell: (invoice) => (
      <>
        <Text fw={500}>{formatMoney(invoice.totalAmount, invoice.currency)}</Text>
        {isPositiveAmount(invoice.paidAmount) && isPositiveAmount(invoice.dueAmount) && (
          <Text size="xs" c="dimmed">
            {formatMoney(invoice.dueAmount, invoice.currency)} due
          </Text>
        )}
        <Box hiddenFrom="sm">
          <InvoiceStatus invoice={invoice} />
        </Box>
      </>
    ),
  },
];

export function InvoiceList({ filter }: { filter: Params<'listInvoices'> }) {
  // The cursors of the pages after the first, up to the displayed one.
  const [cursors, setCursors] = useState<string[]>([]);
  const pageQuery = useInvoicePage({ ...filter, limit: PAGE_SIZE, cursor: cursors.at(-1) });
  const nextCursor = pageQuery.data?.next;
  return (
    <Paper>
      <QueryBoundary query={pageQuery}>
        {({ items }) =>
          items.length > 0 ? (
            <PagedTable
              label="Invoices"
              rows={items}
              columns={COLUMNS}
              getRowKey={({ id }) => id}
              pageSize={PAGE_SIZE}
            />
          ) : (
            <EmptyState Icon={SearchX} title="No invoice matches">
              Clear a filter to see more.
            </EmptyState>
          )
        }
      </QueryBoundary>
      {(nextCursor || cursors.length > 0) && (
        <Group p="md" gap="xs">
          <Text c="dimmed" mr="auto" role="status">
            Page {cursors.length + 1}
          </Text>
          <Button
            size="xs"
            variant="default"
            disabled={cursors.length === 0}
            onClick={() => setCursors(cursors.slice(0, -1))}
          >
            Later invoices
          </Button>
          <Button
            size="xs"
            variant="default"
            disabled={!nextCursor}
            onClick={() => nextCursor && !pageQuery.isPlaceholderData && setCursors([...cursors, nextCursor])}
          >
            Earlier invoices
          </Button>
        </Group>
      )}
    </Paper>
  );
}
