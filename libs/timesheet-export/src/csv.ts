import { createResponseTooLargeError, type Timesheet } from '@calbus/protocol';
import { stringify } from 'csv-stringify/sync';
import { type Column, createItemColumns } from './columns.ts';
import { formatTimeOfDay, hasTime } from './display-values.ts';

/** V8 aborts the process, and not only the thread, if one string exceeds the thread's free heap. */
const ROWS_PER_CHUNK = 500;

/** A negative amount. As a string it would be escaped as a formula, and as a number it would lose its trailing zeros. */
interface NegativeDecimal {
  decimal: string;
}

export function toCsvField<Row>(column: Column<Row>, row: Row): string | number | NegativeDecimal | null {
  const value = column.getValue(row);
  if (column.kind === 'money' && /^-[\d.]+$/.test(`${value}`)) return { decimal: `${value}` };
  if (typeof value !== 'number') return value;
  return column.kind === 'timeOfDay' ? formatTimeOfDay(value) : Math.round(value * 10_000) / 10_000;
}

export function encodeRows(rows: unknown[][], { bom }: { bom: boolean }): Buffer {
  const csvText = stringify(rows, {
    bom,
    escape_formulas: true,
    cast: { object: ({ decimal }) => ({ value: `${decimal}`, escape_formulas: false }) },
    record_delimiter: 'windows',
    // In locales where Excel splits at semicolons, an unquoted one could start a formula cell.
    quoted_match: /[\r\n;\t]/,
  });
  return Buffer.from(csvText);
}

/**
 * Writes one row per entry that has time and per charge, and no totals row, so that columns can be summed. Excel
 * requires the BOM to detect UTF-8.
 */
export async function renderTimesheet(timesheet: Timesheet, maxBytes: number): Promise<Uint8Array> {
  const items = [...timesheet.entries.filter(hasTime), ...timesheet.charges];
  const columns = createItemColumns(timesheet, items);
  const chunks = [encodeRows([columns.map(({ title }) => title)], { bom: true })];
  let rowBytes = 0;
  for (let start = 0; start < items.length; start += ROWS_PER_CHUNK) {
    const rows = items
      .slice(start, start + ROWS_PER_CHUNK)
      .map((item) => columns.map((column) => toCsvField(column, item)));
    const chunk = encodeRows(rows, { bom: false });
    rowBytes += chunk.length;
    if (rowBytes > maxBytes) throw createResponseTooLargeError();
    chunks.push(chunk);
  }
  return Buffer.concat(chunks);
}
