import type { Invoice } from '@calbus/protocol';
import { List, Textarea } from '@mantine/core';
import { useForm } from '@mantine/form';
import { navigate } from 'wouter/use-browser-location';
import { api } from '../api/client.ts';
import { isPositiveAmount } from '../format/amounts.ts';
import { formatMoney } from '../format/numbers.ts';
import { DialogForm } from '../ui/dialog-form.tsx';
import { formatBilledPeriod } from './billed-period.ts';
import { getInvoiceUrl, ISSUE_TOPICS } from './queries.ts';

export function CreditNoteForm({ invoice }: { invoice: Invoice }) {
  const { id, number, client, currency, totalAmount, paidAmount } = invoice;
  const form = useForm({ initialValues: { note: '' } });
  return (
    <DialogForm
      form={form}
      invalidatedTopics={ISSUE_TOPICS}
      submitLabel="Issue credit note"
      saveValues={({ note }) => api.creditInvoice({ id, note: note.trim() || undefined })}
      onSaved={({ invoice: creditNote }) => navigate(getInvoiceUrl(creditNote.id))}
    >
      <List size="sm" spacing={4} pr="md">
        <List.Item>
          A credit note takes the next number, and reverses all <b>{formatMoney(totalAmount, currency)}</b> of
          invoice {number}. Both stay in your register, and this cannot be undone.
        </List.Item>
        <List.Item>
          {formatBilledPeriod(invoice)} is unlocked for {client}, so that you can correct it and invoice it
          again.
        </List.Item>
        {isPositiveAmount(paidAmount) && (
          <List.Item>
            The {formatMoney(paidAmount, currency)} that {client} has paid becomes a refund that you owe.
          </List.Item>
        )}
      </List>
      <Textarea
        label="Reason"
        placeholder="Optional, and printed on the credit note"
        rows={2}
        data-autofocus
        {...form.getInputProps('note')}
      />
    </DialogForm>
  );
}
