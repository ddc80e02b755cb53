import { z } from 'zod';
import { Decimal, LocalDate, Name } from '../billing-values.ts';
import { Invoice, InvoiceLogo, InvoiceStatus, InvoiceSummary, MAX_LOGO_BYTES } from '../invoice.ts';
import { Paragraph } from '../invoice-settings.ts';
import { Period } from '../timesheet.ts';
import { createPageSchema, createPaginationFields, Id } from '../values.ts';
import type { Operations } from './operation.ts';

const InvoiceIdParams = z.strictObject({ id: Id });
const InvoiceReply = z.object({ invoice: Invoice });
const LogoReply = z.object({ logo: InvoiceLogo.nullable() });

const documentFields = {
  issueDate: LocalDate.optional().describe("Defaults to today, in the timesheet's time zone"),
  note: Paragraph.optional().describe('Printed on the document'),
};

const invoiceFields = {
  client: Name.describe("A client's name or ID"),
  ...Period.shape,
  ...documentFields,
  appendix: z.boolean().optional().describe("Append the timesheet. Defaults to the client's `appendix`"),
};

const acknowledge = z.boolean().optional().describe('Issue although blocking review items are open');

const ExpectedAmount = z
  .string()
  .regex(/^-?\d{1,40}(\.\d{1,6})?$/, 'must be an amount as the API returns it, such as "1200.50"');

const issueDateFilter = {
  from: LocalDate.optional().describe('First issue date'),
  to: LocalDate.optional().describe('Day after the last issue date (exclusive)'),
};

export const invoiceOperations = {
  addInvoice: {
    summary: "Issue an invoice for a client's period, which locks it, or save a draft",
    method: 'POST',
    path: '/v1/invoices',
    status: 201,
    access: 'write',
    input: z.strictObject({
      ...invoiceFields,
      draft: z.boolean().optional().describe('Take no number and lock nothing'),
      acknowledge,
    }),
    output: InvoiceReply,
  },
  listInvoices: {
    summary: 'List invoices, newest first, or download the invoice register',
    method: 'GET',
    path: '/v1/invoices',
    access: 'read',
    input: z.strictObject({
      ...issueDateFilter,
      client: Name.optional().describe("A client's name or ID"),
      status: z.enum([...InvoiceStatus.options, 'unpaid', 'overdue']).optional(),
      number: Name.optional(),
      format: z
        .enum(['json', 'csv', 'xlsx'])
        .default('json')
        .describe('`csv` and `xlsx` download all matching invoices except drafts, with VAT totals'),
      ...createPaginationFields(100),
    }),
    output: createPageSchema(Invoice),
  },
  getInvoiceSummary: {
    summary: 'Get unpaid and overdue amounts, revenue by client and month, and VAT totals',
    method: 'GET',
    path: '/v1/invoices/summary',
    access: 'read',
    input: z.strictObject(issueDateFilter),
    output: InvoiceSummary,
  },
  getInvoice: {
    summary: 'Get an invoice, or download it as PDF or XML',
    method: 'GET',
    path: '/v1/invoices/:id',
    access: 'read',
    input: InvoiceIdParams.extend({
      format: z
        .enum(['json', 'pdf', 'cii', 'ubl'])
        .default('json')
        .describe('Every format except `json` is returned as a file download. A draft has no XML'),
    }),
    output: InvoiceReply,
  },
  replaceDraftInvoice: {
    summary: 'Replace a draft, and calculate it again from the current timesheet and settings',
    method: 'PUT',
    path: '/v1/invoices/:id',
    access: 'write',
    input: InvoiceIdParams.extend(invoiceFields),
    output: InvoiceReply,
  },
  deleteDraftInvoice: {
    summary: 'Delete a draft',
    method: 'DELETE',
    path: '/v1/invoices/:id',
    status: 204,
    access: 'write',
    input: InvoiceIdParams,
    output: z.null(),
  },
  issueInvoice: {
    summary: 'Issue a draft, unless its content has changed since it was calculated',
    method: 'POST',
    path: '/v1/invoices/:id/issue',
    access: 'write',
    input: InvoiceIdParams.extend({
      acknowledge,
      expectedTotalAmount: ExpectedAmount.optional().describe(
        "Fail with `draft_outdated` unless this is the draft's `totalAmount`",
      ),
    }),
    output: InvoiceReply,
  },
  creditInvoice: {
    summary: 'Reverse an invoice with a credit note, and unlock its period',
    method: 'POST',
    path: '/v1/invoices/:id/credit-note',
    status: 201,
    access: 'write',
    input: InvoiceIdParams.extend(documentFields),
    output: InvoiceReply,
  },
  addPayment: {
    summary: 'Record a payment',
    method: 'POST',
    path: '/v1/invoices/:id/payments',
    status: 201,
    access: 'write',
    input: InvoiceIdParams.extend({
      date: LocalDate,
      amount: Decimal,
      refund: z.boolean().optional().describe('You paid `amount` to the client. It is stored as negative'),
      expectedDueAmount: ExpectedAmount.optional().describe(
        "Fail with `balance_changed` unless this is the invoice's `dueAmount`",
      ),
    }),
    output: InvoiceReply,
  },
  deletePayment: {
    summary: 'Delete a payment that was recorded by mistake',
    method: 'DELETE',
    path: '/v1/invoices/:id/payments/:paymentId',
    status: 204,
    access: 'write',
    input: InvoiceIdParams.extend({ paymentId: Id }),
    output: z.null(),
  },
  getInvoiceLogo: {
    summary: 'Get the logo of your invoices',
    method: 'GET',
    path: '/v1/invoices/logo',
    access: 'read',
    input: z.strictObject({}),
    output: LogoReply,
  },
  setInvoiceLogo: {
    summary: 'Set or remove the logo of future invoices',
    method: 'PUT',
    path: '/v1/invoices/logo',
    access: 'write',
    input: z.strictObject({
      data: z
        .base64()
        .max(Math.ceil(MAX_LOGO_BYTES / 3) * 4, `must be an image of up to ${MAX_LOGO_BYTES / 1024} KiB`)
        .nullable()
        .describe('A PNG or JPEG file. Null removes the logo'),
    }),
    output: LogoReply,
  },
} as const satisfies Operations;

export type InvoiceOperationName = keyof typeof invoiceOperations;
