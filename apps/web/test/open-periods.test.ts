import { expect, test } from 'vitest';
import { findNextOpenDate, findOpenPeriods } from '../src/timesheet/open-periods.ts';

const createPeriod = (from: string, to: string) => ({ from: `2026-${from}`, to: `2026-${to}` });
const MARCH = createPeriod('03-01', '04-01');

test('finds the gaps between adjacent, unsorted and overhanging locks', () => {
  const locks = [
    createPeriod('03-15', '03-20'),
    createPeriod('02-01', '03-05'),
    createPeriod('03-10', '03-15'),
  ];
  expect(findOpenPeriods(MARCH, locks)).toEqual([
    createPeriod('03-05', '03-10'),
    createPeriod('03-20', '04-01'),
  ]);
  expect(findNextOpenDate('2026-03-11', locks)).toBe('2026-03-20');
  expect(findOpenPeriods(MARCH, [createPeriod('01-01', '05-01')])).toEqual([]);
});
