import { expect, test } from 'vitest';
import { applyRuleChange } from '../src/billing/rule-changes.ts';

const globexRule = { match: { title: 'Globex' }, client: 'Globex' };
const acmeRule = { match: { title: 'Acme' }, client: 'Acme', billable: true };

test.each([
  [false, [globexRule, acmeRule]],
  [true, [acmeRule, globexRule]],
])('a repeated add with isFirst %s stores the rule once', (isFirst, expectedRules) => {
  const { rules } = applyRuleChange([globexRule], { type: 'add', rule: acmeRule, isFirst });
  const reorderedRule = { billable: true, client: 'Acme', match: { title: 'Acme' } };
  expect(applyRuleChange(rules, { type: 'add', rule: reorderedRule, isFirst }).rules).toEqual(expectedRules);
});
