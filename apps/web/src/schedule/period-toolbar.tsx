import { Button, Group, SegmentedControl } from '@mantine/core';
import { addToDate } from '../format/dates.ts';
import { PeriodStepper } from '../ui/period-stepper.tsx';
import { DatePicker } from './date-picker.tsx';
import { getViewRange, VIEWS, type View } from './views.ts';

const VIEW_OPTIONS = VIEWS.map((value) => ({
  value,
  label: value.replace(/./, (firstLetter) => firstLetter.toUpperCase()),
}));

interface Props {
  view: View;
  date: string;
  /** A null `date` stands for today. */
  onChange(values: { view?: string; date?: string | null }): void;
}

export function PeriodToolbar({ view, date, onChange }: Props) {
  const { label, unit } = getViewRange(view, date);
  return (
    <Group justify="space-between" gap="sm">
      <PeriodStepper
        unit={unit}
        label={label}
        onStep={(stepCount) => onChange({ date: addToDate(date, { [`${unit}s`]: stepCount }) })}
      />
      <Group gap="xs">
        <DatePicker date={date} onChange={(nextDate) => onChange({ date: nextDate })} />
        <Button variant="default" onClick={() => onChange({ date: null })}>
          Today
        </Button>
        <SegmentedControl
          aria-label="View"
          flex="1 0 auto"
          data={VIEW_OPTIONS}
          value={view}
          onChange={(nextView) => onChange({ view: nextView })}
        />
      </Group>
    </Group>
  );
}
