import type { TimesheetRule } from '@calbus/protocol';
import { Text } from '@mantine/core';
import { formatCount, formatPlural } from '../format/numbers.ts';
import { LOCALE } from '../format/times.ts';
import { Notice } from '../ui/notice.tsx';
import { formatRuleAssignment, useRuleConditionFormatter } from './rules.ts';
import type { ProposalPreview } from './use-rule-preview.ts';

const MAX_NAMED_RULES = 3;
const MAX_NAMED_DOMAINS = 4;

const listFormat = new Intl.ListFormat(LOCALE);

const formatEntryCount = (entryCount: number): string => formatPlural(entryCount, 'entry', 'entries');

function formatShadowWarning({ matches }: ProposalPreview, formatRule: (index: number) => string) {
  if (!matches) return undefined;
  const { entryCount, shadowedBy, unreachableAfter } = matches;
  if (unreachableAfter !== null)
    return `This rule will never apply, because an earlier rule hides it: ${formatRule(unreachableAfter)}.`;
  if (shadowedBy.length === 0) return undefined;
  const shadowedCount = shadowedBy.reduce((sum, rule) => sum + rule.entryCount, 0);
  const ruleTexts = shadowedBy.slice(0, MAX_NAMED_RULES).map(({ ruleIndex }) => formatRule(ruleIndex));
  if (shadowedBy.length > MAX_NAMED_RULES)
    ruleTexts.push(`${formatCount(shadowedBy.length - MAX_NAMED_RULES)} more`);
  const subject = shadowedBy.length === 1 ? 'An earlier rule hides' : 'Earlier rules hide';
  return `${subject} this one for ${formatCount(shadowedCount)} of the ${formatEntryCount(entryCount)} that it matches: ${ruleTexts.join('; ')}.`;
}

function formatLossWarning({ totals }: ProposalPreview): string | undefined {
  const losses = totals.flatMap(({ client, removedEntryCount, difference }) => {
    if (client === null) return [];
    if (removedEntryCount > 0) return `${formatEntryCount(removedEntryCount)} from ${client}`;
    return difference.billedMinutes < 0 ? `billed time from ${client}` : [];
  });
  return losses.length > 0 ? `This takes ${listFormat.format(losses)}.` : undefined;
}

function formatSpanWarning({ matches }: ProposalPreview): string | undefined {
  const domains = matches?.spannedDomains ?? [];
  if (domains.length === 0) return undefined;
  const domainTexts = domains
    .slice(0, MAX_NAMED_DOMAINS)
    .map(({ domain, entryCount }) => `${domain} (${formatEntryCount(entryCount)})`);
  if (domains.length > MAX_NAMED_DOMAINS)
    domainTexts.push(`${formatCount(domains.length - MAX_NAMED_DOMAINS)} more`);
  return `This title is in meetings with what look like different clients: ${listFormat.format(domainTexts)}. A rule for each attendee domain keeps them apart.`;
}

function formatLockWarning({ lockDifferenceCount }: ProposalPreview): string | undefined {
  if (lockDifferenceCount === 0) return undefined;
  return `This affects ${formatEntryCount(lockDifferenceCount)} in locked periods. Locked totals stay, and differences are listed under Since locking.`;
}

export function RuleWarnings({ preview }: { preview: ProposalPreview }) {
  const formatCondition = useRuleConditionFormatter();

  function formatRule(index: number): string {
    const rule = preview.rules[index] as TimesheetRule;
    return `${formatCondition(rule)} → ${formatRuleAssignment(rule)}`;
  }

  const warnings = [
    formatSpanWarning(preview),
    formatLossWarning(preview),
    formatShadowWarning(preview, formatRule),
    formatLockWarning(preview),
  ].filter(Boolean);
  const overriddenCount = preview.matches?.overriddenEntryCount ?? 0;
  return (
    <>
      {warnings.map((warning) => (
        <Notice key={warning} color="yellow">
          {warning}
        </Notice>
      ))}
      {overriddenCount > 0 && (
        <Text size="xs" c="dimmed">
          A title tag or a single change outranks the rule for {formatEntryCount(overriddenCount)}.
        </Text>
      )}
    </>
  );
}
