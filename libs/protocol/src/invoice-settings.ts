import { z } from 'zod';
import { Name, Percentage } from './billing-values.ts';
import { DEFAULT_NUMBER_PATTERN } from './number-pattern.ts';

export const INVOICE_LANGUAGES = ['en', 'de', 'fr', 'es'] as const;
export type InvoiceLanguage = (typeof INVOICE_LANGUAGES)[number];

export const DEFAULT_PAYMENT_DAYS = 30;

/** Text that may have several lines. */
export const Paragraph = z
  .string()
  .trim()
  .min(1)
  .max(2000)
  .regex(/^(?:[^\p{Cc}\p{Cs}]|\r?\n)*$/u, 'must not contain control characters');

const Email = z.email('must be an email address').max(254);

const VatId = z
  .string()
  .overwrite((text) => text.replace(/[\s.-]/g, '').toUpperCase())
  .regex(/^[A-Z]{2}[A-Z0-9+*]{2,20}$/, 'must start with a country code, as in DE123456789');

export const PostalAddress = z
  .strictObject({
    street: Name,
    line2: Name,
    postalCode: Name,
    city: Name,
    region: Name,
    country: z
      .string()
      .toUpperCase()
      .regex(/^[A-Z]{2}$/, 'must be a two-letter country code, such as DE'),
  })
  .partial()
  .meta({ id: 'PostalAddress' });
export type PostalAddress = z.infer<typeof PostalAddress>;

export const Seller = z
  .strictObject({
    name: Name,
    address: PostalAddress,
    vatId: VatId,
    taxNumber: Name.describe('National tax number. Required without `vatId`'),
    registrationId: Name.describe('Company or trade register number'),
    email: Email,
    phone: Name,
    iban: z
      .string()
      .overwrite((text) => text.replace(/\s/g, '').toUpperCase())
      .regex(/^[A-Z]{2}\d\d[A-Z0-9]{10,30}$/, 'must be an IBAN'),
    bic: z
      .string()
      .trim()
      .toUpperCase()
      .regex(/^[A-Z0-9]{8}([A-Z0-9]{3})?$/, 'must be a BIC of 8 or 11 characters'),
    paymentUrl: z
      .url({ protocol: /^https$/, error: 'must be an https URL' })
      .max(300)
      .describe('A payment page, for the QR code of invoices that cannot be paid by SEPA transfer'),
    footer: Paragraph.describe('Printed on every invoice, such as legal notices or other bank details'),
  })
  .partial()
  .meta({ id: 'Seller' });
export type Seller = z.infer<typeof Seller>;

export const VatCategory = z
  .enum(['S', 'AE', 'E', 'Z', 'O'])
  .describe('UNCL 5305: standard rate, reverse charge, exempt, zero-rated, or outside the scope of VAT');
export type VatCategory = z.infer<typeof VatCategory>;

const LOCALE_PATTERN = new RegExp(`^(${INVOICE_LANGUAGES.join('|')})(-[A-Z]{2})?$`);

export const clientInvoiceFields = z
  .strictObject({
    legalName: Name.describe('Printed on invoices instead of `name`'),
    address: PostalAddress,
    vatId: VatId,
    email: Email,
    reference: Name.describe("The client's purchase order or buyer reference"),
    vatCategory: VatCategory,
    vatRate: Percentage.describe('Applies to category `S` only'),
    vatNote: Name.describe('Why no VAT is charged. Replaces the standard text of `AE`, `E` and `O`'),
    paymentDays: z
      .int()
      .min(0)
      .max(365)
      .describe(`Days until an invoice is due. Default ${DEFAULT_PAYMENT_DAYS}`),
    locale: z
      .string()
      .regex(LOCALE_PATTERN, `must be one of ${INVOICE_LANGUAGES.join(', ')}, with an optional region: de-CH`)
      .describe(
        "Language and number format of invoices. Defaults to those of the client's country, or English",
      ),
    appendix: z.boolean().describe('Append the timesheet to its invoices. Default false'),
  })
  .partial().shape;

export const InvoiceNumbering = z
  .strictObject({
    pattern: z
      .string()
      .max(60)
      .regex(
        /^([\p{L}\d ._/#-]|\{(YYYY|YY|MM)\})*(?<![\d}])\{N{1,9}\}$/u,
        'must end in {N}, {NN} and so on, after a letter or separator. It may contain {YYYY}, {YY} and {MM}',
      )
      .describe(`Default ${DEFAULT_NUMBER_PATTERN}. The number of Ns is the minimum number of digits`),
    first: z.int().min(1).max(999_999_999).describe('Sequence number of your first invoice. Default 1'),
    restartYearly: z.boolean().describe('Restart the sequence at 1 in each year. Default false'),
  })
  .partial()
  .refine(
    ({ pattern = DEFAULT_NUMBER_PATTERN, restartYearly }) => !restartYearly || pattern.includes('{YY'),
    {
      path: ['pattern'],
      error: 'must contain {YYYY} or {YY} if `restartYearly` is true',
    },
  );
export type InvoiceNumbering = z.infer<typeof InvoiceNumbering>;
