import { Select, type SelectProps } from '@mantine/core';
import { useCalendarNames } from '../api/use-calendars.ts';
import { useRuleCalendarLookup } from './rules.ts';

/** `value` may also be a calendar's name or a deleted calendar's ID, which then gets an option of its own. */
export function RuleCalendarSelect(props: SelectProps) {
  const findCalendar = useRuleCalendarLookup();
  const { value } = props;
  const calendar = value ? findCalendar(value) : undefined;
  const labelsByValue = {
    ...(value && { [value]: calendar?.name ?? (calendar?.isMissing ? 'A deleted calendar' : '…') }),
    ...useCalendarNames(),
  };
  return (
    <Select
      label="Calendar"
      placeholder="Any"
      searchable
      clearable
      limit={50}
      data={Object.entries(labelsByValue).map(([optionValue, label]) => ({ value: optionValue, label }))}
      {...props}
      error={props.error || (calendar?.isMissing && 'Choose another calendar, or clear this')}
    />
  );
}
