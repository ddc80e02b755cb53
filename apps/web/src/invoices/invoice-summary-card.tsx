import type { Invoice } from '@calbus/protocol';
import { Anchor, Paper, Stack } from '@mantine/core';
import { Link } from 'wouter';
import { getAbsoluteAmount, isNegativeAmount } from '../format/amounts.ts';
import { formatMoney } from '../format/numbers.ts';
import { formatDate } from '../format/times.ts';
import { DescriptionList } from '../ui/description-list.tsx';
import { Statistic } from '../ui/statistic.tsx';
import { formatBilledPeriod, getTimesheetUrl } from './billed-period.ts';
import { InvoiceStatus } from './invoice-status.tsx';
import { getInvoiceUrl, useInvoice } from './queries.ts';

const renderLink = (href: string, text: string) => (
  <Anchor component={Link} href={href} inherit>
    {text}
  </Anchor>
);

function CreditNoteLink({ id }: { id: string }) {
  return renderLink(getInvoiceUrl(id), `Credit note ${useInvoice(id).data?.number ?? ''}`);
}

function getMainAmount({ number, type, totalAmount, dueAmount }: Invoice): [label: string, amount: string] {
  if (!number || type === 'credit_note') return ['Total', totalAmount];
  return [isNegativeAmount(dueAmount) ? 'You owe' : 'Still to pay', getAbsoluteAmount(dueAmount)];
}

/** The balance, dates and related documents of `invoice`. */
export function InvoiceSummaryCard({ invoice }: { invoice: Invoice }) {
  const { type, currency, issueDate, dueDate, creditNoteId, creditedInvoice } = invoice;
  const [label, amount] = getMainAmount(invoice);
  return (
    <Paper p="md" component="section" aria-label="Summary">
      <Stack>
        <Statistic label={label}>{formatMoney(amount, currency)}</Statistic>
        <DescriptionList
          items={{
            Status: <InvoiceStatus invoice={invoice} />,
            Dated: formatDate(issueDate),
            Due: type === 'invoice' && formatDate(dueDate),
            Timesheet: renderLink(getTimesheetUrl(invoice), formatBilledPeriod(invoice)),
            Appendix: invoice.appendix && 'The timesheet',
            'Reversed by': creditNoteId && <CreditNoteLink id={creditNoteId} />,
            Reverses:
              creditedInvoice &&
              renderLink(getInvoiceUrl(creditedInvoice.id), `Invoice ${creditedInvoice.number}`),
          }}
        />
      </Stack>
    </Paper>
  );
}
