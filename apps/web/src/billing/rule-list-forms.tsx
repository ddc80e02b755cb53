import type { TimesheetRule } from '@calbus/protocol';
import { Select, Text } from '@mantine/core';
import { useForm } from '@mantine/form';
import type { RuleRef } from './rule-changes.ts';
import { RuleDialogForm } from './rule-dialog-form.tsx';
import { formatRuleAssignment, useRuleConditionFormatter } from './rules.ts';

function RuleSummary({ rule }: { rule: TimesheetRule }) {
  const formatCondition = useRuleConditionFormatter();
  return (
    <Text fw={500}>
      {formatCondition(rule)} → {formatRuleAssignment(rule)}
    </Text>
  );
}

/** `earlierRules` are the rules before `target`, and not empty. */
export function MoveRuleForm({ target, earlierRules }: { target: RuleRef; earlierRules: TimesheetRule[] }) {
  const formatCondition = useRuleConditionFormatter();
  const form = useForm({ initialValues: { successorIndex: String(earlierRules.length - 1) } });
  const index = Number(form.values.successorIndex);
  const successor = { rule: earlierRules[index] as TimesheetRule, index };
  return (
    <RuleDialogForm form={form} proposal={{ change: { type: 'move', target, successor } }} submitLabel="Move">
      <RuleSummary rule={target.rule} />
      <Select
        label="Put it before"
        data={earlierRules.map((rule, ruleIndex) => ({
          value: String(ruleIndex),
          label: `${ruleIndex + 1}. ${formatCondition(rule)}`,
        }))}
        {...form.getInputProps('successorIndex')}
      />
    </RuleDialogForm>
  );
}

export function RemoveRuleForm({ target }: { target: RuleRef }) {
  const form = useForm({ initialValues: {} });
  return (
    <RuleDialogForm form={form} proposal={{ change: { type: 'remove', target } }} submitLabel="Remove">
      <RuleSummary rule={target.rule} />
      <Text>What it matched goes to the next rule that matches, or becomes unassigned.</Text>
    </RuleDialogForm>
  );
}
