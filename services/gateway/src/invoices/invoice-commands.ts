import type { InvoiceOperationName } from '@calbus/protocol';
import type { Commands } from '../commands/command.ts';
import { addNewId } from '../idempotency/add-new-id.ts';

/** Every command runs in a query thread, so the main thread loads no invoice code. */
export const invoiceCommands: Commands<InvoiceOperationName> = {
  addInvoice: ({ threads }, call, input) => threads.runTask('addInvoice', call, addNewId(input, call)),
  listInvoices: ({ threads }, call, input) => threads.runTask('listInvoices', call, input),
  getInvoiceSummary: ({ threads }, call, input) => threads.runTask('getInvoiceSummary', call, input),
  getInvoice: ({ threads }, call, input) => threads.runTask('getInvoice', call, input),
  replaceDraftInvoice: ({ threads }, call, input) => threads.runTask('replaceDraftInvoice', call, input),
  deleteDraftInvoice: ({ threads }, call, input) => threads.runTask('deleteDraftInvoice', call, input),
  issueInvoice: ({ threads }, call, input) => threads.runTask('issueInvoice', call, input),
  creditInvoice: ({ threads }, call, input) => threads.runTask('creditInvoice', call, addNewId(input, call)),
  addPayment: ({ threads }, call, input) => threads.runTask('addPayment', call, addNewId(input, call)),
  deletePayment: ({ threads }, call, input) => threads.runTask('deletePayment', call, input),
  getInvoiceLogo: ({ threads }, call) => threads.runTask('getInvoiceLogo', call, undefined),
  setInvoiceLogo: ({ threads }, call, input) => threads.runTask('setInvoiceLogo', call, input),
};
