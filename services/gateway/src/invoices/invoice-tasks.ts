import { addInvoice } from './add-invoice.ts';
import { creditInvoice } from './credit-invoice.ts';
import { deleteDraftInvoice, replaceDraftInvoice } from './drafts.ts';
import { getInvoice } from './get-invoice.ts';
import { issueInvoice } from './issue-invoice.ts';
import { getInvoiceSummary, listInvoices } from './list-invoices.ts';
import { getInvoiceLogo, setInvoiceLogo } from './logo.ts';
import { addPayment, deletePayment } from './payments.ts';

export const invoiceTasks = {
  addInvoice,
  listInvoices,
  getInvoiceSummary,
  getInvoice,
  replaceDraftInvoice,
  deleteDraftInvoice,
  issueInvoice,
  creditInvoice,
  addPayment,
  deletePayment,
  getInvoiceLogo,
  setInvoiceLogo,
};
