import { MultiSelect, type MultiSelectProps } from '@mantine/core';
import { useMemo } from 'react';
import { useCalendarNames } from '../api/use-calendars.ts';

export function CalendarSelect(props: MultiSelectProps) {
  const calendarNames = useCalendarNames();
  const options = useMemo(
    () => Object.entries(calendarNames).map(([value, label]) => ({ value, label })),
    [calendarNames],
  );
  return (
    <MultiSelect searchable limit={50} nothingFoundMessage="No such calendar" data={options} {...props} />
  );
}
