import { expect, test } from 'vitest';
import { formatRetainerUsage } from '../src/client/timesheet-tables.ts';

const USAGE = {
  client: 'Acme',
  month: '2026-03',
  includedMinutes: 180,
  carriedMinutes: 0,
  days: [
    { date: '2026-03-10', minutes: 120 },
    { date: '2026-03-11', minutes: 90 },
  ],
};

test.each([
  ['2026-03-09', '0:00 used of 3:00, 3:00 left. With 3:30 planned: 0:30 overage.'],
  ['2026-03-10', '2:00 used of 3:00, 1:00 left. With 1:30 planned: 0:30 overage.'],
  ['2026-03-11', '3:30 used of 3:00, 0:30 overage.'],
])('on %s, a retainer has %s', (today, expectedText) => {
  expect(formatRetainerUsage(USAGE, today)).toBe(`Acme's retainer in 2026-03: ${expectedText}`);
});
