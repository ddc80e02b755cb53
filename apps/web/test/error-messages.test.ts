import { expect, test } from 'vitest';
import { formatLabeledIssue } from '../src/api/error-messages.ts';

test.each([
  [['clients', 0, 'currency'], 'must be a currency code', 'Currency of client 1 must be a currency code.'],
  [['clients', 1, 'rates', 0, 'hourly'], 'is required', 'Hourly rate of rate 1 of client 2 is required.'],
  [['rules', 3], 'must have a condition', 'Rule 4 must have a condition.'],
  [['me', 3], 'must not be empty', 'Your email addresses must not be empty.'],
  [['timeZone'], 'matches no zone', 'Time zone: matches no zone.'],
  [['url'], 'The URL is malformed', 'The URL is malformed.'],
  [[], 'exactly one is required', 'Exactly one is required.'],
])('formatLabeledIssue names the field at %j', (path, message, expectedText) => {
  expect(formatLabeledIssue({ path, message })).toBe(expectedText);
});
