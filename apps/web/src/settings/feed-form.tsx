import type { PublishedFeed } from '@calbus/protocol';
import { Alert, Checkbox, NumberInput, SimpleGrid, TextInput } from '@mantine/core';
import { useForm } from '@mantine/form';
import { api } from '../api/client.ts';
import { CalendarSelect } from '../ui/calendar-select.tsx';
import { DialogForm } from '../ui/dialog-form.tsx';
import { hasDeletedCalendar } from './feed-status.ts';
import { getChangedFields, validateName, validateSelection } from './form-values.ts';
import { openSecretDialog } from './secret-dialog.tsx';

const MAX_DAYS = 3660;

const toFormValues = (feed?: PublishedFeed) => ({
  name: feed?.name ?? '',
  calendars: feed?.calendars ?? [],
  q: feed?.q ?? '',
  details: feed?.details ?? false,
  pastDays: feed?.pastDays ?? 90,
  futureDays: feed?.futureDays ?? 400,
});

type FormValues = ReturnType<typeof toFormValues>;

const toSettings = (values: FormValues) => ({
  ...values,
  name: values.name.trim(),
  q: values.q.trim() || null,
});

const validateDayCount = (dayCount: number) =>
  Number.isInteger(dayCount) && dayCount >= 0 && dayCount <= MAX_DAYS
    ? null
    : `Enter a whole number from 0 to ${MAX_DAYS}`;

/** Resolves to the URL of a new feed, or to undefined after updating `feed`. */
async function saveFeed(values: FormValues, feed?: PublishedFeed): Promise<string | undefined> {
  if (!feed) return (await api.addPublishedFeed(toSettings(values))).url;
  await api.updatePublishedFeed({
    feedId: feed.id,
    ...getChangedFields(toSettings(toFormValues(feed)), toSettings(values)),
    ...(hasDeletedCalendar(feed) && { calendars: values.calendars }),
  });
  return undefined;
}

/** Edits `feed`, or publishes a new one. */
export function FeedForm({ feed }: { feed?: PublishedFeed }) {
  const form = useForm({
    initialValues: toFormValues(feed),
    validate: {
      name: validateName,
      calendars: validateSelection,
      pastDays: validateDayCount,
      futureDays: validateDayCount,
    },
  });
  return (
    <DialogForm
      form={form}
      saveValues={(values) => saveFeed(values, feed)}
      invalidatedTopics={['feeds']}
      submitLabel={feed ? 'Save' : 'Publish'}
      onSaved={(url) => url && openSecretDialog("Your feed's link", 'Anyone who has it can subscribe.', url)}
    >
      <TextInput
        label="Name"
        description="Subscribers see it."
        required
        data-autofocus
        {...form.getInputProps('name')}
      />
      <CalendarSelect
        label="Calendars"
        description={feed && 'The link stays the same. Time that is in none of these shows as free.'}
        withAsterisk
        {...form.getInputProps('calendars')}
      />
      <TextInput label="Only events that mention" placeholder="Optional" {...form.getInputProps('q')} />
      <SimpleGrid cols={2}>
        <NumberInput label="Days before today" hideControls {...form.getInputProps('pastDays')} />
        <NumberInput label="Days after today" hideControls {...form.getInputProps('futureDays')} />
      </SimpleGrid>
      <Checkbox
        label="Show titles, places and notes"
        description="Otherwise every event is just “Busy”."
        {...form.getInputProps('details', { type: 'checkbox' })}
      />
      {feed && !feed.details && form.values.details && (
        <Alert color="yellow">Everyone who already has the link will see these details.</Alert>
      )}
    </DialogForm>
  );
}
