import type { TimesheetCharge, TimesheetEntry } from '@calbus/protocol';
import { formatHoursAndMinutes } from '@calbus/timesheet-export/duration';
import { createDateTimeFormatter } from './dates.ts';
import { formatAssignment, formatMoney } from './format.ts';
import type { Column } from './table.ts';

export const DURATION_COLUMNS: Column<{ minutes: number; billedMinutes: number }>[] = [
  { title: 'TIME', getValue: ({ minutes }) => formatHoursAndMinutes(minutes), isRightAligned: true },
  {
    title: 'BILLED',
    getValue: ({ billedMinutes }) => formatHoursAndMinutes(billedMinutes),
    isRightAligned: true,
  },
];

function formatEntryTitle({ title, correction, flags }: TimesheetEntry): string {
  if (correction) return `Correction of ${correction.date}: ${title}`;
  return flags.includes('already_billed') ? `Already billed: ${title}` : title;
}

/** Returns the columns DATE and START. `start` is null or a date if the row has no time of day. */
export function createStartColumns(timeZone: string): Column<{ date: string; start: string | null }>[] {
  const formatDateTime = createDateTimeFormatter(timeZone);
  return [
    { title: 'DATE', getValue: ({ date }) => date },
    {
      title: 'START',
      getValue: ({ start }) => (start?.endsWith('Z') ? formatDateTime(start).slice(-5) : null),
    },
  ];
}

export function createEntryColumns(timeZone: string): Column<TimesheetEntry>[] {
  return [
    ...createStartColumns(timeZone),
    { title: 'CLIENT', getValue: formatAssignment, isShrinkable: true },
    { title: 'TITLE', getValue: formatEntryTitle, isShrinkable: true },
    ...DURATION_COLUMNS,
    {
      title: 'IN RETAINER',
      getValue: ({ includedMinutes }) => (includedMinutes ? formatHoursAndMinutes(includedMinutes) : null),
      isRightAligned: true,
      isOptional: true,
    },
    {
      title: 'DAYS',
      getValue: ({ billedDays, rate }) => (billedDays ? `${billedDays} × ${rate}` : null),
      isRightAligned: true,
      isOptional: true,
    },
    { title: 'AMOUNT', getValue: ({ amount }) => amount, isRightAligned: true },
  ];
}

export const CHARGE_TYPE_LABELS: Record<TimesheetCharge['type'], string> = {
  retainer: 'Retainer',
  fixed_fee: 'Fixed fee',
  expense: 'Expense',
  discount: 'Discount',
};

function formatCharge({ type, title, month, percent }: TimesheetCharge): string {
  const detail = title ?? month ?? (percent && `${percent}%`);
  return detail ? `${CHARGE_TYPE_LABELS[type]}: ${detail}` : CHARGE_TYPE_LABELS[type];
}

export const CHARGE_COLUMNS: Column<TimesheetCharge>[] = [
  { title: 'DATE', getValue: ({ date }) => date },
  { title: 'CLIENT', getValue: formatAssignment, isShrinkable: true },
  { title: 'CHARGE', getValue: formatCharge, isShrinkable: true },
  { title: 'QUANTITY', getValue: ({ quantity }) => quantity, isRightAligned: true },
  { title: 'PRICE', getValue: ({ price }) => price, isRightAligned: true },
  {
    title: 'AMOUNT',
    getValue: ({ amount, currency }) => formatMoney(amount, currency),
    isRightAligned: true,
  },
];
