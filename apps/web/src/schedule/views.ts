import { addToDate, getStartOfMonth, getStartOfWeek } from '../format/dates.ts';
import { formatMonth, formatPeriod } from '../format/times.ts';

export const VIEWS = ['month', 'week', 'day', 'agenda'] as const;
export type View = (typeof VIEWS)[number];

export interface ViewRange {
  from: string;
  to: string;
  label: string;
  unit: 'month' | 'week' | 'day';
}

/** Returns the date range that `view` displays for `date`. The month grid is padded to whole weeks. */
export function getViewRange(view: View, date: string): ViewRange {
  if (view === 'day' || view === 'week') {
    const from = view === 'day' ? date : getStartOfWeek(date);
    const to = addToDate(from, { [`${view}s`]: 1 });
    return { from, to, label: formatPeriod(from, to), unit: view };
  }
  const from = getStartOfMonth(date);
  const to = addToDate(from, { months: 1 });
  const monthRange = { from, to, label: formatMonth(date), unit: 'month' } as const;
  return view === 'agenda'
    ? monthRange
    : { ...monthRange, from: getStartOfWeek(from), to: getStartOfWeek(addToDate(to, { days: 6 })) };
}
