import { expect, test } from 'vitest';
import { formatPeriodOptions, getNamedPeriod } from '../src/client/periods.ts';

const WEDNESDAY = '2026-03-04';

test.for([
  [{ LANG: 'en_US.UTF-8' }, '2026-03-01'],
  [{ LANG: 'de_DE@euro' }, '2026-03-02'],
  [{ LANG: 'ar_EG.UTF-8' }, '2026-02-28'],
  [{ LC_TIME: 'de_DE', LANG: 'en_US' }, '2026-03-02'],
  [{ LC_ALL: 'en_US', LC_TIME: 'de_DE' }, '2026-03-01'],
  [{ LC_ALL: '', LC_TIME: 'en_US' }, '2026-03-01'],
  [{ LC_ALL: 'C.UTF-8', LANG: 'en_US' }, '2026-03-02'],
  [{ LANG: 'POSIX' }, '2026-03-02'],
  [{ LANG: 'en_1' }, '2026-03-02'],
  [{}, '2026-03-02'],
])('with %j, the week starts on %s', ([env, expectedFrom]) => {
  expect(getNamedPeriod({ week: 'this' }, WEDNESDAY, env).from).toBe(expectedFrom);
});

test.for([
  [{ week: '2026-03-01' }, '2026-02-23', '2026-03-02'],
  [{ week: 'last' }, '2026-02-23', '2026-03-02'],
  [{ month: '2026-12' }, '2026-12-01', '2027-01-01'],
  [{ month: 'last' }, '2026-02-01', '2026-03-01'],
  [{ quarter: 'last' }, '2025-10-01', '2026-01-01'],
  [{ quarter: '2026-q2' }, '2026-04-01', '2026-07-01'],
  [{ year: 'next' }, '2027-01-01', '2028-01-01'],
  [{ year: '2024' }, '2024-01-01', '2025-01-01'],
])('%j selects %s until %s', ([options, from, to]) => {
  expect(getNamedPeriod(options, WEDNESDAY, {})).toEqual({ from, to });
});

test.for([{ week: '2026-02-30' }, { week: '12' }, { month: '2026-13' }, { month: '' }, { quarter: 'Q1' }])(
  'rejects %j, and names the option',
  (options) => {
    expect(() => getNamedPeriod(options, WEDNESDAY)).toThrow(`--${Object.keys(options)[0]} must be`);
  },
);

test('suggests --month only for a whole month', () => {
  expect(formatPeriodOptions({ from: '2026-02-01', to: '2026-03-01' })).toBe('--month 2026-02');
  expect(formatPeriodOptions({ from: '2026-02-01', to: '2026-04-01' })).toBe(
    '--from 2026-02-01 --to 2026-04-01',
  );
});
