import type { Period } from '@calbus/protocol';
import { Button, Group, SimpleGrid, TextInput } from '@mantine/core';
import { useForm } from '@mantine/form';
import { CalendarRange } from 'lucide-react';
import { addToDate, getToday } from '../format/dates.ts';
import { formatMonth, formatPeriod } from '../format/times.ts';
import { closeDialog, DialogForm, openDialog } from '../ui/dialog-form.tsx';
import { IconButton } from '../ui/icon-button.tsx';
import { PeriodStepper } from '../ui/period-stepper.tsx';
import { createUnitPeriod, findPeriodUnit, PERIOD_UNITS, shiftPeriod } from './period.ts';

interface Props {
  period: Period;
  onChange(period: Period): void;
}

function PresetButtons({ onChange }: Pick<Props, 'onChange'>) {
  const renderButtons = (label: string, stepCount: number) =>
    PERIOD_UNITS.map((unit) => (
      <Button
        key={unit}
        size="xs"
        variant="default"
        px={4}
        onClick={() => {
          onChange(shiftPeriod(createUnitPeriod(unit, getToday()), stepCount));
          closeDialog();
        }}
      >
        {label} {unit}
      </Button>
    ));
  return (
    <SimpleGrid cols={PERIOD_UNITS.length} spacing="xs">
      {renderButtons('This', 0)}
      {renderButtons('Last', -1)}
    </SimpleGrid>
  );
}

function DateRangeForm({ period, onChange }: Props) {
  const form = useForm({
    initialValues: { firstDay: period.from, lastDay: addToDate(period.to, { days: -1 }) },
    validate: {
      lastDay: (lastDay, { firstDay }) => (lastDay < firstDay ? 'This is before the first day' : null),
    },
  });
  const dateInputProps = { type: 'date', required: true, min: '1900-01-01', max: '8999-12-30' };
  return (
    <DialogForm
      form={form}
      invalidatedTopics={[]}
      submitLabel="Show"
      saveValues={async ({ firstDay, lastDay }) =>
        onChange({ from: firstDay, to: addToDate(lastDay, { days: 1 }) })
      }
    >
      <PresetButtons onChange={onChange} />
      <Group grow align="flex-start">
        <TextInput label="First day" data-autofocus {...dateInputProps} {...form.getInputProps('firstDay')} />
        <TextInput label="Last day" {...dateInputProps} {...form.getInputProps('lastDay')} />
      </Group>
    </DialogForm>
  );
}

export function PeriodPicker({ period, onChange }: Props) {
  const unit = findPeriodUnit(period) ?? 'period';
  const label = unit === 'month' ? formatMonth(period.from) : formatPeriod(period.from, period.to);
  return (
    <Group gap={6} wrap="nowrap">
      <PeriodStepper
        unit={unit}
        label={label}
        onStep={(stepCount) => onChange(shiftPeriod(period, stepCount))}
      />
      <IconButton
        label="Choose other dates"
        onClick={() =>
          openDialog('Choose other dates', <DateRangeForm period={period} onChange={onChange} />)
        }
      >
        <CalendarRange />
      </IconButton>
    </Group>
  );
}
