import { Select, type SelectProps } from '@mantine/core';
import { useMemo } from 'react';
import { addToDate, getStartOfMonth, getToday } from '../format/dates.ts';
import { formatMonth } from '../format/times.ts';

/** The number of months that are offered before and after the current one. */
const MONTH_RANGE = 60;

/** Selects the first day of a month. Desktop Firefox and Safari have no month input. */
export function MonthSelect(props: SelectProps) {
  const options = useMemo(() => {
    const currentMonth = getStartOfMonth(getToday());
    const months = Array.from({ length: 2 * MONTH_RANGE + 1 }, (_, index) =>
      addToDate(currentMonth, { months: index - MONTH_RANGE }),
    );
    return [...new Set([...months, props.value || currentMonth])]
      .sort()
      .map((value) => ({ value, label: formatMonth(value) }));
  }, [props.value]);
  return <Select searchable autoSelectOnBlur nothingFoundMessage="No such month" data={options} {...props} />;
}
