import { Alert, Radio, Stack, TextInput } from '@mantine/core';
import { useForm } from '@mantine/form';
import { api } from '../../api/client.ts';
import { addToDate, getToday } from '../../format/dates.ts';
import { formatCount } from '../../format/numbers.ts';
import { formatDate } from '../../format/times.ts';
import { DialogForm } from '../../ui/dialog-form.tsx';

const MAX_RETENTION_DAYS = 36_500;
const SUGGESTED_RETENTION_DAYS = 365;

function parseDayCount(text: string): number | undefined {
  const dayCount = /^\s*\d+\s*$/.test(text) ? Number(text) : 0;
  return dayCount >= 1 && dayCount <= MAX_RETENTION_DAYS ? dayCount : undefined;
}

export function RetentionForm({ savedDays }: { savedDays: number | null }) {
  const form = useForm({
    initialValues: {
      mode: savedDays === null ? 'indefinite' : 'limited',
      retentionDays: String(savedDays ?? SUGGESTED_RETENTION_DAYS),
    },
    validate: {
      retentionDays: (text, { mode }) =>
        mode === 'limited' && !parseDayCount(text)
          ? `Enter a whole number of days, from 1 to ${formatCount(MAX_RETENTION_DAYS)}`
          : null,
    },
  });
  const isLimited = form.values.mode === 'limited';
  const retentionDays = (isLimited && parseDayCount(form.values.retentionDays)) || null;
  return (
    <DialogForm
      form={form}
      saveValues={() => api.setHistorySettings({ retentionDays })}
      invalidatedTopics={['history']}
    >
      <Radio.Group label="Keep the history of all calendars" {...form.getInputProps('mode')}>
        <Stack gap="xs" mt="xs">
          <Radio value="indefinite" label="Indefinitely" />
          <Radio value="limited" label="For a limited time" />
        </Stack>
      </Radio.Group>
      {isLimited && <TextInput label="Days" inputMode="numeric" {...form.getInputProps('retentionDays')} />}
      {retentionDays !== null && retentionDays < (savedDays ?? Infinity) && (
        <Alert color="yellow" py="xs">
          Changes from before {formatDate(addToDate(getToday(), { days: -retentionDays }))} will be
          permanently deleted within ten minutes.
        </Alert>
      )}
    </DialogForm>
  );
}
