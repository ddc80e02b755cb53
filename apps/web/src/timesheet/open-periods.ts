import type { Period } from '@calbus/protocol';

const sortByStart = (periods: Period[]): Period[] => periods.toSorted((a, b) => a.from.localeCompare(b.from));

/** Returns the first day from `date` on that none of `locks` contains. */
export const findNextOpenDate = (date: string, locks: Period[]): string =>
  sortByStart(locks).reduce(
    (openDate, { from, to }) => (from <= openDate && openDate < to ? to : openDate),
    date,
  );

/** Returns the parts of `period` that none of `locks` contains, in chronological order. */
export function findOpenPeriods(period: Period, locks: Period[]): Period[] {
  const sortedLocks = sortByStart(locks);
  const openPeriods: Period[] = [];
  for (let from = findNextOpenDate(period.from, locks); from < period.to;) {
    const to = sortedLocks.find((lock) => lock.from > from && lock.from < period.to)?.from ?? period.to;
    openPeriods.push({ from, to });
    from = findNextOpenDate(to, locks);
  }
  return openPeriods;
}
