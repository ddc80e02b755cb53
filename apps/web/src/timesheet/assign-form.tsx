import type { Timesheet } from '@calbus/client';
import type { AdjustedOccurrence } from '@calbus/protocol';
import { Button, Checkbox, Radio, Stack, TextInput } from '@mantine/core';
import { useForm } from '@mantine/form';
import { api } from '../api/client.ts';
import { useAction } from '../api/use-action.ts';
import { useCalendarNames } from '../api/use-calendars.ts';
import { AssignmentFields } from '../billing/assignment-fields.tsx';
import { DurationInput } from '../billing/duration-input.tsx';
import { formatMinutes, parseDuration, validateDuration } from '../billing/durations.ts';
import { RuleDialogForm } from '../billing/rule-dialog-form.tsx';
import { RulePriorityCheckbox } from '../billing/rule-priority-checkbox.tsx';
import { createRule } from '../billing/rules.ts';
import { useSettings } from '../billing/settings.ts';
import type { RuleProposal } from '../billing/use-rule-preview.ts';
import { ASSIGNMENT_VALIDATORS, validateText } from '../billing/validators.ts';
import { formatDay } from '../format/times.ts';
import { closeDialog } from '../ui/dialog-form.tsx';
import { createAssigningAdjustment, createNonAssigningAdjustment, type EventEntry } from './assign.ts';
import { isBillableWithClient } from './entries.ts';
import { LockedDayNotice, useLockedDay } from './locked-day.tsx';
import { hasOverridingTag } from './tags.ts';

type Scope = 'entry' | 'title' | 'calendar';

function toFormValues(entry: EventEntry, isTagged: boolean) {
  const title = entry.occurrence.summary?.trim().split('\n')[0] ?? '';
  const minutes = entry.adjustment?.minutes;
  return {
    client: entry.client ?? '',
    project: entry.project ?? '',
    billable: isBillableWithClient(entry),
    excluded: false,
    scope: (entry.client === null && title && !isTagged ? 'title' : 'entry') as Scope,
    title,
    minutes: minutes === undefined ? '' : formatMinutes(minutes),
    // A rule for a whole calendar is last by default, so that it takes no time from other rules.
    isFirstByScope: { title: entry.client !== null, calendar: false },
  };
}

type FormValues = ReturnType<typeof toFormValues>;

/** Returns the adjustment to save, or undefined if `entry` has none and needs none. */
function toAdjustedOccurrence(entry: EventEntry, values: FormValues): AdjustedOccurrence | undefined {
  const { scope, excluded, isFirstByScope } = values;
  // A rule that is last does not outrank whatever assigns `entry` now.
  const isAssignedByRule = scope !== 'entry' && (isFirstByScope[scope] || entry.client === null);
  const adjustment = {
    ...(isAssignedByRule ? createNonAssigningAdjustment : createAssigningAdjustment)(entry, values),
    minutes: excluded ? entry.adjustment?.minutes : parseDuration(values.minutes),
  };
  const isEmpty = Object.values(adjustment).every((value) => value === undefined);
  return isEmpty && !entry.adjustment ? undefined : { occurrence: entry.occurrence, adjustment };
}

function toRuleProposal(entry: EventEntry, values: FormValues): RuleProposal | undefined {
  const { scope, title, isFirstByScope } = values;
  if (scope === 'entry') return undefined;
  const match = scope === 'title' ? { titleWords: title.trim() } : { calendar: entry.occurrence.calendarId };
  const isFirst = isFirstByScope[scope];
  return {
    change: { type: 'add', rule: createRule(match, values), isFirst, replacesSameMatch: isFirst },
    adjusted: toAdjustedOccurrence(entry, values),
    lastDate: entry.date,
  };
}

export function AssignForm({ timesheet, entry }: { timesheet: Timesheet; entry: EventEntry }) {
  const { occurrence, adjustment } = entry;
  const { clients = [], rules = [] } = useSettings().data ?? {};
  const isTagged = hasOverridingTag(entry, clients);
  const calendarName = useCalendarNames()[occurrence.calendarId];
  const form = useForm({
    initialValues: toFormValues(entry, isTagged),
    validateInputOnBlur: ['minutes'],
    validate: {
      ...ASSIGNMENT_VALIDATORS,
      client: (client, { scope, excluded }) =>
        scope !== 'entry' && !excluded && !client.trim()
          ? 'Name a client'
          : ASSIGNMENT_VALIDATORS.client(client),
      title(text, { scope }) {
        if (scope !== 'title') return null;
        return text.trim() ? validateText('“Title has the words”', text) : 'Give some words to look for';
      },
      minutes: (text, { excluded }) => (excluded || !text.trim() ? null : validateDuration(text, 0)),
    },
  });
  const undoMutation = useAction(() => api.adjustOccurrence({ occurrence, adjustment: {} }), {
    invalidatedTopics: ['timesheet'],
    onSuccess: closeDialog,
  });
  const { scope, excluded, client } = form.values;
  const lockedDay = useLockedDay(client, [entry.date]);

  async function saveAdjustment(): Promise<void> {
    const adjusted = toAdjustedOccurrence(entry, form.values);
    if (adjusted) await api.adjustOccurrence(adjusted);
  }

  return (
    <RuleDialogForm
      form={form}
      proposal={form.isValid() ? toRuleProposal(entry, form.values) : undefined}
      saveOtherValues={saveAdjustment}
      secondaryAction={
        adjustment && (
          <Button variant="subtle" loading={undoMutation.isPending} onClick={() => undoMutation.mutate()}>
            Undo my changes
          </Button>
        )
      }
    >
      <AssignmentFields
        getInputProps={form.getInputProps}
        existingAssignments={timesheet.entries}
        disabled={excluded}
      />
      <Checkbox label="Not work: leave it out" {...form.getInputProps('excluded', { type: 'checkbox' })} />
      {!excluded && (
        <DurationInput
          label="Minutes it really took"
          placeholder="As in the calendar"
          description={scope !== 'entry' && `For the entry on ${formatDay(entry.date)} alone.`}
          {...form.getInputProps('minutes')}
        />
      )}
      <Radio.Group
        label="Apply to"
        description={isTagged && 'The tag in its title outranks rules, so it can only be changed alone.'}
        {...form.getInputProps('scope')}
      >
        <Stack gap="xs" mt={6}>
          <Radio value="entry" label={`Only this entry, on ${formatDay(entry.date)}`} />
          <Radio value="title" label="Everything with a title like it, past and future" disabled={isTagged} />
          {calendarName !== undefined && (
            <Radio value="calendar" label={`Everything in “${calendarName}”`} disabled={isTagged} />
          )}
        </Stack>
      </Radio.Group>
      {scope === 'title' && (
        <TextInput
          label="Title has the words"
          description="Use fewer words to catch more."
          {...form.getInputProps('title')}
        />
      )}
      {scope !== 'entry' && rules.length > 0 && (
        <RulePriorityCheckbox {...form.getInputProps(`isFirstByScope.${scope}`, { type: 'checkbox' })} />
      )}
      {scope === 'entry' && lockedDay && (
        <LockedDayNotice lockedDay={lockedDay}>
          The change is listed under Since locking, and you can carry it forward under Review.
        </LockedDayNotice>
      )}
    </RuleDialogForm>
  );
}
