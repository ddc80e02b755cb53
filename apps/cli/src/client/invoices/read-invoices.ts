import type { Client, Params } from '@calbus/client';
import type { InvoiceSummary } from '@calbus/protocol';
import { toShortId } from '../find-calendar.ts';
import { formatMoney } from '../format.ts';
import { type CommonOptions, createCliClient } from '../gateway-client.ts';
import { inferFormat, toOutputFile, writeOutputFile } from '../output-file.ts';
import { findPeriod, formatPeriod, type PeriodOptions } from '../periods.ts';
import { type Column, printList, printTableSection } from '../table.ts';
import { printJson, printLine } from '../terminal.ts';
import { findInvoice } from './find-invoice.ts';
import { formatStatus, hasBalance, printInvoice } from './print-invoice.ts';

interface ListOptions
  extends CommonOptions,
    PeriodOptions,
    Pick<Params<'listInvoices'>, 'client' | 'status'> {
  unpaid?: boolean;
  overdue?: boolean;
}

interface FileOptions<Format> extends CommonOptions {
  format?: Format;
  output?: string;
}

type InvoiceFormat = 'pdf' | 'cii' | 'ubl';

export async function listInvoices(options: ListOptions): Promise<void> {
  const status = options.overdue ? 'overdue' : options.unpaid ? 'unpaid' : options.status;
  const query = { ...findPeriod(options), client: options.client, status };
  await printList(await createCliClient(options).all('listInvoices', query), options, 'No invoice matches.', [
    { title: 'ID', getValue: ({ id }) => toShortId(id) },
    { title: 'NUMBER', getValue: ({ number }) => number },
    { title: 'CLIENT', getValue: ({ client }) => client, isShrinkable: true },
    { title: 'DATE', getValue: ({ issueDate }) => issueDate },
    { title: 'DUE', getValue: (invoice) => (hasBalance(invoice) ? invoice.dueDate : null) },
    { title: 'STATUS', getValue: formatStatus },
    {
      title: 'TOTAL',
      getValue: ({ totalAmount, currency }) => formatMoney(totalAmount, currency),
      isRightAligned: true,
    },
    {
      title: 'UNPAID',
      getValue: (invoice) => (hasBalance(invoice) ? invoice.dueAmount : null),
      isRightAligned: true,
    },
  ]);
}

export async function showInvoice(reference: string, options: CommonOptions): Promise<void> {
  await printInvoice(await findInvoice(createCliClient(options), reference), options);
}

export async function writeInvoiceFile(
  client: Client,
  id: string,
  options: FileOptions<InvoiceFormat>,
): Promise<void> {
  const file = await client.download('getInvoice', { id, format: options.format ?? 'pdf' });
  await writeOutputFile(await toOutputFile(file), options);
}

export async function downloadInvoice(reference: string, options: FileOptions<InvoiceFormat>): Promise<void> {
  const { output } = options;
  const format = options.format ?? (output ? inferFormat(output, ['pdf']) : 'pdf');
  const client = createCliClient(options);
  await writeInvoiceFile(client, (await findInvoice(client, reference)).id, { ...options, format });
}

export async function downloadRegister(
  options: FileOptions<'csv' | 'xlsx'> & PeriodOptions & { client?: string },
): Promise<void> {
  const { output, client } = options;
  const format = options.format ?? (output ? inferFormat(output, ['csv', 'xlsx']) : 'csv');
  const file = await createCliClient(options).download('listInvoices', {
    ...findPeriod(options),
    client,
    format,
  });
  await writeOutputFile(await toOutputFile(file), options);
}

function createAmountColumn<Key extends string>(
  title: string,
  key: Key,
): Column<Record<Key | 'currency', string>> {
  return { title, getValue: (row) => formatMoney(row[key], row.currency), isRightAligned: true };
}

export async function printInvoiceSummary(options: CommonOptions & PeriodOptions): Promise<void> {
  const period = findPeriod(options);
  const summary = await createCliClient(options).getInvoiceSummary(period);
  if (options.json) return printJson(summary);
  const { receivables, revenue, vatTotals } = summary;
  if (receivables.length === 0) await printLine('No invoice is unpaid.');
  for (const { currency, unpaidCount, unpaidAmount, overdueCount, overdueAmount } of receivables)
    await printLine(
      `Unpaid today: ${formatMoney(unpaidAmount, currency)} (${unpaidCount}), of which overdue: ${formatMoney(overdueAmount, currency)} (${overdueCount}).`,
    );
  if (vatTotals.length === 0)
    await printLine(`No invoice was issued${period ? ` from ${formatPeriod(period)}` : ''}.`);
  await printTableSection<InvoiceSummary['revenue'][number]>(revenue, [
    { title: 'MONTH', getValue: ({ month }) => month },
    { title: 'CLIENT', getValue: ({ client }) => client, isShrinkable: true },
    createAmountColumn('NET REVENUE', 'netAmount'),
  ]);
  await printTableSection<InvoiceSummary['vatTotals'][number]>(vatTotals, [
    { title: 'VAT CATEGORY', getValue: ({ vatCategory, vatRate }) => `${vatCategory} ${vatRate}%` },
    createAmountColumn('NET', 'netAmount'),
    createAmountColumn('VAT', 'vatAmount'),
    createAmountColumn('TOTAL', 'totalAmount'),
  ]);
}
