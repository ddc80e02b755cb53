import { expect, test } from 'vitest';
import { formatTimeRange } from '../src/format/times.ts';
import { describeFields } from '../src/history/describe-fields.ts';
import { describeRule } from '../src/history/describe-rule.ts';

test.each([
  ['FREQ=DAILY;COUNT=3', 'every day'],
  ['FREQ=WEEKLY;BYDAY=FR,MO;INTERVAL=2;WKST=SU', 'every 2 weeks on Monday and Friday'],
  ['FREQ=MONTHLY;BYDAY=-1FR', 'every month on the last Friday'],
  ['FREQ=MONTHLY;BYDAY=TU;BYSETPOS=2', 'every month on the second Tuesday'],
  ['FREQ=YEARLY;BYMONTH=3;BYMONTHDAY=15', 'every year on day 15 in March'],
  ['FREQ=MONTHLY;BYDAY=FR,MO;BYSETPOS=1', 'every month, by a custom rule'],
  ['FREQ=YEARLY;BYDAY=20MO', 'every year, by a custom rule'],
])('%s is described as "%s"', (rule, expectedText) => {
  expect(describeRule(rule)).toBe(expectedText);
});

test('edited fields are described with their values', () => {
  const createAttendee = (name: string, status: string) => ({
    name: null,
    email: `${name}@example.com`,
    status,
  });
  const before = {
    location: null,
    status: 'CONFIRMED',
    showAs: 'busy',
    attendees: [createAttendee('legal', 'ACCEPTED'), createAttendee('sales', 'ACCEPTED')],
  };
  const after = {
    location: 'Room 2',
    status: 'TENTATIVE',
    showAs: 'tentative',
    attendees: [createAttendee('legal', 'DECLINED'), createAttendee('design', 'NEEDS-ACTION')],
  };
  expect(describeFields({ before, after })).toEqual([
    'Place: none → Room 2',
    'Status: confirmed → tentative',
    'legal@example.com declined',
    'design@example.com was invited',
    'sales@example.com is no longer invited',
  ]);
});

test.each([
  ['2026-10-25T00:30Z', '2026-10-25T01:30Z', true],
  ['2026-10-25T01:10Z', '2026-10-25T01:20Z', true],
  ['2026-03-29T00:30Z', '2026-03-29T01:30Z', true],
  ['2026-10-25T02:00Z', '2026-10-25T03:00Z', false],
])('the range from %s to %s has zone names: %s', (start, end, hasZoneNames) => {
  expect(/CES?T|GMT/.test(formatTimeRange(start, end, 'Europe/Copenhagen'))).toBe(hasZoneNames);
});
