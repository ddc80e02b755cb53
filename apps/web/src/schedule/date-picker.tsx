import { TextInput } from '@mantine/core';
import { useState } from 'react';

const MIN_DATE = '1000-01-01';
const MAX_DATE = '8999-12-31';

export function DatePicker({ date, onChange }: { date: string; onChange(date: string): void }) {
  // While a date is typed, the value is empty or has a partial year, such as 0020.
  const [incompleteValue, setIncompleteValue] = useState<string>();
  return (
    <TextInput
      type="date"
      aria-label="Go to date"
      flex="1 0 auto"
      min={MIN_DATE}
      max={MAX_DATE}
      value={incompleteValue ?? date}
      onChange={({ target: { value, validity } }) => {
        const isComplete = value !== '' && validity.valid;
        setIncompleteValue(isComplete ? undefined : value);
        if (isComplete) onChange(value);
      }}
      onBlur={() => setIncompleteValue(undefined)}
    />
  );
}
