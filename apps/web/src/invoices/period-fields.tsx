import type { Period } from '@calbus/protocol';
import { Group, TextInput } from '@mantine/core';
import { validateDate } from '../billing/validators.ts';
import { addToDate } from '../format/dates.ts';

interface PeriodValues {
  from: string;
  lastDay: string;
}

export const toPeriodValues = ({ from, to }: Period): PeriodValues => ({
  from,
  lastDay: addToDate(to, { days: -1 }),
});

export const toPeriod = ({ from, lastDay }: PeriodValues): Period => ({
  from,
  to: addToDate(lastDay, { days: 1 }),
});

export const PERIOD_VALIDATORS = {
  from: (from: string) => validateDate('First day', from),
  lastDay: (lastDay: string, { from }: PeriodValues) =>
    validateDate('Last day', lastDay) ?? (lastDay < from ? 'This is before the first day' : null),
};

export function PeriodFields({ getInputProps }: { getInputProps(field: keyof PeriodValues): object }) {
  return (
    <Group grow align="flex-start" gap="xs">
      <TextInput label="First day" type="date" {...getInputProps('from')} />
      <TextInput label="Last day" type="date" {...getInputProps('lastDay')} />
    </Group>
  );
}
