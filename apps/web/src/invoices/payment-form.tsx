import { CalbusError } from '@calbus/client';
import type { Invoice } from '@calbus/protocol';
import { parseAmount } from '@calbus/protocol/parse-amount';
import { Group, Text, TextInput } from '@mantine/core';
import { useForm } from '@mantine/form';
import { useState } from 'react';
import { api } from '../api/client.ts';
import { invalidateTopics } from '../api/query-client.ts';
import { validateAmount } from '../billing/decimals.ts';
import { validateDate } from '../billing/validators.ts';
import { getAbsoluteAmount, isNegativeAmount, isPositiveAmount } from '../format/amounts.ts';
import { getToday } from '../format/dates.ts';
import { formatMoney } from '../format/numbers.ts';
import { DialogForm } from '../ui/dialog-form.tsx';

/** Records a payment, or a refund if the invoice's `dueAmount` is negative. */
export function PaymentForm({ invoice }: { invoice: Invoice }) {
  const { id, client, currency } = invoice;
  const refund = isNegativeAmount(invoice.dueAmount);
  // Not read from the query, because a live update just before the click would go unseen.
  const [dueAmount, setDueAmount] = useState(invoice.dueAmount);
  const isDue = refund ? isNegativeAmount : isPositiveAmount;
  const form = useForm({
    initialValues: { date: getToday(), amount: getAbsoluteAmount(dueAmount) },
    validate: {
      date: (date) => validateDate('Date', date),
      amount: (text) =>
        /[1-9]/.test(text) ? validateAmount('Amount', text, currency) : 'Give an amount above 0',
    },
  });

  async function saveValues({ date, amount }: typeof form.values): Promise<void> {
    try {
      await api.addPayment({
        id,
        date,
        amount: parseAmount(amount, currency) ?? '',
        refund,
        expectedDueAmount: dueAmount,
      });
    } catch (error) {
      if (!(error instanceof CalbusError) || error.code !== 'balance_changed') throw error;
      const currentDueAmount = error.details.dueAmount as string;
      await invalidateTopics('invoices');
      setDueAmount(currentDueAmount);
      // Cleared, so that a second click cannot repeat a payment that was recorded elsewhere.
      form.setFieldValue('amount', '');
      const nextStep = isDue(currentDueAmount)
        ? 'If this one is not recorded yet, enter its amount again.'
        : `No ${refund ? 'refund' : 'payment'} is due any more.`;
      throw new Error(`Not recorded, because the balance has changed in the meantime. ${nextStep}`);
    }
  }

  return (
    <DialogForm
      form={form}
      invalidatedTopics={['invoices']}
      submitLabel="Record"
      isSubmitDisabled={!isDue(dueAmount)}
      saveValues={saveValues}
    >
      <Text>
        {isNegativeAmount(dueAmount) ? `You owe ${client}` : `${client} owes`}{' '}
        <b>{formatMoney(getAbsoluteAmount(dueAmount), currency)}</b>.
      </Text>
      <Group grow align="flex-start" gap="xs">
        <TextInput
          label={`Amount in ${currency}`}
          inputMode="decimal"
          data-autofocus
          {...form.getInputProps('amount')}
        />
        <TextInput label="Date" type="date" {...form.getInputProps('date')} />
      </Group>
    </DialogForm>
  );
}
