import { Anchor, Autocomplete, Box, Divider, Group, Select, TextInput } from '@mantine/core';
import { X } from 'lucide-react';
import { Fragment } from 'react';
import { getToday } from '../format/dates.ts';
import { IconButton } from '../ui/icon-button.tsx';
import { getRateLabel, hasDayRate } from './client-validators.ts';
import { type ClientFormProps, type RateValues, toRateValues } from './client-values.ts';
import { isSameClientName } from './clients.ts';
import { DEFAULT_HALF_DAY_MINUTES } from './defaults.ts';
import { DurationInput } from './duration-input.tsx';
import { formatMinutes } from './durations.ts';
import { useSettings } from './settings.ts';

const UNIT_OPTIONS = [
  { value: 'hourly', label: 'Hour' },
  { value: 'daily', label: 'Day' },
];

function RateRow({ form, index }: ClientFormProps & { index: number }) {
  const { name, rates } = form.values;
  const rate = rates[index] as RateValues;
  const [initialRate] = form.getInitialValues().rates;
  const hasScopeFields =
    rates.length > 1 || [rate, initialRate].some((candidate) => candidate?.from || candidate?.project);
  const projectNames = (useSettings().data?.rules ?? []).flatMap(({ client = '', project }) =>
    project && isSameClientName(client, name) ? project : [],
  );
  return (
    <>
      <Group gap="xs" align="flex-start" wrap="nowrap">
        <TextInput
          flex={1}
          label={getRateLabel(rate)}
          inputMode="decimal"
          placeholder={rate.unit === 'daily' ? '960.00' : '120.00'}
          data-autofocus={Object.keys(form.errors).length === 0 || undefined}
          {...form.getInputProps(`rates.${index}.amount`)}
        />
        <Select w={100} label="Per" data={UNIT_OPTIONS} {...form.getInputProps(`rates.${index}.unit`)} />
        {rates.length > 1 && (
          <Box mt={28}>
            <IconButton label="Remove this rate" onClick={() => form.removeListItem('rates', index)}>
              <X />
            </IconButton>
          </Box>
        )}
      </Group>
      {hasScopeFields && (
        <Group grow gap="xs" align="flex-start">
          <Autocomplete
            label="Project"
            placeholder="All projects"
            autoComplete="off"
            data={[...new Set(projectNames)]}
            {...form.getInputProps(`rates.${index}.project`)}
          />
          <TextInput label="From" type="date" {...form.getInputProps(`rates.${index}.from`)} />
        </Group>
      )}
    </>
  );
}

export function RateFields({ form }: ClientFormProps) {
  const { rates } = form.values;
  const renderAddButton = (label: string, from?: string) => (
    <Anchor
      component="button"
      type="button"
      size="xs"
      mih={24}
      onClick={() =>
        form.insertListItem('rates', { ...toRateValues({ from }), unit: rates.at(-1)?.unit ?? 'hourly' })
      }
    >
      {label}
    </Anchor>
  );
  return (
    <>
      {rates.map((_, index) => (
        // `index` is the key because the form addresses its rows by index.
        <Fragment key={index}>
          <RateRow form={form} index={index} />
          {rates.length > 1 && <Divider />}
        </Fragment>
      ))}
      <Group gap="0 20px" mt={-6}>
        {renderAddButton('Add a rate that starts on a date', getToday())}
        {renderAddButton('Add a rate for a project')}
      </Group>
      {hasDayRate(form.values) && (
        <DurationInput
          label="Half a day is up to"
          placeholder={formatMinutes(DEFAULT_HALF_DAY_MINUTES)}
          description="A day with more time is a whole day."
          defaultUnit="hours"
          {...form.getInputProps('halfDayMinutes')}
        />
      )}
    </>
  );
}
