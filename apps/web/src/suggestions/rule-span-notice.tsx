import type { RuleSpanWarning } from '@calbus/protocol';
import { Button } from '@mantine/core';
import { RuleForm } from '../billing/rule-form.tsx';
import { formatRuleAssignment, useRuleConditionFormatter } from '../billing/rules.ts';
import { useSettings } from '../billing/settings.ts';
import { formatPlural } from '../format/numbers.ts';
import { LOCALE } from '../format/times.ts';
import { useCanWrite } from '../sign-in/session.ts';
import { openDialog } from '../ui/dialog-form.tsx';
import { Notice } from '../ui/notice.tsx';

const listFormat = new Intl.ListFormat(LOCALE);

export function RuleSpanNotice({ warning: { ruleIndex: index, domains } }: { warning: RuleSpanWarning }) {
  const canWrite = useCanWrite();
  const formatCondition = useRuleConditionFormatter();
  const rule = useSettings().data?.rules[index];
  if (!rule) return null;
  const domainTexts = domains.map(({ domain, client, entryCount }) => {
    const details = [client, formatPlural(entryCount, 'entry', 'entries')];
    return `${domain} (${details.filter(Boolean).join(', ')})`;
  });
  const editButton = (
    <Button
      size="xs"
      variant="default"
      onClick={() => openDialog('Edit rule', <RuleForm target={{ rule, index }} />)}
    >
      Edit the rule
    </Button>
  );
  return (
    <Notice color="yellow" action={canWrite && editButton}>
      <b>A rule may bill the wrong client.</b> {formatCondition(rule)} → {formatRuleAssignment(rule)}. It
      matches meetings with {listFormat.format(domainTexts)}.
    </Notice>
  );
}
