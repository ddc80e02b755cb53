import { Autocomplete, Checkbox, Group } from '@mantine/core';
import { useSettings } from './settings.ts';

interface Props {
  getInputProps(field: 'client' | 'project' | 'billable', options?: { type: 'checkbox' }): object;
  /** Client and project names to suggest in addition to those in the timesheet settings. */
  existingAssignments?: { client: string | null; project: string | null }[];
  disabled?: boolean;
}

const getUniqueSortedNames = (names: (string | null | undefined)[]) =>
  [...new Set(names.filter(Boolean) as string[])].sort();

export function AssignmentFields({ getInputProps, existingAssignments = [], disabled }: Props) {
  const { clients = [], rules = [] } = useSettings().data ?? {};
  const assignments = [...rules, ...existingAssignments];
  const commonProps = { limit: 20, disabled, openOnFocus: false, autoComplete: 'off' };
  return (
    <>
      <Group grow align="flex-start">
        <Autocomplete
          {...commonProps}
          label="Client"
          placeholder="Pick or type"
          data-autofocus
          data={getUniqueSortedNames([
            ...clients.map(({ name }) => name),
            ...assignments.map(({ client }) => client),
          ])}
          {...getInputProps('client')}
        />
        <Autocomplete
          {...commonProps}
          label="Project"
          placeholder="Optional"
          data={getUniqueSortedNames(assignments.map(({ project }) => project))}
          {...getInputProps('project')}
        />
      </Group>
      <Checkbox label="Billable" disabled={disabled} {...getInputProps('billable', { type: 'checkbox' })} />
    </>
  );
}
