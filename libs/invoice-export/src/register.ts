import type { Invoice, InvoiceSummary } from '@calbus/protocol';
import type { Column } from '@calbus/timesheet-export/columns';
import { getLastDate } from '@calbus/timesheet-export/display-values';

export type RegisterFormat = 'csv' | 'xlsx';

export interface RegisterFile {
  filename: string;
  contentType: string;
  bytes: Uint8Array;
}

type VatTotal = InvoiceSummary['vatTotals'][number];
type VatFields = Pick<Invoice, keyof VatTotal>;

const ROWS_PER_CHUNK = 500;

function createColumn<Row>(
  title: string,
  width: number,
  kind: 'text' | 'date' | 'money',
  getValue: (row: Row) => string | null | undefined,
): Column<Row> {
  return { title, width, kind, getValue: (row: Row) => getValue(row) ?? null };
}

const VAT_COLUMNS: Column<VatFields>[] = [
  createColumn('Currency', 10, 'text', (row) => row.currency),
  createColumn('VAT category', 14, 'text', (row) => row.vatCategory),
  createColumn('VAT rate', 10, 'money', (row) => row.vatRate),
  createColumn('Net', 14, 'money', (row) => row.netAmount),
  createColumn('VAT', 14, 'money', (row) => row.vatAmount),
  createColumn('Total', 14, 'money', (row) => row.totalAmount),
];

const TYPE_COLUMN = createColumn<Invoice>('Type', 12, 'text', ({ type }) => type.replace('_', ' '));

const INVOICE_COLUMNS: Column<Invoice>[] = [
  createColumn('Number', 16, 'text', (invoice) => invoice.number),
  TYPE_COLUMN,
  createColumn('Issue date', 12, 'date', (invoice) => invoice.issueDate),
  createColumn('Due date', 12, 'date', ({ type, dueDate }) => (type === 'invoice' ? dueDate : null)),
  createColumn('First day', 12, 'date', (invoice) => invoice.from),
  createColumn('Last day', 12, 'date', getLastDate),
  createColumn('Client', 28, 'text', ({ buyer }) => buyer.name),
  createColumn('Country', 9, 'text', ({ buyer }) => buyer.address?.country),
  createColumn('VAT ID', 18, 'text', ({ buyer }) => buyer.vatId),
  ...VAT_COLUMNS,
  createColumn('Paid', 14, 'money', (invoice) => invoice.paidAmount),
  createColumn('Due', 14, 'money', (invoice) => invoice.dueAmount),
  createColumn('Status', 10, 'text', ({ status, overdue }) => (overdue ? 'overdue' : status)),
  createColumn('Credited invoice', 17, 'text', ({ creditedInvoice }) => creditedInvoice?.number),
];

/** The totals follow the invoices in the same columns, because CSV has one table. Their type is "VAT total". */
async function renderCsv(invoices: Invoice[], vatTotals: VatTotal[]): Promise<Uint8Array> {
  const { encodeRows, toCsvField } = await import('@calbus/timesheet-export/csv');
  const toTotalField = (column: Column<Invoice>, total: VatTotal) => {
    const vatColumn = VAT_COLUMNS.find((candidate) => candidate === column);
    if (vatColumn) return toCsvField<VatFields>(vatColumn, total);
    return column === TYPE_COLUMN ? 'VAT total' : null;
  };
  const rows = [
    INVOICE_COLUMNS.map(({ title }) => title),
    ...invoices.map((invoice) => INVOICE_COLUMNS.map((column) => toCsvField(column, invoice))),
    ...vatTotals.map((total) => INVOICE_COLUMNS.map((column) => toTotalField(column, total))),
  ];
  const chunks: Buffer[] = [];
  for (let start = 0; start < rows.length; start += ROWS_PER_CHUNK)
    chunks.push(encodeRows(rows.slice(start, start + ROWS_PER_CHUNK), { bom: start === 0 }));
  return Buffer.concat(chunks);
}

async function renderXlsx(invoices: Invoice[], vatTotals: VatTotal[]): Promise<Uint8Array> {
  const [{ createSheet }, { default: writeExcelFile }] = await Promise.all([
    import('@calbus/timesheet-export/xlsx'),
    import('write-excel-file/node'),
  ]);
  return writeExcelFile(
    [
      createSheet('Invoices', INVOICE_COLUMNS, invoices),
      createSheet<VatFields>('VAT totals', VAT_COLUMNS, vatTotals),
    ],
    { fontFamily: 'Calibri', fontSize: 11 },
  ).toBuffer();
}

const FORMATS = {
  csv: { contentType: 'text/csv; charset=utf-8', renderTable: renderCsv },
  xlsx: {
    contentType: 'application/vnd.openxmlformats-officedocument.spreadsheetml.sheet',
    renderTable: renderXlsx,
  },
};

export async function renderRegister(
  invoices: Invoice[],
  vatTotals: VatTotal[],
  format: RegisterFormat,
): Promise<RegisterFile> {
  const { contentType, renderTable } = FORMATS[format];
  const issuedInvoices = invoices.filter(({ number }) => number !== null);
  const issueDates = issuedInvoices.map(({ issueDate }) => issueDate).sort();
  const baseName = ['invoice-register', issueDates[0], issueDates.at(-1)].filter(Boolean).join('-');
  return {
    filename: `${baseName}.${format}`,
    contentType,
    bytes: await renderTable(issuedInvoices, vatTotals),
  };
}
