import { TextInput, type TextInputProps } from '@mantine/core';
import { type DefaultUnit, formatMinutes, parseDuration } from './durations.ts';

/** A text field that shows how its value is parsed. The form validates it with `validateDuration`. */
export function DurationInput({
  defaultUnit,
  description,
  ...inputProps
}: TextInputProps & { defaultUnit?: DefaultUnit }) {
  const minutes = parseDuration(String(inputProps.value ?? ''), defaultUnit);
  const hint = minutes === undefined ? 'Such as 1:30, 1.5 or 90m.' : `Read as ${formatMinutes(minutes)}.`;
  return (
    <TextInput
      autoComplete="off"
      inputWrapperOrder={['label', 'input', 'error', 'description']}
      description={
        <>
          <span aria-live="polite">{inputProps.error ? '' : hint}</span> {description}
        </>
      }
      {...inputProps}
    />
  );
}
