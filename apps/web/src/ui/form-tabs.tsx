import { Stack, Tabs } from '@mantine/core';
import type { FormErrors } from '@mantine/form';
import { CircleAlert } from 'lucide-react';
import { type ReactNode, useState } from 'react';

interface FormTab {
  /** A part of element IDs, so it has no spaces. */
  value: string;
  label: string;
  /** The top-level form fields that `content` renders. */
  fieldNames: string[];
  content: ReactNode;
}

/** Splits a form into tabs. After a failed validation, selects a tab that has an invalid field. */
export function FormTabs({ tabs, errors }: { tabs: FormTab[]; errors: FormErrors }) {
  const errorPaths = Object.keys(errors);
  const invalidValues = tabs
    .filter(({ fieldNames }) => errorPaths.some((path) => fieldNames.includes(path.split('.')[0] as string)))
    .map(({ value }) => value);
  // The last value is selected. Visited tabs stay mounted, so that `DialogForm` finds their fields' labels.
  const [visitedValues, setVisitedValues] = useState([invalidValues[0] ?? tabs[0]?.value]);
  const selectedValue = visitedValues.at(-1);
  const selectTab = (value: string | null | undefined) =>
    value && setVisitedValues((values) => [...values.filter((other) => other !== value), value]);

  const [previousErrors, setPreviousErrors] = useState(errors);
  if (errors !== previousErrors) {
    setPreviousErrors(errors);
    // Typing clears a field's error, which must not change the tab.
    const isErrorCleared =
      errorPaths.length < Object.keys(previousErrors).length &&
      errorPaths.every((path) => path in previousErrors);
    if (!isErrorCleared && !invalidValues.includes(selectedValue as string)) selectTab(invalidValues[0]);
  }

  const errorIcon = (
    <CircleAlert size={14} color="var(--mantine-color-error)" role="img" aria-label="has errors" />
  );
  return (
    <Tabs value={selectedValue} onChange={selectTab} keepMountedMode="display-none">
      <Tabs.List mb="md">
        {tabs.map(({ value, label }) => (
          <Tabs.Tab
            key={value}
            value={value}
            px="xs"
            rightSection={invalidValues.includes(value) && errorIcon}
          >
            {label}
          </Tabs.Tab>
        ))}
      </Tabs.List>
      {tabs.map(({ value, content }) => (
        // The browser blocks the submit of an incomplete date, and cannot report one that is hidden.
        <Tabs.Panel key={value} value={value} onInvalidCapture={() => selectTab(value)}>
          {visitedValues.includes(value) && <Stack gap="sm">{content}</Stack>}
        </Tabs.Panel>
      ))}
    </Tabs>
  );
}
