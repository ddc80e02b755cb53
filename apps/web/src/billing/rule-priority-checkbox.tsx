import { Checkbox, type CheckboxProps } from '@mantine/core';

export function RulePriorityCheckbox(props: CheckboxProps) {
  return (
    <Checkbox
      label="Put it before my other rules"
      description="It then also takes the time that they assign."
      {...props}
    />
  );
}
