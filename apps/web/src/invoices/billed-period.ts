import type { Invoice, Period } from '@calbus/protocol';
import { formatMonth, formatPeriod } from '../format/times.ts';
import { isMonth } from '../timesheet/period.ts';

export const formatBilledPeriod = (period: Period): string =>
  isMonth(period) ? formatMonth(period.from) : formatPeriod(period.from, period.to);

/** Shows all clients, because a review item or unassigned time may concern any of them. */
export const getTimesheetUrl = ({ from, to }: Invoice): string =>
  `/app/timesheet?${new URLSearchParams({ from, to })}`;
