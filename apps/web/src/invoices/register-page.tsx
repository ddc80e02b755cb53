import type { Params } from '@calbus/client';
import { Button, Group, Paper, Select } from '@mantine/core';
import { FileText, Plus } from 'lucide-react';
import { api } from '../api/client.ts';
import { useSettings } from '../billing/settings.ts';
import { useCanWrite } from '../sign-in/session.ts';
import { EmptyState } from '../ui/empty-state.tsx';
import { FileMenu } from '../ui/file-menu.tsx';
import { Page } from '../ui/page.tsx';
import { QueryBoundary } from '../ui/query-boundary.tsx';
import { useUrlState } from '../ui/use-url-state.ts';
import { InvoiceList } from './invoice-list.tsx';
import { InvoiceOverview } from './invoice-overview.tsx';
import { formatIssuePeriod, getIssuePeriodOptions, parseIssuePeriod } from './issue-periods.ts';
import { openNewInvoiceDialog, useNewInvoiceLink } from './new-invoice-dialog.tsx';
import { useInvoicePage, useInvoiceSummary } from './queries.ts';
import { VatTotalsSection } from './vat-totals-section.tsx';

const STATUS_OPTIONS: { value: NonNullable<Params<'listInvoices'>['status']>; label: string }[] = [
  { value: 'draft', label: 'Draft' },
  { value: 'unpaid', label: 'Unpaid' },
  { value: 'overdue', label: 'Overdue' },
  { value: 'paid', label: 'Paid' },
  { value: 'credited', label: 'Credited' },
];

const REGISTER_FORMATS = { xlsx: 'XLSX, for Excel', csv: 'CSV, for other tools' };

export function RegisterPage() {
  const canWrite = useCanWrite();
  const [urlState, setUrlState] = useUrlState<'new' | 'period' | 'client' | 'status'>();
  useNewInvoiceLink();
  const issuePeriod = parseIssuePeriod(urlState.period);
  const periodKey = (issuePeriod && urlState.period) ?? null;
  const periodLabel = periodKey ? formatIssuePeriod(periodKey) : 'all years';
  // With `new`, `client` is that of the new invoice.
  const client = urlState.new ? undefined : urlState.client || undefined;
  const status = STATUS_OPTIONS.find(({ value }) => value === urlState.status)?.value;
  const filter = { ...issuePeriod, client, status };

  const summaryQuery = useInvoiceSummary({});
  const revenue = summaryQuery.data?.revenue ?? [];
  const latestInvoiceQuery = useInvoicePage({ limit: 1 });
  const clientNames = new Set([
    ...(useSettings().data?.clients.map(({ name }) => name) ?? []),
    ...revenue.map((row) => row.client),
    ...(client ? [client] : []),
  ]);

  const newButton = canWrite && (
    <Button leftSection={<Plus />} onClick={() => openNewInvoiceDialog({ client })}>
      New invoice
    </Button>
  );
  const registerMenu = revenue.length > 0 && status !== 'draft' && (
    <FileMenu
      label="Register"
      description={[client ?? 'All clients', periodLabel, status].filter(Boolean).join(', ')}
      labelsByFormat={REGISTER_FORMATS}
      fetchFile={(format) => api.download('listInvoices', { ...filter, format })}
    />
  );
  const filterProps = { clearable: true, flex: '1 1 150px', maw: { xs: 190 } };
  const filterFields = (
    <Group gap="xs">
      <Select
        {...filterProps}
        aria-label="Year or quarter of issue"
        placeholder="All years"
        data={getIssuePeriodOptions([
          ...revenue.map(({ month }) => month),
          ...(periodKey ? [periodKey] : []),
        ])}
        value={periodKey}
        onChange={(value) => setUrlState({ period: value })}
      />
      <Select
        {...filterProps}
        aria-label="Show one client"
        placeholder="All clients"
        searchable
        limit={50}
        data={[...clientNames]}
        value={client ?? null}
        onChange={(value) => setUrlState({ client: value })}
      />
      <Select
        {...filterProps}
        aria-label="Status"
        placeholder="Any status"
        data={STATUS_OPTIONS}
        value={status ?? null}
        onChange={(value) => setUrlState({ status: value })}
      />
    </Group>
  );
  const emptyState = (
    <Paper>
      <EmptyState Icon={FileText} title="No invoices yet" action={newButton}>
        {canWrite
          ? 'Choose a client and a month, and its timesheet becomes a draft. The draft asks for any details that are missing, and nothing is final until you issue it.'
          : 'Creating one requires a session with full access.'}
      </EmptyState>
    </Paper>
  );
  const actions = Boolean(latestInvoiceQuery.data?.items.length) && (
    <>
      {registerMenu}
      {newButton}
    </>
  );

  return (
    <Page title="Invoices" description="What you have billed, and what is still owed." actions={actions}>
      <QueryBoundary query={latestInvoiceQuery}>
        {({ items }) =>
          items.length === 0 ? (
            emptyState
          ) : (
            <>
              {filterFields}
              <QueryBoundary query={summaryQuery}>
                {(summary) => <InvoiceOverview summary={summary} client={client} issuePeriod={issuePeriod} />}
              </QueryBoundary>
              <InvoiceList key={JSON.stringify(filter)} filter={filter} />
              <VatTotalsSection issuePeriod={issuePeriod} periodLabel={periodLabel} />
            </>
          )
        }
      </QueryBoundary>
    </Page>
  );
}
