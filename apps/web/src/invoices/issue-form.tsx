import type { Invoice } from '@calbus/protocol';
import { Checkbox, Text } from '@mantine/core';
import { useForm } from '@mantine/form';
import { notifications } from '@mantine/notifications';
import { useState } from 'react';
import { invalidateTopics } from '../api/query-client.ts';
import { isEqualJson } from '../billing/settings.ts';
import { formatMoney, formatPlural } from '../format/numbers.ts';
import { formatDate } from '../format/times.ts';
import { DescriptionList } from '../ui/description-list.tsx';
import { DialogForm } from '../ui/dialog-form.tsx';
import { Notice } from '../ui/notice.tsx';
import { formatBilledPeriod } from './billed-period.ts';
import { issueDraft } from './drafts.ts';
import { ISSUE_TOPICS } from './queries.ts';

const formatTotal = ({ totalAmount, currency }: Invoice): string => formatMoney(totalAmount, currency);

/** Ignores the dates, which follow the day of issue, and the review items, which the dialog reports. */
const getPreviewedFields = ({
  issueDate: _issueDate,
  dueDate: _dueDate,
  blockingReview: _review,
  ...fields
}: Invoice) => fields;

function describeChange(previousDraft: Invoice, draft: Invoice): string {
  const [previousTotal, total] = [formatTotal(previousDraft), formatTotal(draft)];
  const totalText = total === previousTotal ? `still ${total}` : `now ${total} instead of ${previousTotal}`;
  const nextStep =
    draft.problems.length > 0 ? 'Cancel to see what it lacks.' : 'Check it before you issue it.';
  return `The draft has changed, and its total is ${totalText}. ${nextStep}`;
}

interface Props {
  /** The draft that the page displayed before it was recalculated as `initialDraft`. */
  previewedDraft: Invoice;
  initialDraft: Invoice;
}

export function IssueForm({ previewedDraft, initialDraft }: Props) {
  // Not read from the query, because a live update just before the click would go unseen.
  const [draft, setDraft] = useState(initialDraft);
  const blockingCount = draft.blockingReview.length;
  const form = useForm({ initialValues: { acknowledge: false } });

  async function saveValues({ acknowledge }: typeof form.values): Promise<Invoice> {
    const invoice = await issueDraft(draft, acknowledge);
    if (invoice.status !== 'draft') return invoice;
    await invalidateTopics('invoices');
    setDraft(invoice);
    form.reset();
    throw new Error(`Not issued. ${describeChange(draft, invoice)}`);
  }

  return (
    <DialogForm
      form={form}
      saveValues={saveValues}
      invalidatedTopics={ISSUE_TOPICS}
      submitLabel={blockingCount > 0 ? 'Issue anyway' : 'Issue'}
      isSubmitDisabled={draft.problems.length > 0 || (blockingCount > 0 && !form.values.acknowledge)}
      onSaved={({ number }) =>
        notifications.show({ color: 'green', message: `Invoice ${number} is issued.` })
      }
    >
      {draft === initialDraft &&
        !isEqualJson(getPreviewedFields(previewedDraft), getPreviewedFields(draft)) && (
          <Notice color="yellow">{describeChange(previewedDraft, draft)}</Notice>
        )}
      <DescriptionList
        items={{
          To: draft.buyer.name,
          For: formatBilledPeriod(draft),
          Dated: formatDate(draft.issueDate),
          Due: formatDate(draft.dueDate),
          Total: <b>{formatTotal(draft)}</b>,
        }}
      />
      <Text>
        It takes the next number and locks this period for {draft.client}. After that it cannot be changed or
        deleted, only reversed by a credit note. calbus does not send it.
      </Text>
      {blockingCount > 0 && (
        <>
          <Notice color="yellow">
            <b>{formatPlural(blockingCount, 'review item is', 'review items are')} still open,</b> so the
            total may be wrong.
          </Notice>
          <Checkbox
            label="Issue it with these figures, without the review"
            {...form.getInputProps('acknowledge', { type: 'checkbox' })}
          />
        </>
      )}
    </DialogForm>
  );
}
