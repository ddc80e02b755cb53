import type { Invoice } from '@calbus/protocol';
import { Badge } from '@mantine/core';
import { isNegativeAmount, isPositiveAmount } from '../format/amounts.ts';

function getStatusBadge(invoice: Invoice): [label: string, color: string] {
  const { type, status, overdue, dueAmount, paidAmount } = invoice;
  if (status === 'draft') return ['Draft', 'gray'];
  if (type === 'credit_note') return ['Credit note', 'gray'];
  if (overdue) return ['Overdue', 'red'];
  if (isNegativeAmount(dueAmount)) return ['Refund due', 'yellow'];
  if (status === 'credited') return ['Credited', 'gray'];
  if (status === 'paid') return ['Paid', 'green'];
  return [isPositiveAmount(paidAmount) ? 'Partly paid' : 'Unpaid', 'brand'];
}

export function InvoiceStatus({ invoice }: { invoice: Invoice }) {
  const [label, color] = getStatusBadge(invoice);
  return <Badge color={color}>{label}</Badge>;
}
