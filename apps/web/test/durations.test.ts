import { expect, test } from 'vitest';
import { formatMinutes, parseDuration, validateDuration } from '../src/billing/durations.ts';

test.for([
  '1:30',
  '1.5',
  '1,5',
  '1.50',
  '1h30',
  '1 h 30 min',
  '1.5h',
  '90',
  '90m',
  ' 90 Minutes ',
  '１：３０',
])('parses "%s" as 90 minutes', (input) => expect(parseDuration(input)).toBe(90));

test.for([
  ['2h', 120],
  ['2', 2],
  [':45', 45],
  ['.25', 15],
  ['0.125', 8],
  ['1h5', 65],
] as const)('parses "%s" as %i minutes', ([input, expected]) => expect(parseDuration(input)).toBe(expected));

test.for(['', 'h', '-5', '1:75', '1:5', '1:30:00', '1h90', '1.5m', '1.5h30', '1,200', '1 30', '1e3', '2d'])(
  'rejects "%s"',
  (input) => expect(parseDuration(input)).toBeUndefined(),
);

test('applies defaultUnit only to a whole number without a unit', () => {
  expect(['8', '7,5', '90m'].map((input) => parseDuration(input, 'hours'))).toEqual([480, 450, 90]);
});

test('parses every formatted duration of a day', () => {
  for (let minutes = 0; minutes <= 1440; minutes++)
    expect(parseDuration(formatMinutes(minutes))).toBe(minutes);
});

test('reports a duration that is out of range', () => {
  expect(['0', '1', '24h', '2000'].map((input) => validateDuration(input, 1))).toEqual([
    'The minimum is 1 min',
    null,
    null,
    'That is 33 h 20 min, and the maximum is 24 h',
  ]);
});
