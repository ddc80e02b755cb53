import { calculateReceivables, calculateRevenue, calculateVatTotals } from '@calbus/invoice';
import { exportInvoiceRegister } from '@calbus/invoice-export';
import {
  createInvalidRequestError,
  findClient,
  foldCase,
  type OperationInput,
  type Output,
  type TimesheetSettings,
} from '@calbus/protocol';
import type { Database } from '@calbus/store';
import { sql } from 'kysely';
import { createPage, parsePositionCursor } from '../commands/paging.ts';
import { type Reply, serializeReply } from '../commands/replies.ts';
import { readTimesheetSettings } from '../timesheet/storage/settings.ts';
import { selectInvoices, toInvoice } from './storage/read-invoices.ts';

type InvoiceFilter = Omit<OperationInput<'listInvoices'>, 'format' | 'limit' | 'cursor'>;

/** A document belongs to the client with its `clientId`, or by name if that client is no longer listed. */
function buildClientCondition(settings: TimesheetSettings, nameOrId: string) {
  const { id = nameOrId, name = nameOrId } = findClient(settings.clients, nameOrId) ?? {};
  const listedIds = settings.clients.flatMap((client) => client.id ?? []);
  return sql<boolean>`(client_id = ${id} or client_key = ${foldCase(name)} and coalesce(client_id, '') <> all(${listedIds}::text[]))`;
}

function buildStatusCondition(status: NonNullable<InvoiceFilter['status']>) {
  if (status === 'unpaid') return sql<boolean>`is_unpaid`;
  if (status === 'overdue') return sql<boolean>`is_unpaid and overdue_at <= ${new Date()}`;
  return sql<boolean>`status = ${status}`;
}

/** `settings` is required if `filter` has a `client`. */
function filterInvoices(db: Database, userId: string, filter: InvoiceFilter, settings?: TimesheetSettings) {
  const { from, to, client, status, number } = filter;
  if (from && to && to <= from)
    throw createInvalidRequestError('`to` must be after `from`. `to` is exclusive.');
  let query = selectInvoices(db, userId);
  if (from) query = query.where(sql<boolean>`issue_date >= ${from}`);
  if (to) query = query.where(sql<boolean>`issue_date < ${to}`);
  if (number) query = query.where('number', '=', number);
  if (status) query = query.where(buildStatusCondition(status));
  if (client && settings) query = query.where(buildClientCondition(settings, client));
  return query;
}

export async function listInvoices(
  db: Database,
  userId: string,
  { format, limit, cursor, ...filter }: OperationInput<'listInvoices'>,
): Promise<Reply<Output<'listInvoices'>>> {
  const settings = filter.client ? await readTimesheetSettings(db, userId) : undefined;
  const query = filterInvoices(db, userId, filter, settings);
  if (format !== 'json') {
    const rows = await query.where('status', '<>', 'draft').orderBy('position').execute();
    const invoices = rows.map(toInvoice);
    return { download: await exportInvoiceRegister(invoices, calculateVatTotals(invoices), format) };
  }
  const rows = await query
    .where('position', '<', cursor ? parsePositionCursor(cursor) : Number.MAX_SAFE_INTEGER)
    .orderBy('position', 'desc')
    .limit(limit + 1)
    .execute();
  return serializeReply(createPage(rows, limit, toInvoice));
}

export async function getInvoiceSummary(
  db: Database,
  userId: string,
  period: OperationInput<'getInvoiceSummary'>,
): Promise<Output<'getInvoiceSummary'>> {
  const issuedRows = await filterInvoices(db, userId, period).where('status', '<>', 'draft').execute();
  const unpaidRows = await filterInvoices(db, userId, { status: 'unpaid' }).execute();
  const { clients } = await readTimesheetSettings(db, userId);
  const documents = issuedRows.map(({ content }) => content);
  return {
    receivables: calculateReceivables(unpaidRows.map(toInvoice)),
    revenue: calculateRevenue(documents, new Map(clients.map(({ id, name }) => [id, name]))),
    vatTotals: calculateVatTotals(documents),
  };
}
