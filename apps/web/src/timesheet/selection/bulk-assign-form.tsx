import type { Timesheet, TimesheetEntry } from '@calbus/protocol';
import { selectProject } from '@calbus/protocol/client-matching';
import { Text } from '@mantine/core';
import { useForm } from '@mantine/form';
import { AssignmentFields } from '../../billing/assignment-fields.tsx';
import { ASSIGNMENT_VALIDATORS } from '../../billing/validators.ts';
import { formatHours } from '../../format/numbers.ts';
import { DialogForm } from '../../ui/dialog-form.tsx';
import { DESCRIPTION_BELOW } from '../../ui/field-row.tsx';
import { getSourceKey, isBillableWithClient } from '../entries.ts';
import { LockedDayNotice, useListedClientName, useLockedDay } from '../locked-day.tsx';
import { sumValues } from '../totals.ts';
import type { ActionResult } from '../undo/undo-history.ts';
import { applyBulkEdit } from './bulk-edit.ts';

interface Props {
  timesheet: Timesheet;
  entries: TimesheetEntry[];
  onSaved(result: ActionResult): void;
}

/** Returns undefined unless all `values` are equal. */
const findCommonValue = <Value,>(values: Value[]): Value | undefined =>
  new Set(values).size === 1 ? values[0] : undefined;

export function BulkAssignForm({ timesheet, entries, onSaved }: Props) {
  const commonClient = findCommonValue(entries.map(({ client }) => client));
  const form = useForm({
    initialValues: {
      client: commonClient ?? '',
      // Undefined until the user edits it.
      project: undefined as string | undefined,
      billable: findCommonValue(entries.map(isBillableWithClient)),
    },
    validate: {
      project: (project) => ASSIGNMENT_VALIDATORS.project(project ?? ''),
      client: (client) => (client.trim() ? ASSIGNMENT_VALIDATORS.client(client) : 'Name a client'),
    },
  });
  const client = useListedClientName(form.values.client);
  const lockedDay = useLockedDay(client, [...new Set(entries.map(({ date }) => date))]);
  const { project, billable } = form.values;
  const commonProject = findCommonValue(entries.map((entry) => selectProject(entry, client, undefined)));
  const hasMultiDayEvent = new Set(entries.map(getSourceKey)).size < entries.length;

  const getInputProps = (field: keyof typeof form.values, options?: { type: 'checkbox' }) => ({
    ...form.getInputProps(field, options),
    ...(field === 'project' && {
      value: project ?? commonProject ?? '',
      description:
        project === undefined && commonProject === undefined && `Entries of ${client} keep their projects.`,
      inputWrapperOrder: DESCRIPTION_BELOW,
    }),
    ...(field === 'billable' && {
      checked: billable === true,
      indeterminate: billable === undefined,
      description: billable === undefined && 'Some are and some are not. Each stays as it is.',
    }),
  });

  return (
    <DialogForm
      form={form}
      saveValues={() =>
        applyBulkEdit(timesheet, entries, { type: 'assign', client, project: project?.trim(), billable })
      }
      invalidatedTopics={['timesheet']}
      onSaved={onSaved}
      submitLabel="Assign"
    >
      <AssignmentFields getInputProps={getInputProps} existingAssignments={timesheet.entries} />
      <Text size="xs" c="dimmed">
        This changes {formatHours(sumValues(entries.map(({ minutes }) => minutes)))} h, and adds no rule.
        {hasMultiDayEvent && ' An event that spans several days changes on all of them.'}
      </Text>
      {lockedDay && (
        <LockedDayNotice lockedDay={lockedDay}>
          Time on those days is listed under Since locking, and you can carry it forward under Review.
        </LockedDayNotice>
      )}
    </DialogForm>
  );
}
