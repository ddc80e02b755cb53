import type { InvoiceNumbering } from '@calbus/protocol';
import { DEFAULT_NUMBER_PATTERN, formatInvoiceNumber } from '@calbus/protocol/number-pattern';
import { Checkbox, Text, TextInput } from '@mantine/core';
import { useForm } from '@mantine/form';
import { getToday } from '../format/dates.ts';
import { DialogForm } from '../ui/dialog-form.tsx';
import { validateInteger } from './decimals.ts';
import { getEditedFields, SETTINGS_TOPICS, updateSettings } from './settings.ts';

export function NumberingForm({ numbering }: { numbering: InvoiceNumbering }) {
  const form = useForm({
    initialValues: {
      pattern: numbering.pattern ?? DEFAULT_NUMBER_PATTERN,
      first: String(numbering.first ?? ''),
      restartYearly: numbering.restartYearly ?? false,
    },
    validate: {
      pattern: (pattern, { restartYearly }) =>
        restartYearly && pattern.trim() && !pattern.includes('{YY')
          ? 'A sequence that restarts each year needs {YYYY} or {YY}'
          : null,
      first: (text) => validateInteger('First sequence number', text, 1, 999_999_999),
    },
  });
  const editedNumbering: InvoiceNumbering = {
    pattern: form.values.pattern.trim() || undefined,
    first: Number(form.values.first) || undefined,
    restartYearly: form.values.restartYearly || undefined,
  };
  const saveValues = () =>
    updateSettings(({ invoiceNumbering = {} }) => ({
      invoiceNumbering: {
        ...invoiceNumbering,
        ...getEditedFields(numbering, editedNumbering, invoiceNumbering),
      },
    }));
  return (
    <DialogForm form={form} saveValues={saveValues} invalidatedTopics={SETTINGS_TOPICS}>
      <TextInput
        label="Pattern"
        description="{YYYY} and {YY} are the year, and {MM} the month. It ends in the sequence number: {NNN} has at least three digits."
        placeholder={DEFAULT_NUMBER_PATTERN}
        data-autofocus
        {...form.getInputProps('pattern')}
      />
      <TextInput
        label="First sequence number"
        description="To continue from invoices that you wrote elsewhere. It applies until you issue one here."
        inputMode="numeric"
        placeholder="1"
        {...form.getInputProps('first')}
      />
      <Checkbox
        label="Restart at 1 each year"
        {...form.getInputProps('restartYearly', { type: 'checkbox' })}
      />
      <Text role="status">
        Example: <b>{formatInvoiceNumber(editedNumbering, getToday())}</b>
      </Text>
    </DialogForm>
  );
}
