import type { Invoice } from '@calbus/protocol';
import { Checkbox, Textarea, TextInput } from '@mantine/core';
import { useForm } from '@mantine/form';
import { validateDate } from '../billing/validators.ts';
import { DialogForm } from '../ui/dialog-form.tsx';
import { recalculateDraft } from './drafts.ts';
import { PERIOD_VALIDATORS, PeriodFields, toPeriod, toPeriodValues } from './period-fields.tsx';

export function EditDraftForm({ draft }: { draft: Invoice }) {
  const form = useForm({
    initialValues: {
      ...toPeriodValues(draft),
      issueDate: draft.draftOptions?.issueDate ?? '',
      note: draft.note ?? '',
      appendix: draft.appendix,
    },
    validate: { ...PERIOD_VALIDATORS, issueDate: (date) => (date ? validateDate('Issue date', date) : null) },
  });
  const saveValues = (values: typeof form.values) =>
    recalculateDraft(draft, {
      ...toPeriod(values),
      issueDate: values.issueDate || undefined,
      note: values.note.trim() || undefined,
      ...(form.isDirty('appendix') && { appendix: values.appendix }),
    });
  return (
    <DialogForm form={form} saveValues={saveValues} invalidatedTopics={['invoices']}>
      <PeriodFields getInputProps={form.getInputProps} />
      <TextInput
        label="Issue date"
        description="Leave it empty for the day on which you issue it."
        type="date"
        {...form.getInputProps('issueDate')}
      />
      <Textarea
        label="Note"
        placeholder="Printed on the invoice"
        rows={3}
        data-autofocus
        {...form.getInputProps('note')}
      />
      <Checkbox label="Append the timesheet" {...form.getInputProps('appendix', { type: 'checkbox' })} />
    </DialogForm>
  );
}
