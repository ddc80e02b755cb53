import type { TimesheetRule } from '@calbus/protocol';
import { isEqualJson } from './settings.ts';

/** A rule and the index at which it was displayed. */
export interface RuleRef {
  rule: TimesheetRule;
  index: number;
}

export type RuleChange =
  | { type: 'add'; rule: TimesheetRule; isFirst: boolean; replacesSameMatch?: boolean }
  | { type: 'edit'; target: RuleRef; rule: TimesheetRule; isFirst: boolean }
  | { type: 'move'; target: RuleRef; successor: RuleRef }
  | { type: 'remove'; target: RuleRef };

/** Finds the rule by value, because rules have no IDs and another tab may have reordered them. */
function findRuleIndex(rules: TimesheetRule[], { rule, index }: RuleRef): number {
  if (isEqualJson(rules[index], rule)) return index;
  const currentIndex = rules.findIndex((candidate) => isEqualJson(candidate, rule));
  if (currentIndex < 0) throw new Error('This rule has been changed elsewhere. Reload the page to see it.');
  return currentIndex;
}

/** Returns the changed `rules`, and the index of the rule that was added, edited or moved. */
export function applyRuleChange(
  rules: TimesheetRule[],
  change: RuleChange,
): { rules: TimesheetRule[]; ruleIndex?: number } {
  const insertRule = (otherRules: TimesheetRule[], ruleIndex: number, rule: TimesheetRule) => ({
    rules: otherRules.toSpliced(ruleIndex, 0, rule),
    ruleIndex,
  });
  if (change.type === 'add') {
    const { rule, isFirst, replacesSameMatch } = change;
    const isDuplicate = (storedRule: TimesheetRule) => isEqualJson(storedRule, rule);
    const otherRules = rules.filter((storedRule) =>
      isDuplicate(storedRule) ? !isFirst : !(replacesSameMatch && isEqualJson(storedRule.match, rule.match)),
    );
    const duplicateIndex = otherRules.findIndex(isDuplicate);
    if (duplicateIndex >= 0) return { rules: otherRules, ruleIndex: duplicateIndex };
    return insertRule(otherRules, isFirst ? 0 : otherRules.length, rule);
  }
  const index = findRuleIndex(rules, change.target);
  const otherRules = rules.toSpliced(index, 1);
  if (change.type === 'remove') return { rules: otherRules };
  return change.type === 'edit'
    ? insertRule(otherRules, change.isFirst ? 0 : index, change.rule)
    : insertRule(otherRules, findRuleIndex(otherRules, change.successor), change.target.rule);
}
