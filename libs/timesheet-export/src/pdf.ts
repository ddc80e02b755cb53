import type {
  RetainerUsage,
  Timesheet,
  TimesheetCharge,
  TimesheetEntry,
  TimesheetTotal,
} from '@calbus/protocol';
import { type BilledItem, calculateTotals, getCurrencyDecimals } from '@calbus/timesheet';
import {
  CHARGE_TYPE_LABELS,
  createLocalTimeGetter,
  formatLongDate,
  formatMonth,
  formatTimeOfDay,
  getAlreadyBilledNote,
  getChargeTitle,
  getCorrectionLabel,
  getLastDate,
  getReviewNotice,
  isDocumentEntry,
} from './display-values.ts';
import { formatHoursAndMinutes } from './duration.ts';
import { CONTENT_WIDTH, MUTED_COLOR, PdfLayout, type TableColumn } from './pdf-layout.ts';
import { isolateText } from './text/bidi.ts';

/** Operates on the digits of `decimal`, to avoid floating-point rounding. */
function formatMoney(decimal: string, currency: string | null): string {
  const [integerPart = '', fractionPart = ''] = decimal.split('.');
  const paddedFraction = fractionPart.padEnd(getCurrencyDecimals(currency), '0');
  return integerPart.replace(/\B(?=(\d{3})+$)/g, ',') + (paddedFraction && `.${paddedFraction}`);
}

/** Assigns the remaining CONTENT_WIDTH to the column whose `width` is 0. */
function fitColumnWidths(columns: TableColumn[]): TableColumn[] {
  const remainingWidth = CONTENT_WIDTH - columns.reduce((sum, { width }) => sum + width, 0);
  return columns.map((column) => ({ ...column, width: column.width || remainingWidth }));
}

const hasRatedEntries = (entries: TimesheetEntry[]): boolean => entries.some(({ rate }) => rate !== null);

/** The first part sets the text direction. */
const joinParts = (parts: (string | null | undefined)[]): string =>
  parts
    .filter((part): part is string => Boolean(part))
    .map((part, index) => (index === 0 ? part : isolateText(part)))
    .join(': ');

/** Labels precede the title, so that truncation cannot remove them. */
function formatDescription(entry: TimesheetEntry): string {
  const note = getAlreadyBilledNote(entry)?.replace(/^./, (letter) => letter.toUpperCase());
  return joinParts([getCorrectionLabel(entry), note, entry.project, entry.title]);
}

function writeSummary(layout: PdfLayout, total: TimesheetTotal, includeAmounts: boolean): void {
  const columns = fitColumnWidths([
    { title: 'Project', width: 0 },
    { title: 'Worked', width: 70, isRightAligned: true },
    ...(total.client === null ? [] : [{ title: 'Billed', width: 70, isRightAligned: true }]),
    ...(includeAmounts ? [{ title: 'Amount', width: 130, isRightAligned: true }] : []),
  ]);
  const formatSummaryRow = (
    name: string,
    subtotal: Omit<TimesheetTotal['projects'][number], 'project'>,
  ): string[] => [
    name,
    formatHoursAndMinutes(subtotal.minutes),
    formatHoursAndMinutes(subtotal.billedMinutes),
    `${formatMoney(subtotal.amount, total.currency)} ${total.currency ?? ''}`,
  ];
  const hasNamedProjects = total.projects.some(({ project }) => project !== null);
  const rows = total.projects.map((subtotal) =>
    formatSummaryRow(subtotal.project ?? (hasNamedProjects ? 'Other' : 'All work'), subtotal),
  );
  layout.addTable(columns, rows, formatSummaryRow('Total', total));
  if (includeAmounts && total.unratedMinutes !== 0) {
    const note = `The amount leaves out ${formatHoursAndMinutes(total.unratedMinutes)} hours that have no rate.`;
    layout.addParagraph(note, { color: MUTED_COLOR });
  }
}

function writeRetainerUsage(layout: PdfLayout, usage: RetainerUsage): void {
  const { month, usedMinutes, includedMinutes, carriedMinutes } = usage;
  const rollover = carriedMinutes > 0 ? ` and ${formatHoursAndMinutes(carriedMinutes)} rolled over` : '';
  const note = `Retainer for ${formatMonth(month)}: ${formatHoursAndMinutes(usedMinutes)} hours in the whole month, of ${formatHoursAndMinutes(includedMinutes)} included${rollover}.`;
  layout.addParagraph(note, { color: MUTED_COLOR });
}

function writeCharges(layout: PdfLayout, charges: TimesheetCharge[]): void {
  const [{ amount, currency }] = calculateTotals(charges) as [TimesheetTotal];
  const columns = fitColumnWidths([
    { title: 'Date', width: 58 },
    { title: 'Charge', width: 0 },
    { title: 'Quantity', width: 60, isRightAligned: true },
    { title: 'Price', width: 80, isRightAligned: true },
    { title: 'Amount', width: 90, isRightAligned: true },
  ]);
  const rows = charges.map((charge) => [
    charge.date,
    joinParts([charge.title && CHARGE_TYPE_LABELS[charge.type], charge.project, getChargeTitle(charge)]),
    charge.quantity,
    formatMoney(charge.price, currency),
    formatMoney(charge.amount, currency),
  ]);
  layout.addTable(columns, rows, ['Total', '', '', '', formatMoney(amount, currency)]);
}

