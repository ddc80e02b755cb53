import type { Period } from '@calbus/protocol';
import { addToDate, getToday } from '../format/dates.ts';

/** Parses a URL parameter, such as "2026" or "2026-Q1". */
export function parseIssuePeriod(text = ''): Period | undefined {
  const [, year, quarter] = /^(19\d\d|[2-7]\d{3})(?:-Q([1-4]))?$/.exec(text) ?? [];
  if (!year) return undefined;
  const from = addToDate(`${year}-01-01`, { months: quarter ? 3 * (Number(quarter) - 1) : 0 });
  return { from, to: addToDate(from, { months: quarter ? 3 : 12 }) };
}

export const formatIssuePeriod = (text: string): string => text.replace(/(\d+)-(Q\d)/, '$2 $1');

/** Returns the years and quarters for the current year and for those with which `dates` start, newest first. */
export function getIssuePeriodOptions(dates: string[]) {
  const years = [...new Set([getToday(), ...dates].map((date) => date.slice(0, 4)))].sort().reverse();
  const quarters = years.flatMap((year) => [4, 3, 2, 1].map((quarter) => `${year}-Q${quarter}`));
  return [
    { group: 'Years', items: years },
    { group: 'Quarters', items: quarters.map((value) => ({ value, label: formatIssuePeriod(value) })) },
  ];
}
