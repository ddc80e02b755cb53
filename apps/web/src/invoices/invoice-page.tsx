import type { Invoice } from '@calbus/protocol';
import { Anchor, Box, Flex, Paper, Stack } from '@mantine/core';
import { ChevronLeft, FileX } from 'lucide-react';
import { Link } from 'wouter';
import { getErrorStatus } from '../api/query-client.ts';
import { EmptyState } from '../ui/empty-state.tsx';
import { Page } from '../ui/page.tsx';
import { QueryBoundary } from '../ui/query-boundary.tsx';
import { formatBilledPeriod } from './billed-period.ts';
import { DraftActions } from './draft-actions.tsx';
import { DraftNotices } from './draft-notices.tsx';
import { InvoicePreview } from './invoice-preview.tsx';
import { InvoiceSummaryCard } from './invoice-summary-card.tsx';
import { IssuedActions } from './issued-actions.tsx';
import { PaymentsSection } from './payments-section.tsx';
import { useInvoice } from './queries.ts';

function InvoiceView({ invoice }: { invoice: Invoice }) {
  const { number, type, client, payments } = invoice;
  return (
    <Page
      title={number ? `${type === 'invoice' ? 'Invoice' : 'Credit note'} ${number}` : 'Draft invoice'}
      description={`${client} · ${formatBilledPeriod(invoice)}`}
      actions={number ? <IssuedActions invoice={invoice} /> : <DraftActions draft={invoice} />}
    >
      {!number && <DraftNotices draft={invoice} />}
      <Flex gap="md" direction={{ base: 'column', lg: 'row-reverse' }}>
        <Stack w={{ lg: 320 }}>
          <InvoiceSummaryCard invoice={invoice} />
          {payments.length > 0 && <PaymentsSection invoice={invoice} />}
        </Stack>
        <Box flex={1} miw={0}>
          <InvoicePreview invoice={invoice} />
        </Box>
      </Flex>
    </Page>
  );
}

export function InvoicePage({ invoiceId }: { invoiceId: string }) {
  const invoiceQuery = useInvoice(invoiceId);
  return (
    <>
      <Anchor component={Link} href="/app/invoices" size="sm" className="back-link">
        <ChevronLeft /> All invoices
      </Anchor>
      {getErrorStatus(invoiceQuery.error) === 404 ? (
        <Page title="Invoice">
          <Paper>
            <EmptyState Icon={FileX} title="There is no such invoice">
              If it was a draft, it may have been deleted.
            </EmptyState>
          </Paper>
        </Page>
      ) : (
        <QueryBoundary query={invoiceQuery}>{(invoice) => <InvoiceView invoice={invoice} />}</QueryBoundary>
      )}
    </>
  );
}
