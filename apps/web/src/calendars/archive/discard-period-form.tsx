import { Paper, SimpleGrid, Stack, TextInput } from '@mantine/core';
import { useForm } from '@mantine/form';
import { addToDate, parseDateParam } from '../../format/dates.ts';
import { BROWSER_TIME_ZONE } from '../../format/times.ts';
import { DiscardConfirmation } from './discard-confirmation.tsx';
import { useDiscardArchived } from './use-discard-archived.ts';

const validateDate = (date: string) =>
  !date || (parseDateParam(date) && date >= '1900' && date < '9000')
    ? null
    : 'Enter a year from 1900 to 8999';

export function DiscardPeriodForm({ calendarId, onClose }: { calendarId: string; onClose(): void }) {
  const discardMutation = useDiscardArchived(calendarId, onClose);
  const form = useForm({
    initialValues: { firstDay: '', lastDay: '' },
    validate: {
      firstDay: validateDate,
      lastDay: (lastDay, { firstDay }) =>
        validateDate(lastDay) ?? (lastDay && lastDay < firstDay ? 'Must not be before the first day' : null),
    },
  });
  const submitValues = ({ firstDay, lastDay }: typeof form.values) =>
    discardMutation.mutate({
      from: firstDay || undefined,
      to: lastDay ? addToDate(lastDay, { days: 1 }) : undefined,
      tz: BROWSER_TIME_ZONE,
    });
  return (
    <Paper component="form" p="sm" radius="md" onSubmit={form.onSubmit(submitValues)}>
      <Stack gap="xs">
        <SimpleGrid cols={2}>
          <TextInput type="date" label="First day" {...form.getInputProps('firstDay')} />
          <TextInput type="date" label="Last day" {...form.getInputProps('lastDay')} />
        </SimpleGrid>
        <DiscardConfirmation
          submitLabel={form.isDirty() ? 'Discard these days' : 'Discard the whole archive'}
          isPending={discardMutation.isPending}
          onCancel={onClose}
        />
      </Stack>
    </Paper>
  );
}
