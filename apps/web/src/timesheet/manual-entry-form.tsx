import type { ManualEntry, Period, TimesheetEntry } from '@calbus/protocol';
import { Button, Checkbox, Group, TextInput } from '@mantine/core';
import { useForm } from '@mantine/form';
import { notifications } from '@mantine/notifications';
import { api } from '../api/client.ts';
import { useAction } from '../api/use-action.ts';
import { AssignmentFields } from '../billing/assignment-fields.tsx';
import { DurationInput } from '../billing/duration-input.tsx';
import { formatMinutes, parseDuration, validateDuration } from '../billing/durations.ts';
import { omitEmptyFields } from '../billing/rules.ts';
import { ASSIGNMENT_VALIDATORS, createTextValidator, validateDate } from '../billing/validators.ts';
import { addToDate } from '../format/dates.ts';
import { formatDate } from '../format/times.ts';
import { closeDialog, DialogForm } from '../ui/dialog-form.tsx';
import { getEnteredMinutes } from './entries.ts';
import { LockedDayNotice, useLockedDay } from './locked-day.tsx';
import { getDefaultDate } from './period.ts';

/** Counts the lock difference that `entry` causes if `isCarriedForward`, and otherwise reopens a counted one. */
async function decideLockDifference(entry: ManualEntry, lockId: string, isCarriedForward: boolean) {
  const { review, settledReview } = await api.getTimesheet({
    from: entry.date,
    to: addToDate(entry.date, { days: 1 }),
    client: entry.client ?? undefined,
  });
  const ids = [...review, ...settledReview]
    .filter((item) => item.manualEntryId === entry.id && item.lockId === lockId)
    .filter(({ decision }) => (decision === 'count') !== isCarriedForward)
    .map(({ id }) => id);
  if (ids.length > 0) await api.decideReviewItems({ ids, decision: isCarriedForward ? 'count' : null });
}

/** The entry is saved by now, so the dialog must close: a second submit would add it again. */
function reportDecisionError({ message }: Error): void {
  notifications.show({
    color: 'yellow',
    title: 'The time is saved, but its correction is not. Settle it under Review.',
    message,
    autoClose: false,
  });
}

interface Props {
  period: Period;
  /** The initial client of a new entry. */
  client?: string;
  entry?: TimesheetEntry;
  /** False if `entry` is on a locked day and has no correction. */
  isCarriedForward?: boolean;
}

export function ManualEntryForm({ period, client = '', entry, isCarriedForward = true }: Props) {
  const entryId = entry?.manualEntryId;
  const form = useForm({
    initialValues: {
      title: entry?.title ?? '',
      date: entry?.date ?? getDefaultDate(period),
      minutes: formatMinutes(entry ? getEnteredMinutes(entry) : 60),
      client: entry?.client ?? client,
      project: entry?.project ?? '',
      billable: entry?.client ? entry.billable : true,
      isCarriedForward,
    },
    validateInputOnBlur: ['minutes'],
    validate: {
      ...ASSIGNMENT_VALIDATORS,
      title: createTextValidator('“What you did”'),
      date: (date) => validateDate('Day', date),
      minutes: (text) => validateDuration(text, 1),
    },
  });
  const lockedDay = useLockedDay(form.values.client, [form.values.date]);
  const deleteMutation = useAction((id: string) => api.deleteManualEntry({ entryId: id }), {
    invalidatedTopics: ['timesheet'],
    onSuccess: closeDialog,
  });

  async function saveValues(values: typeof form.values): Promise<void> {
    const { title, client, project, date, billable } = values;
    const minutes = parseDuration(values.minutes) as number;
    const fields = { date, minutes, billable, ...omitEmptyFields({ title, client, project }) };
    const saved = await (entryId
      ? api.replaceManualEntry({ ...fields, entryId })
      : api.addManualEntry(fields));
    if (lockedDay && billable)
      await decideLockDifference(saved.entry, lockedDay.lock.id, values.isCarriedForward).catch(
        reportDecisionError,
      );
  }

  return (
    <DialogForm
      form={form}
      saveValues={saveValues}
      invalidatedTopics={['timesheet']}
      secondaryAction={
        entryId && (
          <Button
            variant="subtle"
            color="red"
            loading={deleteMutation.isPending}
            onClick={() => deleteMutation.mutate(entryId)}
          >
            Delete
          </Button>
        )
      }
    >
      <TextInput label="What you did" data-autofocus {...form.getInputProps('title')} />
      <Group grow align="flex-start">
        <TextInput label="Day" type="date" required {...form.getInputProps('date')} />
        <DurationInput label="Minutes" required {...form.getInputProps('minutes')} />
      </Group>
      <AssignmentFields getInputProps={form.getInputProps} />
      {lockedDay && (
        <LockedDayNotice lockedDay={lockedDay}>
          This time is listed beside it, and you can still edit it. To add it to that total,{' '}
          {lockedDay.lock.invoiceId ? 'credit the invoice' : 'unlock the period'}.
        </LockedDayNotice>
      )}
      {lockedDay && form.values.billable && (
        <Checkbox
          label={`Bill it as a correction on ${formatDate(lockedDay.correctionDate)}`}
          description="Otherwise it is not billed until you carry it forward under Review."
          {...form.getInputProps('isCarriedForward', { type: 'checkbox' })}
        />
      )}
    </DialogForm>
  );
}
