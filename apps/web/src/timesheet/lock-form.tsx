import { CalbusError } from '@calbus/client';
import type { Timesheet } from '@calbus/protocol';
import { Button, Text, TextInput } from '@mantine/core';
import { useForm } from '@mantine/form';
import { api } from '../api/client.ts';
import { invalidateTopics } from '../api/query-client.ts';
import { createTextValidator } from '../billing/validators.ts';
import { formatPlural } from '../format/numbers.ts';
import { formatPeriod } from '../format/times.ts';
import { focusReviewSection } from '../review/review-section.tsx';
import { closeDialog, DialogForm } from '../ui/dialog-form.tsx';
import { Notice } from '../ui/notice.tsx';
import { formatClientTotal } from './totals.ts';
import { useTimesheet } from './use-timesheet.ts';

export function LockForm({ timesheet, client }: { timesheet: Timesheet; client: string }) {
  const { from, to } = timesheet;
  // A dialog's props are fixed when it opens, so the timesheet is read from the query.
  const currentTimesheet = useTimesheet(timesheet, timesheet.client ?? undefined).data ?? timesheet;
  const { review } = currentTimesheet;
  const blockingCount = review.filter((item) => item.blocking && (item.client ?? client) === client).length;
  const acknowledge = blockingCount > 0;
  const form = useForm({ initialValues: { note: '' }, validate: { note: createTextValidator('The note') } });

  async function lockPeriod({ note }: typeof form.values): Promise<void> {
    try {
      await api.lockPeriod({ from, to, client, note: note.trim() || undefined, acknowledge });
    } catch (error) {
      if (!(error instanceof CalbusError && error.code === 'review_required')) throw error;
      await invalidateTopics('timesheet');
      throw new Error('Not locked: something new needs your review.', { cause: error });
    }
  }

  function showReview(): void {
    closeDialog();
    // Mantine returns focus to the dialog's opener, unless focus moves after the close has rendered.
    setTimeout(focusReviewSection);
  }

  return (
    <DialogForm
      form={form}
      invalidatedTopics={['timesheet']}
      submitLabel={acknowledge ? 'Lock anyway' : 'Lock'}
      saveValues={lockPeriod}
    >
      {acknowledge && (
        <Notice
          color="yellow"
          action={
            <Button size="xs" variant="default" data-autofocus onClick={showReview}>
              Review first
            </Button>
          }
        >
          <b>{formatPlural(blockingCount, 'review item is', 'review items are')} still open,</b> so the
          figures for {client} may be wrong.
        </Notice>
      )}
      <Text>
        The figures for {formatPeriod(from, to)} stay at <b>{formatClientTotal(currentTimesheet, client)}</b>,
        whatever happens to your calendars, rules or rates. If the hours change later, you can carry the
        difference forward.
      </Text>
      <TextInput
        label="Invoice number or note"
        placeholder="Optional"
        data-autofocus
        {...form.getInputProps('note')}
      />
    </DialogForm>
  );
}
