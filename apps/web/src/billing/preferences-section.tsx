import type { TimesheetSettings } from '@calbus/protocol';
import { Button, Checkbox, Fieldset, Group, SimpleGrid, Stack, TagsInput, TextInput } from '@mantine/core';
import { useForm } from '@mantine/form';
import { notifications } from '@mantine/notifications';
import { useAction } from '../api/use-action.ts';
import { useLiveFormValues } from '../live/use-live-form-values.ts';
import { useCanWrite } from '../sign-in/session.ts';
import { Section } from '../ui/section.tsx';
import { TimeZoneSelect } from '../ui/time-zone-select.tsx';
import { DurationInput } from './duration-input.tsx';
import { parseDuration, validateDuration } from './durations.ts';
import { getEditedFields, SETTINGS_TOPICS, updateSettings } from './settings.ts';
import { createTextValidator, validateTextList } from './validators.ts';

const WEEKDAY_LABELS = { mon: 'Mon', tue: 'Tue', wed: 'Wed', thu: 'Thu', fri: 'Fri', sat: 'Sat', sun: 'Sun' };

function toFormValues(settings: TimesheetSettings) {
  const { author = '', timeZone = null, ownAddresses = [], me = ownAddresses } = settings;
  const { allDayHours, workingDays, ignoredTags } = settings;
  return { author, timeZone, me, allDayHours: String(allDayHours), workingDays, ignoredTags };
}

type FormValues = ReturnType<typeof toFormValues>;

/** Omits `ignoredTags`, which is merged per element. */
const toSettingsFields = ({ author, timeZone, me, allDayHours, workingDays }: FormValues) => ({
  author: author.trim() || undefined,
  timeZone: timeZone ?? undefined,
  me: me.length > 0 ? me : undefined,
  allDayHours: (parseDuration(allDayHours, 'hours') ?? 0) / 60,
  workingDays,
});

/** Writes only the differences between `base` and `edited`, so that changes from another tab are preserved. */
function savePreferences(base: FormValues, edited: FormValues) {
  const removedTags = base.ignoredTags.filter((tag) => !edited.ignoredTags.includes(tag));
  const addedTags = edited.ignoredTags
    .filter((tag) => !base.ignoredTags.includes(tag))
    .map((tag) => tag.replace(/^\[(.+)\]$/, '$1'));
  return updateSettings((settings) => ({
    ...getEditedFields(
      toSettingsFields(base),
      toSettingsFields(edited),
      toSettingsFields(toFormValues(settings)),
    ),
    ignoredTags: [
      ...new Set([...settings.ignoredTags.filter((tag) => !removedTags.includes(tag)), ...addedTags]),
    ],
  }));
}

function validateAddresses(addresses: string[], storedAddresses: string[]): string | null {
  const invalidAddress = addresses.find(
    (address) => !storedAddresses.includes(address) && !/^[^\s@]+@[^\s@]+$/.test(address),
  );
  if (invalidAddress) return `Your email addresses include “${invalidAddress}”, which is not an address`;
  return validateTextList('Your email addresses', addresses, 100);
}

export function PreferencesSection({ settings }: { settings: TimesheetSettings }) {
  const canWrite = useCanWrite();
  const form = useForm({
    initialValues: toFormValues(settings),
    validateInputOnBlur: ['allDayHours'],
    validate: {
      author: createTextValidator('Your name or business'),
      me: (addresses) => validateAddresses(addresses, settings.me ?? []),
      ignoredTags: (tags) => validateTextList('Tags that are not clients', tags, 1000),
      allDayHours: (text) => (text.trim() ? validateDuration(text, 0, 'hours') : null),
    },
  });
  useLiveFormValues(form, toFormValues(settings));
  const saveMutation = useAction((values: FormValues) => savePreferences(form.getInitialValues(), values), {
    invalidatedTopics: SETTINGS_TOPICS,
    onSuccess(savedSettings) {
      form.setInitialValues(toFormValues(savedSettings));
      form.reset();
      notifications.show({ color: 'green', message: 'Your preferences are saved.' });
    },
  });
  return (
    <Section title="Preferences">
      <form onSubmit={form.onSubmit((values) => saveMutation.mutate(values))}>
        <Stack p="md" align="flex-start">
          <Fieldset variant="unstyled" w="100%" m={0} disabled={!canWrite}>
            <SimpleGrid cols={{ base: 1, sm: 2 }}>
              <TextInput
                label="Your name or business"
                description="Printed at the head of a PDF."
                {...form.getInputProps('author')}
              />
              <TimeZoneSelect
                label="Time zone"
                description="Where your days begin and end."
                placeholder="Default: your first calendar’s, or else UTC"
                clearable
                {...form.getInputProps('timeZone')}
              />
              <TagsInput
                label="Your email addresses"
                description="Meetings that these declined are left out."
                {...form.getInputProps('me')}
              />
              <TagsInput
                label="Tags that are not clients"
                description="Common ones, such as [EXTERNAL], are ignored already."
                {...form.getInputProps('ignoredTags')}
              />
              <DurationInput
                label="Hours in an all-day event"
                description="With 0, all-day events are left out."
                defaultUnit="hours"
                {...form.getInputProps('allDayHours')}
              />
              <Checkbox.Group
                label="Working days"
                description="An all-day event of several days counts only these."
                {...form.getInputProps('workingDays')}
              >
                <Group gap="sm" mt="sm">
                  {Object.entries(WEEKDAY_LABELS).map(([weekday, label]) => (
                    <Checkbox
                      key={weekday}
                      value={weekday}
                      label={label}
                      styles={{ label: { paddingLeft: 6 } }}
                    />
                  ))}
                </Group>
              </Checkbox.Group>
            </SimpleGrid>
          </Fieldset>
          {canWrite && (
            <Button type="submit" loading={saveMutation.isPending}>
              Save preferences
            </Button>
          )}
        </Stack>
      </form>
    </Section>
  );
}
