import type { Invoice, InvoiceContent, InvoiceSummary } from '@calbus/protocol';
import readExcelFile from 'read-excel-file/node';
import { expect, it } from 'vitest';
import { exportInvoiceRegister } from '../src/index.ts';
import { CREDIT_NOTE, createInvoice } from './fixtures.ts';

const toInvoice = (content: InvoiceContent, status: Invoice['status']): Invoice => ({
  ...content,
  id: `${content.number}`,
  status,
  payments: [],
  paidAmount: '0.00',
  dueAmount: '0.00',
  overdue: false,
  creditNoteId: null,
  problems: [],
  blockingReview: [],
  createdAt: '2026-04-02T10:00:00Z',
});

const invoices = [
  toInvoice(createInvoice({ buyer: { name: '=1+1' } }), 'credited'),
  toInvoice(CREDIT_NOTE, 'issued'),
  toInvoice(createInvoice({ number: null }), 'draft'),
];
const vatTotals: InvoiceSummary['vatTotals'] = [
  {
    currency: 'EUR',
    vatCategory: 'S',
    vatRate: '19',
    netAmount: '-10.00',
    vatAmount: '-1.90',
    totalAmount: '-11.90',
  },
];

it('writes a CSV with negative credit notes, VAT totals and escaped formulas, and without drafts', async () => {
  const { bytes, filename } = await exportInvoiceRegister(invoices, vatTotals, 'csv');
  expect(filename).toBe('invoice-register-2026-04-02-2026-04-20.csv');
  expect(Buffer.from(bytes).toString().split('\r\n')).toEqual([
    '\uFEFFNumber,Type,Issue date,Due date,First day,Last day,Client,Country,VAT ID,Currency,VAT category,VAT rate,Net,VAT,Total,Paid,Due,Status,Credited invoice',
    "2026-0001,invoice,2026-04-02,2026-04-16,2026-03-01,2026-03-31,'=1+1,,,EUR,S,19,2800.00,532.00,3332.00,0.00,0.00,credited,",
    '2026-0002,credit note,2026-04-20,,2026-03-01,2026-03-31,Acme GmbH,DE,DE987654321,EUR,S,19,-2800.00,-532.00,-3332.00,0.00,0.00,issued,2026-0001',
    ',VAT total,,,,,,,,EUR,S,19,-10.00,-1.90,-11.90,,,,',
    '',
  ]);
});

it('writes an XLSX workbook with typed cells, and a sheet of VAT totals', async () => {
  const { bytes } = await exportInvoiceRegister(invoices, vatTotals, 'xlsx');
  const [register, totals] = await readExcelFile(Buffer.from(bytes));
  expect(register.data.slice(1).map((row) => [row[2], row[6], row[14]])).toEqual([
    [new Date('2026-04-02'), '=1+1', 3332],
    [new Date('2026-04-20'), 'Acme GmbH', -3332],
  ]);
  expect(totals).toEqual({
    sheet: 'VAT totals',
    data: [
      ['Currency', 'VAT category', 'VAT rate', 'Net', 'VAT', 'Total'],
      ['EUR', 'S', 19, -10, -1.9, -11.9],
    ],
  });
});

it('writes only the header for an empty register', async () => {
  const { bytes, filename } = await exportInvoiceRegister([], [], 'csv');
  expect([filename, Buffer.from(bytes).toString().split('\r\n').length]).toEqual(['invoice-register.csv', 2]);
});
