import type { InvoiceContent } from '@calbus/protocol';
import { InvoiceService } from '@e-invoice-eu/core';
import { describe, expect, it } from 'vitest';
import { mapStrings, toDocumentContent } from '../src/document-content.ts';
import { renderXml } from '../src/xml/render-xml.ts';
import { createSemanticModel } from '../src/xml/semantic-model.ts';
import { CREDIT_NOTE, createInvoice, createLine, SELLER } from './fixtures.ts';

const UNTAXED = { vatRate: '0', vatAmount: '0.00', totalAmount: '2800.00', vatNote: 'No VAT is charged.' };
const YEN_INVOICE = createInvoice({
  currency: 'JPY',
  lines: [createLine('Design', '0.333333', '9000.123456', '3000')],
  netAmount: '3000',
  vatRate: '10',
  vatAmount: '300',
  totalAmount: '3300',
});
const NEGATIVE_INVOICE = createInvoice({
  lines: [createLine('Correction', '-2', '100.00', '-200.00')],
  netAmount: '-200.00',
  vatAmount: '-38.00',
  totalAmount: '-238.00',
});

async function renderXmlText(invoice: InvoiceContent) {
  const files = await renderXml(toDocumentContent(invoice));
  return { cii: new TextDecoder().decode(files?.cii), ubl: new TextDecoder().decode(files?.ubl) };
}

/** Returns the raw text of each element named `localName` that has no child elements. */
const findTexts = (xml: string, localName: string): string[] =>
  Array.from(xml.matchAll(new RegExp(`<\\w+:${localName}(?: [^>]*)?>([^<]*)</`, 'g')), (match) => match[1]);

describe('figures', () => {
  it.for([
    ['an invoice', createInvoice(), createInvoice()],
    ['an invoice in yen', YEN_INVOICE, YEN_INVOICE],
    ['a negative invoice', NEGATIVE_INVOICE, NEGATIVE_INVOICE],
    ['a credit note, with the signs of its invoice', CREDIT_NOTE, createInvoice()],
  ] as const)('equal the JSON of %s', async ([, invoice, expected]) => {
    const { cii, ubl } = await renderXmlText(invoice);
    const { lines, netAmount, vatAmount, totalAmount } = expected;
    const [quantities, prices, amounts] = (['quantity', 'price', 'amount'] as const).map((field) =>
      lines.map((line) => line[field]),
    );
    const expectTexts = (xml: string, textsByName: Record<string, string[]>) =>
      expect(
        Object.fromEntries(Object.keys(textsByName).map((name) => [name, findTexts(xml, name)])),
      ).toEqual(textsByName);
    expectTexts(cii, {
      BilledQuantity: quantities,
      ChargeAmount: prices,
      LineTotalAmount: [...amounts, netAmount],
      BasisAmount: [netAmount],
      TaxBasisTotalAmount: [netAmount],
      CalculatedAmount: [vatAmount],
      TaxTotalAmount: [vatAmount],
      GrandTotalAmount: [totalAmount],
      DuePayableAmount: [totalAmount],
      InvoiceCurrencyCode: [`${invoice.currency}`],
    });
    expectTexts(ubl, {
      [invoice.type === 'invoice' ? 'InvoicedQuantity' : 'CreditedQuantity']: quantities,
      PriceAmount: prices,
      LineExtensionAmount: [netAmount, ...amounts],
      TaxableAmount: [netAmount],
      TaxExclusiveAmount: [netAmount],
      TaxAmount: [vatAmount, vatAmount],
      TaxInclusiveAmount: [totalAmount],
      PayableAmount: [totalAmount],
      EndDate: ['2026-03-31'],
    });
  });
});

it('writes a credit note as type 381, with a reference to its invoice and no request for payment', async () => {
  const { cii, ubl } = await renderXmlText(CREDIT_NOTE);
  expect(findTexts(cii, 'TypeCode')[0]).toBe('381');
  expect(findTexts(cii, 'IssuerAssignedID')).toEqual(['2026-0001']);
  expect(findTexts(ubl, 'CreditNoteTypeCode')).toEqual(['381']);
  expect(ubl).toMatch(/<cac:InvoiceDocumentReference>\s*<cbc:ID>2026-0001</);
  expect(cii + ubl).not.toMatch(/PaymentMeans|DueDate/);
});

it('omits VAT IDs and rates in category O, and still identifies the seller', async () => {
  const { cii, ubl } = await renderXmlText(createInvoice({ ...UNTAXED, vatCategory: 'O' }));
  expect(cii + ubl).not.toMatch(/DE123456789|DE987654321|Percent/);
  expect(cii).toMatch(/<ram:SellerTradeParty>\s*<ram:ID>12\/345\/67890</);
  expect(findTexts(ubl, 'TaxExemptionReason')).toEqual([UNTAXED.vatNote]);
});

it('distinguishes the VAT ID from the tax number', async () => {
  const findRegistrations = async (seller: InvoiceContent['seller']) =>
    (await renderXmlText(createInvoice({ seller }))).cii.match(/schemeID="(VA|FC)">[^<]*/g);
  const [vatId, taxNumber, buyerVatId] = ['VA">DE123456789', 'FC">12/345/67890', 'VA">DE987654321'].map(
    (text) => `schemeID="${text}`,
  );
  expect(await findRegistrations(SELLER)).toEqual([vatId, taxNumber, buyerVatId]);
  expect(await findRegistrations({ ...SELLER, vatId: undefined })).toEqual([taxNumber, buyerVatId]);
});

it('escapes markup and entity-like text, and replaces characters that XML forbids', async () => {
  const note = 'R&D; &lt; &amp; &#0; <b>]]> \u0001\uFFFF\uD800 🎉\r\nSecond line';
  const expected = 'R&amp;D; &amp;lt; &amp;amp; &amp;#0; &lt;b&gt;]]&gt; \uFFFD\uFFFD\uFFFD 🎉\nSecond line';
  const { cii, ubl } = await renderXmlText(createInvoice({ note }));
  expect(findTexts(cii, 'Content')[0]).toBe(expected);
  expect(findTexts(ubl, 'Note')[0]).toBe(expected);
});

it('names no business process, which would claim a profile such as Peppol', async () => {
  const { cii, ubl } = await renderXmlText(createInvoice());
  expect(cii + ubl).not.toMatch(/peppol|schemaLocation/);
});

it.for([{ number: null }, { currency: 'KWD' }, { currency: 'HRK' }])(
  'writes no XML for %o',
  async (overrides) => {
    expect(await renderXml(createInvoice(overrides))).toBeNull();
  },
);

it("creates models that the library's schema accepts, because it drops unknown fields silently", async () => {
  const service = new InvoiceService(console);
  const invoices = [
    createInvoice({ note: 'Thank you.', seller: { ...SELLER, registrationId: 'HRB 1' } }),
    createInvoice({ ...UNTAXED, vatCategory: 'O' }),
    createInvoice({ ...UNTAXED, vatCategory: 'AE' }),
    CREDIT_NOTE,
    YEN_INVOICE,
  ];
  for (const invoice of invoices) {
    const model = mapStrings(createSemanticModel(toDocumentContent(invoice)), String);
    await expect(service.generate(model, { format: 'CII', lang: 'en' })).resolves.toContain(invoice.number);
  }
});
