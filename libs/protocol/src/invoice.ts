import { z } from 'zod';
import { Amount } from './billing-values.ts';
import { PostalAddress, Seller, VatCategory } from './invoice-settings.ts';
import { ReviewItem } from './timesheet-review.ts';
import { Instant } from './values.ts';

export const InvoiceLine = z
  .object({
    type: z.enum(['time', 'included_time', 'correction', 'retainer', 'fixed_fee', 'expense', 'discount']),
    description: z.string().describe("In the invoice's language"),
    project: z.string().nullable(),
    quantity: z.string().describe('Negative if the line reduces the total'),
    unit: z.enum(['hour', 'day', 'month', 'unit']),
    price: z.string().describe('Net unit price. Never negative'),
    amount: Amount.describe("`quantity` × `price`, rounded to the currency's minor unit"),
  })
  .meta({ id: 'InvoiceLine' });
export type InvoiceLine = z.infer<typeof InvoiceLine>;

export const Buyer = z
  .object({
    name: z.string(),
    address: PostalAddress.optional(),
    vatId: z.string().optional(),
    email: z.string().optional(),
    reference: z.string().optional(),
  })
  .meta({ id: 'Buyer' });
export type Buyer = z.infer<typeof Buyer>;

export const Payment = z.object({ id: z.string(), date: z.string(), amount: Amount }).meta({ id: 'Payment' });
export type Payment = z.infer<typeof Payment>;

export const InvoiceProblem = z.object({
  field: z.string().describe('Such as `seller.vatId` or `client.address.city`'),
  message: z.string(),
});
export type InvoiceProblem = z.infer<typeof InvoiceProblem>;

export const InvoiceStatus = z.enum(['draft', 'issued', 'paid', 'credited']);
export type InvoiceStatus = z.infer<typeof InvoiceStatus>;

/** The fields that the files show. They never change after the invoice is issued. */
export const InvoiceContent = z.object({
  number: z.string().nullable().describe('Null for a draft'),
  type: z
    .enum(['invoice', 'credit_note'])
    .describe("A credit note has its invoice's quantities and amounts with the opposite sign"),
  client: z.string(),
  clientId: z.string().nullable(),
  from: z.string(),
  to: z.string().describe('Day after the last day (exclusive)'),
  currency: z.string().nullable().describe('Null only in a draft for a client without a currency'),
  locale: z.string(),
  issueDate: z.string(),
  dueDate: z.string(),
  seller: Seller,
  buyer: Buyer,
  note: z.string().nullable(),
  appendix: z.boolean().describe('Whether the PDF includes the timesheet'),
  lines: z.array(InvoiceLine),
  netAmount: Amount,
  vatCategory: VatCategory.nullable().describe('Null only in a draft for a client without one'),
  vatRate: z.string().describe('Percent. "0" unless `vatCategory` is `S`'),
  vatNote: z.string().nullable().describe('Why no VAT is charged. Set for `AE`, `E` and `O`'),
  vatAmount: Amount,
  totalAmount: Amount,
  creditedInvoice: z
    .object({ id: z.string(), number: z.string(), issueDate: z.string() })
    .nullable()
    .describe('The invoice that a credit note reverses'),
});
export type InvoiceContent = z.infer<typeof InvoiceContent>;

export const Invoice = z
  .object({
    id: z.string(),
    status: InvoiceStatus,
    ...InvoiceContent.shape,
    payments: z.array(Payment),
    paidAmount: Amount,
    dueAmount: Amount.describe('What the client still owes. Negative if you owe a refund'),
    overdue: z.boolean(),
    creditNoteId: z.string().nullable().describe('Set if `status` is `credited`'),
    problems: z.array(InvoiceProblem).describe('Missing or invalid fields that prevent issuing a draft'),
    blockingReview: z.array(ReviewItem).describe('Open review items that prevent issuing a draft'),
    draftOptions: z
      .object({ issueDate: z.string(), note: z.string(), appendix: z.boolean() })
      .partial()
      .optional()
      .describe('The options that a draft was requested with. Pass them on to recalculate it'),
    createdAt: Instant,
  })
  .meta({ id: 'Invoice' });
export type Invoice = z.infer<typeof Invoice>;

export const InvoiceSummary = z
  .object({
    receivables: z
      .array(
        z.object({
          currency: z.string(),
          unpaidCount: z.int(),
          unpaidAmount: Amount,
          overdueCount: z.int(),
          overdueAmount: Amount,
        }),
      )
      .describe('As of today, whatever the period. Unpaid includes overdue'),
    revenue: z
      .array(z.object({ month: z.string(), client: z.string(), currency: z.string(), netAmount: Amount }))
      .describe('Invoices minus credit notes, by month of issue'),
    vatTotals: z.array(
      z.object({
        currency: z.string(),
        vatCategory: VatCategory,
        vatRate: z.string(),
        netAmount: Amount,
        vatAmount: Amount,
        totalAmount: Amount,
      }),
    ),
  })
  .meta({ id: 'InvoiceSummary' });
export type InvoiceSummary = z.infer<typeof InvoiceSummary>;

export const MAX_LOGO_BYTES = 512 * 1024;

export const InvoiceLogo = z.object({ contentType: z.enum(['image/png', 'image/jpeg']), data: z.base64() });
export type InvoiceLogo = z.infer<typeof InvoiceLogo>;
