import type { InvoiceContent, InvoiceLine, PostalAddress, VatCategory } from '@calbus/protocol';
import { getLastDate } from '@calbus/timesheet-export/display-values';
import type { Invoice as SemanticModel } from '@e-invoice-eu/core';
import { isPaymentDue } from '../document-content.ts';
import { InvoiceFormatter, joinParts } from '../invoice-formatter.ts';

/** UNTDID 1001. */
const DOCUMENT_TYPE_CODES = { invoice: '380', credit_note: '381' } as const;

/** UN/ECE Recommendation 20. */
const UNIT_CODES = { hour: 'HUR', day: 'DAY', month: 'MON', unit: 'C62' } as const;

/** UNTDID 4461. */
const CREDIT_TRANSFER_CODE = '30';
const SEPA_CREDIT_TRANSFER_CODE = '58';

const EXEMPTION_CODES: Partial<Record<VatCategory, string>> = { AE: 'VATEX-EU-AE', O: 'VATEX-EU-O' };

const createTaxRegistration = (id: string | undefined, scheme: 'VAT' | 'FC') =>
  id === undefined ? undefined : { 'cbc:CompanyID': id, 'cac:TaxScheme': { 'cbc:ID': scheme } };

const createEndpoint = (email: string | undefined) =>
  email && { 'cbc:EndpointID': email, 'cbc:EndpointID@schemeID': 'EM' };

const createAddress = (address: PostalAddress = {}) => ({
  'cbc:StreetName': address.street,
  'cbc:AdditionalStreetName': address.line2,
  'cbc:CityName': address.city,
  'cbc:PostalZone': address.postalCode,
  'cbc:CountrySubentity': address.region,
  'cac:Country': { 'cbc:IdentificationCode': address.country },
});

/** BR-O-02 forbids VAT IDs in category O. */
const getAllowedVatId = (party: { vatId?: string }, { vatCategory }: InvoiceContent): string | undefined =>
  vatCategory === 'O' ? undefined : party.vatId;

function createSeller(invoice: InvoiceContent) {
  const { seller } = invoice;
  const vatId = getAllowedVatId(seller, invoice);
  const taxRegistrations = [
    createTaxRegistration(vatId, 'VAT'),
    createTaxRegistration(seller.taxNumber, 'FC'),
  ].filter(Boolean);
  return {
    ...createEndpoint(seller.email),
    // BR-CO-26 requires a VAT ID, a registration ID or this identifier.
    'cac:PartyIdentification':
      vatId || seller.registrationId ? undefined : [{ 'cbc:ID': seller.taxNumber ?? seller.vatId }],
    'cac:PostalAddress': createAddress(seller.address),
    'cac:PartyTaxScheme': taxRegistrations.length > 0 ? taxRegistrations : undefined,
    'cac:PartyLegalEntity': { 'cbc:RegistrationName': seller.name, 'cbc:CompanyID': seller.registrationId },
    'cac:Contact': (seller.phone || seller.email) && {
      'cbc:Telephone': seller.phone,
      'cbc:ElectronicMail': seller.email,
    },
  };
}

function createBuyer(invoice: InvoiceContent) {
  const { buyer } = invoice;
  return {
    ...createEndpoint(buyer.email),
    'cac:PostalAddress': createAddress(buyer.address),
    'cac:PartyTaxScheme': createTaxRegistration(getAllowedVatId(buyer, invoice), 'VAT'),
    'cac:PartyLegalEntity': { 'cbc:RegistrationName': buyer.name },
  };
}

function createPayment(invoice: InvoiceContent) {
  const { seller, currency, number, type, dueDate } = invoice;
  const paymentUrl = isPaymentDue(invoice) && seller.paymentUrl;
  const transfer = {
    'cbc:PaymentMeansCode': currency === 'EUR' ? SEPA_CREDIT_TRANSFER_CODE : CREDIT_TRANSFER_CODE,
    'cbc:PaymentID': number,
    'cac:PayeeFinancialAccount': {
      'cbc:ID': seller.iban,
      'cbc:Name': seller.name,
      'cac:FinancialInstitutionBranch': seller.bic && { 'cbc:ID': seller.bic },
    },
  };
  return {
    'cbc:DueDate': type === 'invoice' ? dueDate : undefined,
    'cac:PaymentMeans': isPaymentDue(invoice) && seller.iban ? [transfer] : undefined,
    'cac:PaymentTerms': {
      'cbc:Note': joinParts([new InvoiceFormatter(invoice).formatPaymentTerms(), paymentUrl], ' '),
    },
  };
}

