import { Group, Select } from '@mantine/core';
import type { ClientFormProps } from './client-values.ts';

const MODE_OPTIONS = [
  { value: 'up', label: 'Up' },
  { value: 'nearest', label: 'Nearest' },
  { value: 'down', label: 'Down' },
];
const PER_OPTIONS = [
  { value: 'entry', label: 'Entry' },
  { value: 'day', label: 'Day' },
];

function getMinuteOptions(storedMinutes: number) {
  return [...new Set([0, 1, 5, 6, 10, 15, 30, 60, storedMinutes])].map((minutes) => ({
    value: String(minutes),
    label: minutes ? `${minutes} min` : 'None',
  }));
}

export function RoundingFields({ form }: ClientFormProps) {
  const disabled = form.values.rounding.minutes === '0';
  return (
    <Group grow gap="xs">
      <Select
        label="Rounding"
        data={getMinuteOptions(Number(form.getInitialValues().rounding.minutes))}
        {...form.getInputProps('rounding.minutes')}
      />
      <Select
        label="Direction"
        data={MODE_OPTIONS}
        disabled={disabled}
        {...form.getInputProps('rounding.mode')}
      />
      <Select
        label="Once per"
        data={PER_OPTIONS}
        disabled={disabled}
        {...form.getInputProps('rounding.per')}
      />
    </Group>
  );
}
