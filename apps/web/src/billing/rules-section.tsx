import type { TimesheetRule } from '@calbus/protocol';
import { Button, Group, Text } from '@mantine/core';
import { ArrowUp, Pencil, Trash2, WandSparkles } from 'lucide-react';
import { useCanWrite } from '../sign-in/session.ts';
import { AddButton } from '../ui/add-button.tsx';
import { openDialog } from '../ui/dialog-form.tsx';
import { EmptyState } from '../ui/empty-state.tsx';
import { IconButton } from '../ui/icon-button.tsx';
import { type Column, PagedTable } from '../ui/paged-table.tsx';
import { Section } from '../ui/section.tsx';
import type { RuleRef } from './rule-changes.ts';
import { RuleForm } from './rule-form.tsx';
import { MoveRuleForm, RemoveRuleForm } from './rule-list-forms.tsx';
import { formatRuleAssignment, useRuleCalendarLookup, useRuleConditionFormatter } from './rules.ts';

const openEditDialog = (target: RuleRef) => openDialog('Edit rule', <RuleForm target={target} />);

function RuleActions({ target, rules }: { target: RuleRef; rules: TimesheetRule[] }) {
  const openMoveDialog = () =>
    openDialog(
      'Move this rule up',
      <MoveRuleForm target={target} earlierRules={rules.slice(0, target.index)} />,
    );
  return (
    <>
      {target.index > 0 && (
        <IconButton label="Move this rule up" onClick={openMoveDialog}>
          <ArrowUp />
        </IconButton>
      )}
      <IconButton label="Edit this rule" onClick={() => openEditDialog(target)}>
        <Pencil />
      </IconButton>
      <IconButton
        label="Remove this rule"
        onClick={() => openDialog('Remove this rule?', <RemoveRuleForm target={target} />)}
      >
        <Trash2 />
      </IconButton>
    </>
  );
}

export function RulesSection({ rules }: { rules: TimesheetRule[] }) {
  const canWrite = useCanWrite();
  const formatCondition = useRuleConditionFormatter();
  const findCalendar = useRuleCalendarLookup();

  function renderRule(target: RuleRef) {
    const { rule } = target;
    const isCalendarMissing = rule.match?.calendar && findCalendar(rule.match.calendar).isMissing;
    return (
      <>
        <Text fw={500}>{formatCondition(rule)}</Text>
        <Group gap="0 8px">
          <Text size="xs" c="dimmed" miw={0}>
            {formatRuleAssignment(rule)}
            {isCalendarMissing && ' · Matches nothing'}
          </Text>
          {isCalendarMissing && canWrite && (
            <Button size="compact-xs" h={24} px={8} variant="light" onClick={() => openEditDialog(target)}>
              Repair
            </Button>
          )}
        </Group>
      </>
    );
  }

  const columns: Column<RuleRef>[] = [
    { title: 'Rule', kind: 'wide', renderCell: renderRule },
    {
      title: 'Actions',
      kind: 'actions',
      renderCell: (target) => canWrite && <RuleActions target={target} rules={rules} />,
    },
  ];
  return (
    <Section
      title="Rules"
      description="For events without a listed client’s tag. The first rule that matches wins."
      actions={<AddButton label="Add a rule" form={<RuleForm />} />}
    >
      {rules.length > 0 ? (
        <PagedTable
          label="Rules"
          rows={rules.map((rule, index) => ({ rule, index }))}
          columns={columns}
          getRowKey={({ index }) => index}
        />
      ) : (
        <EmptyState Icon={WandSparkles} title="No rules yet">
          The quickest way to make one is to press Assign on an entry in the timesheet.
        </EmptyState>
      )}
    </Section>
  );
}
