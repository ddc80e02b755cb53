import type { Params } from '@calbus/client';
import { keepPreviousData, useQuery } from '@tanstack/react-query';
import { api } from '../api/client.ts';
import type { QueryTopic } from '../api/query-client.ts';

/** Issuing and crediting also change the timesheet's locks. */
export const ISSUE_TOPICS: QueryTopic[] = ['invoices', 'timesheet'];

export const getInvoiceUrl = (id: string): string => `/app/invoices?${new URLSearchParams({ invoice: id })}`;

export const useInvoice = (id: string) =>
  useQuery({
    queryKey: ['invoices', 'one', id],
    queryFn: async ({ signal }) => (await api.getInvoice({ id }, { signal })).invoice,
    // A cached draft may be outdated, and recalculating it would restore its old options.
    gcTime: 0,
  });

export const useInvoicePage = (params: Params<'listInvoices'>) =>
  useQuery({
    queryKey: ['invoices', 'list', params],
    queryFn: ({ signal }) => api.listInvoices(params, { signal }),
    placeholderData: keepPreviousData,
  });

export const useInvoiceSummary = (issueDates: Params<'getInvoiceSummary'>) =>
  useQuery({
    queryKey: ['invoices', 'summary', issueDates],
    queryFn: ({ signal }) => api.getInvoiceSummary(issueDates, { signal }),
  });
