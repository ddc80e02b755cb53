import { formatNumberPrefix } from '@calbus/protocol';
import { expect, test } from 'vitest';
import { getNextNumber } from '../src/index.ts';

/** Returns the numbers of documents that are issued in order, each with its own settings. */
function issueNumbers(documents: [issueDate: string, numbering: object][]): string[] {
  const issued = [];
  const findHighest = (items) =>
    items.length ? Math.max(...items.map((item) => item.sequenceNumber)) : null;
  for (const [issueDate, numbering] of documents) {
    const [year, prefix] = [issueDate.slice(0, 4), formatNumberPrefix(numbering, issueDate)];
    const usedNumbers = {
      latest: findHighest(issued.slice(-1)),
      highestInYear: findHighest(issued.filter((item) => item.year === year)),
      highestWithPrefix: findHighest(issued.filter((item) => item.prefix === prefix)),
    };
    issued.push({ year, ...getNextNumber(numbering, issueDate, usedNumbers) });
  }
  return issued.map(({ number }) => number);
}

test('the sequence continues across years and patterns, and `first` applies only once', () => {
  expect(
    issueNumbers([
      ['2026-12-01', { first: 41 }],
      ['2027-01-05', { first: 500 }],
      ['2027-02-05', { pattern: 'R{YY}{MM}/{N}' }],
      ['2026-12-31', { first: 1 }],
    ]),
  ).toEqual(['2026-0041', '2027-0042', 'R2702/43', '2026-0044']);
});

test('a yearly sequence restarts at 1, and a backdated document continues its own year', () => {
  const yearly = { restartYearly: true, first: 9, pattern: '{YYYY}-{N}' };
  const dates = ['2026-12-01', '2027-01-05', '2026-12-31', '2027-01-06'];
  expect(issueNumbers(dates.map((date) => [date, yearly]))).toEqual([
    '2026-9',
    '2027-1',
    '2026-10',
    '2027-2',
  ]);
});

test('a return to an earlier pattern after a restart repeats no number', () => {
  const plain = { pattern: 'INV-{N}' };
  expect(
    issueNumbers([
      ['2026-11-01', plain],
      ['2026-12-01', plain],
      ['2027-01-05', { restartYearly: true }],
      ['2027-02-01', plain],
    ]),
  ).toEqual(['INV-1', 'INV-2', '2027-0001', 'INV-3']);
});