/**
 * Maps an issued `invoice` to the library's model of EN 16931, from which it writes both syntaxes. Absent
 * fields are undefined.
 */
export function createSemanticModel(invoice: InvoiceContent): SemanticModel {
  const { vatCategory, vatNote, creditedInvoice } = invoice;
  const createAmount = (name: string, amount: string) => ({
    [`cbc:${name}`]: amount,
    [`cbc:${name}@currencyID`]: invoice.currency,
  });
  const taxCategory = {
    'cbc:ID': vatCategory,
    // BR-O-05 forbids a rate.
    'cbc:Percent': vatCategory === 'O' ? undefined : invoice.vatRate,
    'cac:TaxScheme': { 'cbc:ID': 'VAT' },
  };
  const createLine = (line: InvoiceLine, index: number) => ({
    'cbc:ID': String(index + 1),
    'cbc:InvoicedQuantity': line.quantity,
    'cbc:InvoicedQuantity@unitCode': UNIT_CODES[line.unit],
    ...createAmount('LineExtensionAmount', line.amount),
    'cac:Item': { 'cbc:Name': line.description, 'cac:ClassifiedTaxCategory': taxCategory },
    'cac:Price': createAmount('PriceAmount', line.price),
  });
  // BR-S-10 and BR-Z-10 forbid an exemption reason, so the VAT note becomes a general note.
  const isTaxed = vatCategory === 'S' || vatCategory === 'Z';
  const notes = [isTaxed && vatNote, invoice.note, invoice.seller.footer].filter(Boolean);
  const exemption = !isTaxed && {
    'cbc:TaxExemptionReasonCode': EXEMPTION_CODES[vatCategory as VatCategory],
    'cbc:TaxExemptionReason': vatNote ?? undefined,
  };
  const model = {
    'cbc:CustomizationID': 'urn:cen.eu:en16931:2017',
    'cbc:ID': invoice.number,
    'cbc:IssueDate': invoice.issueDate,
    'cbc:InvoiceTypeCode': DOCUMENT_TYPE_CODES[invoice.type],
    'cbc:Note': notes.length > 0 ? notes : undefined,
    'cbc:DocumentCurrencyCode': invoice.currency,
    'cbc:BuyerReference': invoice.buyer.reference,
    'cac:InvoicePeriod': { 'cbc:StartDate': invoice.from, 'cbc:EndDate': getLastDate(invoice) },
    ...(creditedInvoice && {
      'cac:BillingReference': [
        {
          'cac:InvoiceDocumentReference': {
            'cbc:ID': creditedInvoice.number,
            'cbc:IssueDate': creditedInvoice.issueDate,
          },
        },
      ],
    }),
    'cac:AccountingSupplierParty': { 'cac:Party': createSeller(invoice) },
    'cac:AccountingCustomerParty': { 'cac:Party': createBuyer(invoice) },
    ...createPayment(invoice),
    'cac:TaxTotal': [
      {
        ...createAmount('TaxAmount', invoice.vatAmount),
        'cac:TaxSubtotal': [
          {
            ...createAmount('TaxableAmount', invoice.netAmount),
            ...createAmount('TaxAmount', invoice.vatAmount),
            'cac:TaxCategory': { ...taxCategory, ...exemption },
          },
        ],
      },
    ],
    'cac:LegalMonetaryTotal': {
      ...createAmount('LineExtensionAmount', invoice.netAmount),
      ...createAmount('TaxExclusiveAmount', invoice.netAmount),
      ...createAmount('TaxInclusiveAmount', invoice.totalAmount),
      ...createAmount('PayableAmount', invoice.totalAmount),
    },
    'cac:InvoiceLine': invoice.lines.map(createLine),
  };
  // The library's type has a literal union for each code list. The tests validate the model with its schema.
  return { 'ubl:Invoice': model } as unknown as SemanticModel;
}
