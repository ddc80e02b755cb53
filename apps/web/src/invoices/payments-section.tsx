import type { Invoice, Payment } from '@calbus/protocol';
import { api } from '../api/client.ts';
import { getAbsoluteAmount, isNegativeAmount } from '../format/amounts.ts';
import { formatMoney } from '../format/numbers.ts';
import { formatDate } from '../format/times.ts';
import { type Column, PagedTable } from '../ui/paged-table.tsx';
import { RemoveButton } from '../ui/remove-button.tsx';
import { Section } from '../ui/section.tsx';
import { TwoLineCell } from '../ui/two-line-cell.tsx';

export function PaymentsSection({ invoice: { id, currency, payments } }: { invoice: Invoice }) {
  const columns: Column<Payment>[] = [
    {
      title: 'Date',
      kind: 'wide',
      renderCell: ({ date, amount }) => (
        <TwoLineCell note={isNegativeAmount(amount) && 'Refund'}>{formatDate(date)}</TwoLineCell>
      ),
    },
    { title: 'Amount', kind: 'number', renderCell: ({ amount }) => formatMoney(amount, currency) },
    {
      title: 'Actions',
      kind: 'actions',
      renderCell: ({ id: paymentId, amount }) => (
        <RemoveButton
          actionLabel="Delete"
          name={`the ${isNegativeAmount(amount) ? 'refund' : 'payment'} of ${formatMoney(getAbsoluteAmount(amount), currency)}`}
          confirmMessage="Do this if you recorded it by mistake. The amount that is due changes, and the invoice does not."
          invalidatedTopics={['invoices']}
          removeItem={() => api.deletePayment({ id, paymentId })}
        />
      ),
    },
  ];
  return (
    <Section title="Payments">
      <PagedTable label="Payments" rows={payments} columns={columns} getRowKey={(payment) => payment.id} />
    </Section>
  );
}
