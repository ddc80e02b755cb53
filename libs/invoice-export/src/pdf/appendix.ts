import type { TimesheetEntry } from '@calbus/protocol';
import { isolateText } from '@calbus/timesheet-export/bidi';
import {
  createLocalTimeGetter,
  formatTimeOfDay,
  isDocumentEntry,
} from '@calbus/timesheet-export/display-values';
import { formatHoursAndMinutes } from '@calbus/timesheet-export/duration';
import { MUTED_COLOR } from '@calbus/timesheet-export/pdf-flow';
import type { InvoiceFormatter } from '../invoice-formatter.ts';
import { ACCENT_COLOR, type InvoiceLayout } from './invoice-layout.ts';

export interface AppendixTimesheet {
  entries: TimesheetEntry[];
  timeZone: string;
}

interface NumberColumn {
  title: string;
  getValue(entry: TimesheetEntry): number | undefined;
  formatValue(value: number): string;
}

const ROW_STYLE = { fontSize: 8.5, padding: 3.5 };

/** Labels precede the title, so that truncation cannot remove them. The first part sets the text direction. */
function formatDescription(entry: TimesheetEntry, formatter: InvoiceFormatter): string {
  const { labels } = formatter;
  const { correction, flags } = entry;
  return [
    correction && labels.formatCorrection(formatter.formatDate(correction.date)),
    flags.includes('already_billed') && (entry.minutes > 0 ? labels.partlyBilled : labels.alreadyBilled),
    !entry.billable && labels.noCharge,
    entry.project,
    flags.includes('private') ? labels.privateTitle : entry.title,
  ]
    .filter((part): part is string => Boolean(part))
    .map((part, index) => (index === 0 ? part : isolateText(part)))
    .join(': ');
}

/** Returns the columns that have a value in some entry. */
function selectNumberColumns(entries: TimesheetEntry[], formatter: InvoiceFormatter): NumberColumn[] {
  const { labels } = formatter;
  const formatValue = formatHoursAndMinutes;
  const columns: NumberColumn[] = [
    { title: labels.worked, getValue: ({ minutes }) => minutes, formatValue },
    {
      title: labels.billed,
      getValue: ({ billedMinutes, billedDays }) => (billedDays === undefined ? billedMinutes : undefined),
      formatValue,
    },
    { title: labels.included, getValue: ({ includedMinutes }) => includedMinutes, formatValue },
    {
      title: labels.days,
      getValue: ({ billedDays }) => billedDays,
      formatValue: (days) => formatter.formatDecimal(String(days)),
    },
  ];
  return columns.filter(({ getValue }) => entries.some((entry) => getValue(entry) !== undefined));
}

/** Lists the time behind the invoice. It has no amounts, because the invoice rounds per line. */
export function writeAppendix(layout: InvoiceLayout, timesheet: AppendixTimesheet): void {
  const { formatter } = layout;
  const { labels } = formatter;
  const entries = timesheet.entries.filter(
    (entry) => isDocumentEntry(entry) || entry.billedDays || entry.correction,
  );
  layout.addText({ text: labels.timesheet, fontSize: 16, font: 'bold', color: ACCENT_COLOR });
  layout.addText({
    text: `${isolateText(layout.invoice.buyer.name)} · ${formatter.formatPeriod()}`,
    fontSize: 10,
  });
  layout.addText({ text: labels.formatTimeNote(timesheet.timeZone), fontSize: 8, color: MUTED_COLOR });
  layout.addVerticalSpace(12);
  if (entries.length === 0) {
    layout.addText({ text: labels.noEntries });
    return;
  }

  const getLocalMinutes = createLocalTimeGetter({ timeZone: timesheet.timeZone, locks: [] });
  function formatTimeRange(entry: TimesheetEntry): string {
    const [start, end] = [getLocalMinutes(entry, 'start'), getLocalMinutes(entry, 'end')];
    if (start === null || end === null) return entry.flags.includes('all_day') ? labels.allDay : '';
    return `${formatTimeOfDay(Math.floor(start))}–${formatTimeOfDay(Math.floor(end))}`;
  }
  const numberColumns = selectNumberColumns(entries, formatter);
  const rows = entries.map((entry) => [
    formatter.formatDate(entry.date),
    formatTimeRange(entry),
    formatDescription(entry, formatter),
    ...numberColumns.map(({ getValue, formatValue }) => {
      const value = getValue(entry);
      return value === undefined ? '' : formatValue(value);
    }),
  ]);
  const totals = numberColumns.map(({ getValue, formatValue }) =>
    formatValue(entries.reduce((sum, entry) => sum + (getValue(entry) ?? 0), 0)),
  );
  const totalRow = ['', '', labels.sum, ...totals];
  const columns = layout.fitColumns(
    [
      ...[labels.date, labels.time, labels.activity].map((title) => ({ title })),
      ...numberColumns.map(({ title }) => ({ title, isRightAligned: true })),
    ],
    [...rows, totalRow],
    { flexibleIndex: 2, gap: 12, style: ROW_STYLE },
  );
  layout.addTable(columns, rows, totalRow, ROW_STYLE);
}
