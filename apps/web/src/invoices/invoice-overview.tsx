import type { InvoiceSummary, Period } from '@calbus/protocol';
import { Box, Flex, Paper, Stack } from '@mantine/core';
import { formatMoney, formatPlural } from '../format/numbers.ts';
import { Statistic } from '../ui/statistic.tsx';
import { RevenueChart } from './revenue-chart.tsx';

interface Props {
  summary: InvoiceSummary;
  client: string | undefined;
  issuePeriod: Period | undefined;
}

export function InvoiceOverview({ summary: { receivables, revenue }, client, issuePeriod }: Props) {
  function renderReceivables(label: string, kind: 'unpaid' | 'overdue', size: number, color?: string) {
    const rows = receivables.filter((row) => row[`${kind}Count`] > 0);
    const invoiceCount = rows.reduce((count, row) => count + row[`${kind}Count`], 0);
    const scope = client || issuePeriod ? ', whatever the filters' : '';
    return (
      <Statistic
        label={label}
        size={size}
        note={invoiceCount > 0 && formatPlural(invoiceCount, 'invoice') + scope}
      >
        {rows.length === 0
          ? 'Nothing'
          : rows.map((row) => (
              <Box key={row.currency} c={color}>
                {formatMoney(row[`${kind}Amount`], row.currency)}
              </Box>
            ))}
      </Statistic>
    );
  }
  return (
    <Paper p="lg" component="section" aria-label="Overview">
      <Flex gap="xl" direction={{ base: 'column', sm: 'row' }}>
        <Stack miw={190} justify="center">
          {renderReceivables('Unpaid', 'unpaid', receivables.length > 1 ? 24 : 34)}
          {renderReceivables('Overdue', 'overdue', 22, 'var(--mantine-color-red-text)')}
        </Stack>
        <RevenueChart revenue={revenue} client={client} issuePeriod={issuePeriod} />
      </Flex>
    </Paper>
  );
}