/** Returns the columns for day rates and retainers, if `entries` have any. */
function createQuantityColumns(entries: TimesheetEntry[]) {
  const quantities = [
    { title: 'Included', width: 50, field: 'includedMinutes', formatValue: formatHoursAndMinutes },
    { title: 'Days', width: 34, field: 'billedDays', formatValue: String },
  ] as const;
  return quantities
    .filter(({ field }) => entries.some((entry) => entry[field] !== undefined))
    .map(({ title, width, field, formatValue }) => ({
      title,
      width,
      isRightAligned: true,
      formatCell: ({ [field]: value }: TimesheetEntry) => (value === undefined ? '' : formatValue(value)),
      total: formatValue(entries.reduce((sum, entry) => sum + (entry[field] ?? 0), 0)),
    }));
}

function writeEntries(layout: PdfLayout, timesheet: Timesheet, entries: TimesheetEntry[]): void {
  const [total] = calculateTotals(entries) as [TimesheetTotal];
  const quantityColumns = createQuantityColumns(entries);
  const { client, currency } = total;
  const getLocalMinutes = createLocalTimeGetter(timesheet);
  const totalAmount = formatMoney(total.amount, currency);
  // With negative corrections, an entry's amount can be longer than the total.
  const maxAmountLength = entries.reduce(
    (length, { amount }) => Math.max(length, formatMoney(amount ?? '', currency).length),
    totalAmount.length,
  );
  const moneyColumns = [
    { title: 'Rate', width: 58, isRightAligned: true },
    { title: 'Amount', width: Math.max(64, maxAmountLength * 6), isRightAligned: true },
  ];
  const columns = fitColumnWidths([
    { title: 'Date', width: 58 },
    { title: 'Time', width: 66 },
    { title: 'Description', width: 0 },
    { title: 'Worked', width: 44, isRightAligned: true },
    ...(client === null ? [] : [{ title: 'Billed', width: 44, isRightAligned: true }]),
    ...quantityColumns,
    ...(hasRatedEntries(entries) ? moneyColumns : []),
  ]);
  const formatTimeRange = (entry: TimesheetEntry): string => {
    const [start, end] = [getLocalMinutes(entry, 'start'), getLocalMinutes(entry, 'end')];
    if (start === null || end === null) return entry.flags.includes('all_day') ? 'All day' : '';
    return `${formatTimeOfDay(Math.floor(start))}–${formatTimeOfDay(Math.floor(end))}`;
  };
  const rows = entries.map((entry) => [
    entry.date,
    formatTimeRange(entry),
    formatDescription(entry),
    formatHoursAndMinutes(entry.minutes),
    formatHoursAndMinutes(entry.billedMinutes),
    ...quantityColumns.map(({ formatCell }) => formatCell(entry)),
    entry.rate === null ? '' : formatMoney(entry.rate, currency),
    entry.amount === null ? (entry.billable ? 'No rate' : 'No charge') : formatMoney(entry.amount, currency),
  ]);
  layout.addTable(columns, rows, [
    'Total',
    '',
    '',
    ...[total.minutes, total.billedMinutes].map(formatHoursAndMinutes),
    ...quantityColumns.map((column) => column.total),
    '',
    totalAmount,
  ]);
}

/** Starts a new page for each client, so that no page contains data of two clients. */
export function renderTimesheet(timesheet: Timesheet): Promise<Uint8Array> {
  const period = `${formatLongDate(timesheet.from)} – ${formatLongDate(getLastDate(timesheet))}`;
  const layout = new PdfLayout(['Timesheet', timesheet.client, period].filter(Boolean).join(', '));
  const notice = getReviewNotice(timesheet);

  function startClientSection(name: string): void {
    layout.startSection(`${isolateText(name)} · ${period}`);
    layout.addParagraph('TIMESHEET', { font: 'bold', color: MUTED_COLOR });
    layout.addParagraph(name, { fontSize: 22, font: 'bold' });
    layout.addParagraph(period, { fontSize: 11 });
    if (timesheet.author) layout.addParagraph(`From ${isolateText(timesheet.author)}`, { fontSize: 11 });
    layout.addParagraph(`Times are in ${timesheet.timeZone}. Durations are hours:minutes.`, {
      fontSize: 8,
      color: MUTED_COLOR,
    });
    if (notice) layout.addParagraph(notice, { fontSize: 8, color: MUTED_COLOR });
    layout.addVerticalSpace(16);
  }

  const printedEntries = timesheet.entries.filter(isDocumentEntry);
  const getTotalKey = ({ client, currency }: BilledItem | TimesheetTotal): string =>
    JSON.stringify([client, currency]);
  const entriesByTotal = Map.groupBy(printedEntries, getTotalKey);
  const chargesByTotal = Map.groupBy(timesheet.charges, getTotalKey);
  for (const total of timesheet.totals) {
    const entries = entriesByTotal.get(getTotalKey(total));
    const charges = chargesByTotal.get(getTotalKey(total));
    if (!entries && !charges) continue;
    startClientSection(total.client ?? 'Unassigned time');
    writeSummary(layout, total, charges !== undefined || hasRatedEntries(entries ?? []));
    for (const usage of timesheet.retainers)
      if (usage.client === total.client) writeRetainerUsage(layout, usage);
    if (charges) {
      layout.addVerticalSpace(20);
      writeCharges(layout, charges);
    }
    if (entries) {
      layout.addVerticalSpace(20);
      writeEntries(layout, timesheet, entries);
    }
  }
  if (printedEntries.length === 0 && timesheet.charges.length === 0) {
    startClientSection(timesheet.client ?? 'All clients');
    layout.addParagraph('There is no time in this period.', { fontSize: 11 });
  }
  return layout.finishDocument();
}
