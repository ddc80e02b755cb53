import type { Timesheet, TimesheetTotal } from '@calbus/protocol';
import writeExcelFile, { type Cell } from 'write-excel-file/node';
import { type Column, createItemColumns } from './columns.ts';
import { getLastDate, getReviewNotice, isDocumentEntry } from './display-values.ts';

const TOTAL_COLUMNS: Column<TimesheetTotal>[] = [
  { title: 'Client', width: 28, kind: 'text', getValue: (total) => total.client ?? 'Unassigned' },
  { title: 'Hours', width: 16, kind: 'hours', getValue: (total) => total.minutes / 60 },
  { title: 'Billed hours', width: 14, kind: 'hours', getValue: (total) => total.billedMinutes / 60 },
  {
    title: 'Amount',
    width: 16,
    kind: 'money',
    getValue: (total) => (total.client === null ? null : total.amount),
  },
  { title: 'Currency', width: 10, kind: 'text', getValue: (total) => total.currency },
  {
    title: 'Hours with no rate',
    width: 19,
    kind: 'hours',
    getValue: (total) => total.unratedMinutes / 60 || null,
  },
];

const createDateCell = (date: string): Cell => ({
  value: new Date(date),
  format: 'yyyy-mm-dd',
  align: 'left',
});

function createTextCell(text: string): Cell {
  // write-excel-file indexes strings in a plain object, so "constructor" collides with its prototype.
  // It strips the NUL on output.
  return text in Object.prototype ? `${text}\0` : text;
}

function createCell<Row>({ kind, getValue }: Column<Row>, row: Row): Cell {
  const value = getValue(row);
  if (value === null || value === '') return null;
  if (typeof value === 'number') {
    if (kind === 'timeOfDay') return { value: value / 1440, format: '[hh]:mm', align: 'left' };
    return kind === 'minutes' ? value : { value, format: '0.00' };
  }
  if (kind === 'money')
    return { value: Number(value), format: `#,##${value.replace(/\d/g, '0').replace(/^-?0+/, '0')}` };
  return kind === 'date' ? createDateCell(value) : createTextCell(value);
}

export function createSheet<Row>(
  sheetName: string,
  columns: Column<Row>[],
  rows: Row[],
  footerRows: Cell[][] = [],
) {
  const headerRow = columns.map(
    ({ title, kind }): Cell => ({
      value: title,
      fontWeight: 'bold',
      backgroundColor: '#E8ECF2',
      align: ['text', 'date', 'timeOfDay'].includes(kind) ? 'left' : 'right',
    }),
  );
  return {
    sheet: sheetName,
    columns: columns.map(({ width }) => ({ width })),
    stickyRowsCount: 1,
    orientation: 'landscape' as const,
    data: [headerRow, ...rows.map((row) => columns.map((column) => createCell(column, row))), ...footerRows],
  };
}

export function renderTimesheet(timesheet: Timesheet): Promise<Uint8Array> {
  const metadataRows: Cell[][] = [
    [],
    ['First day', createDateCell(timesheet.from)],
    ['Last day', createDateCell(getLastDate(timesheet))],
    ['Time zone', timesheet.timeZone],
    [getReviewNotice(timesheet)],
  ];
  const items = [...timesheet.entries.filter(isDocumentEntry), ...timesheet.charges];
  return writeExcelFile(
    [
      createSheet('Entries', createItemColumns(timesheet, items), items),
      createSheet('Totals', TOTAL_COLUMNS, timesheet.totals, metadataRows),
    ],
    { fontFamily: 'Calibri', fontSize: 11 },
  ).toBuffer();
}
