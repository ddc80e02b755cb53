import type { TimesheetRule } from '@calbus/protocol';
import { Checkbox, Divider, Group, Select, TextInput } from '@mantine/core';
import { useForm } from '@mantine/form';
import { AssignmentFields } from './assignment-fields.tsx';
import { RuleCalendarSelect } from './rule-calendar-select.tsx';
import type { RuleChange, RuleRef } from './rule-changes.ts';
import { RuleDialogForm } from './rule-dialog-form.tsx';
import { RulePriorityCheckbox } from './rule-priority-checkbox.tsx';
import { createRule, omitEmptyFields } from './rules.ts';
import { useSettings } from './settings.ts';
import { ASSIGNMENT_VALIDATORS, createTextValidator } from './validators.ts';

type ShowAs = NonNullable<NonNullable<TimesheetRule['match']>['showAs']>;

const SHOW_AS_OPTIONS: { value: ShowAs; label: string }[] = [
  { value: 'busy', label: 'Busy' },
  { value: 'tentative', label: 'Tentative' },
  { value: 'free', label: 'Free' },
];

function toFormValues({ match, ...assignment }: TimesheetRule = {}) {
  return {
    match: {
      titleWords: '',
      title: '',
      category: '',
      attendeeDomain: '',
      calendar: null as string | null,
      showAs: null as ShowAs | null,
      ...match,
    },
    ...{ client: '', project: '', billable: true, excluded: false, ...assignment },
    isFirst: false,
  };
}

type FormValues = ReturnType<typeof toFormValues>;

function toRule({ match: { showAs, ...match }, ...assignment }: FormValues, storedRule?: TimesheetRule) {
  // Leading and trailing spaces are significant in a substring, so an unedited `title` is not trimmed.
  const uneditedTitle = match.title === storedRule?.match?.title && { title: match.title };
  return createRule({ ...omitEmptyFields(match), ...uneditedTitle, ...(showAs && { showAs }) }, assignment);
}

const hasAssignment = ({ client, project, billable, excluded }: TimesheetRule): boolean =>
  Boolean(client || project || billable === false || excluded);

/** A stored rule that only keeps its matches unassigned may stay so, as long as it has a condition. */
function validateAssignment(rule: TimesheetRule, storedRule?: TimesheetRule): string | null {
  if (hasAssignment(rule)) return null;
  if (Object.keys(rule.match ?? {}).length === 0)
    return 'This rule is blank. Fill in a condition, and name a client or leave the time out';
  return storedRule && !hasAssignment(storedRule) ? null : 'Name a client, or leave the time out';
}

/** Adds a rule, or edits `target`. */
export function RuleForm({ target }: { target?: RuleRef }) {
  const ruleCount = useSettings().data?.rules.length ?? 0;
  const form = useForm({
    initialValues: toFormValues(target?.rule),
    // The error of `client` depends on other fields.
    onValuesChange: (): void => form.clearFieldError('client'),
    validate: {
      match: {
        titleWords: createTextValidator('“Title has the words”'),
        title: createTextValidator('“Title contains”'),
        attendeeDomain: createTextValidator('“A guest is from”'),
        category: createTextValidator('Category'),
      },
      ...ASSIGNMENT_VALIDATORS,
      client: (client, values) =>
        validateAssignment(toRule(values, target?.rule), target?.rule) ??
        ASSIGNMENT_VALIDATORS.client(client),
    },
  });
  const fields = { rule: toRule(form.values, target?.rule), isFirst: form.values.isFirst };
  const change: RuleChange = target ? { type: 'edit', target, ...fields } : { type: 'add', ...fields };

  return (
    <RuleDialogForm form={form} proposal={form.isValid() ? { change } : undefined}>
      <Divider label="When all that you fill in holds" labelPosition="left" />
      <Group grow align="flex-start">
        <TextInput
          label="Title has the words"
          description="Whole words: “ING” is not in “planning”."
          inputWrapperOrder={['label', 'input', 'error', 'description']}
          data-autofocus
          {...form.getInputProps('match.titleWords')}
        />
        <TextInput
          label="Title contains"
          description="Any part: “plan” is found in “planning”."
          inputWrapperOrder={['label', 'input', 'error', 'description']}
          {...form.getInputProps('match.title')}
        />
      </Group>
      <Group grow align="flex-start">
        <TextInput
          label="A guest is from"
          placeholder="example.com"
          {...form.getInputProps('match.attendeeDomain')}
        />
        <Select
          label="Shown as"
          placeholder="Any"
          clearable
          data={SHOW_AS_OPTIONS}
          {...form.getInputProps('match.showAs')}
        />
      </Group>
      <Group grow align="flex-start">
        <RuleCalendarSelect {...form.getInputProps('match.calendar')} />
        <TextInput label="Category" {...form.getInputProps('match.category')} />
      </Group>
      <Divider label="Then" labelPosition="left" />
      <AssignmentFields getInputProps={form.getInputProps} disabled={form.values.excluded} />
      <Checkbox
        label="Leave it out of the timesheet"
        {...form.getInputProps('excluded', { type: 'checkbox' })}
      />
      {(target?.index ?? ruleCount) > 0 && (
        <RulePriorityCheckbox {...form.getInputProps('isFirst', { type: 'checkbox' })} />
      )}
    </RuleDialogForm>
  );
}
