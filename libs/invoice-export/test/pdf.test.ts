import { inflateSync } from 'node:zlib';
import type { InvoiceContent } from '@calbus/protocol';
import { extractText, getDocumentProxy } from 'unpdf';
import { describe, expect, it } from 'vitest';
import { getInvoiceFilename, type InvoiceRenderInput } from '../src/index.ts';
import { getPaymentPayload } from '../src/pdf/payment-code.ts';
import {
  CREDIT_NOTE,
  createEntry,
  createInvoice,
  createLine,
  createPng,
  renderFiles,
  SELLER,
} from './fixtures.ts';

async function extractPages(invoice: InvoiceContent, input?: Partial<InvoiceRenderInput>): Promise<string[]> {
  const { text } = await extractText(new Uint8Array((await renderFiles(invoice, input)).pdf));
  return text.map((page) => page.replace(/\s+/g, ' '));
}

function expectPhrases(text: string, phrases: readonly string[]): void {
  expect(phrases.filter((phrase) => !text.includes(phrase))).toEqual([]);
}

it('prints the parties, dates, lines, totals and bank details', async () => {
  const pages = await extractPages(createInvoice({ note: 'Thank you.' }));
  expect(pages).toHaveLength(1);
  expectPhrases(pages[0], [
    'Invoice 2026-0001',
    'Acme GmbH 2 Example St 20095 Hamburg',
    'Service period 1 Mar 2026 – 31 Mar 2026',
    'Your reference PO-4711',
    'Your VAT ID DE987654321',
    'VAT ID DE123456789',
    'Website 12.5 hours €120.50 €1,506.25',
    'Discount -1 €146.25 -€146.25',
    'Net amount €2,800.00 VAT 19% €532.00 Total (EUR) €3,332.00',
    'Thank you.',
    'Please pay €3,332.00 by 16 Apr 2026.',
    'DE02 1203 0000 0000 2020 51',
    'Late payments bear interest',
    'Page 1 of 1',
  ]);
});

it.for([
  ['de', ['Rechnung 2026-0001', '16.04.2026', '12,5 Stunden', '3.332,00 €', 'Seite 1 von 1']],
  ['fr', ['Facture 2026-0001', '16 avr. 2026', '12,5 heures', '3 332,00 €', 'Page 1 sur 1']],
  ['es', ['Factura 2026-0001', '16 abr 2026', '12,5 horas', '3332,00 €', 'Página 1 de 1']],
] as const)('uses the language and formats of locale %s', async ([locale, phrases]) => {
  expectPhrases((await extractPages(createInvoice({ locale })))[0], phrases);
});

it('prints figures exactly that a float cannot represent', async () => {
  const line = createLine('Licence', '100000', '999999999999.999999', '99999999999999999.90', 'unit');
  const [page] = await extractPages(createInvoice({ lines: [line] }));
  expectPhrases(page, ['€999,999,999,999.999999', '€99,999,999,999,999,999.90']);
});

it('prints a credit note with positive amounts, and without bank details', async () => {
  const [page] = await extractPages(CREDIT_NOTE);
  expectPhrases(page, [
    'Credit note 2026-0002',
    'cancels invoice 2026-0001 of 2 Apr 2026',
    'Website 12.5 hours €120.50 €1,506.25',
    'Total credit (EUR) €3,332.00',
  ]);
  expect(page).not.toMatch(/IBAN|Please pay|Due date/);
});

it('marks a draft, and renders it without a seller, address, currency or lines', async () => {
  const draft = {
    number: null,
    seller: {},
    buyer: { name: 'Acme' },
    currency: null,
    vatCategory: null,
    lines: [],
  };
  const [page] = await extractPages(createInvoice(draft));
  expectPhrases(page, ['DRAFT', 'This draft is not a valid invoice']);
  expect(page).not.toMatch(/undefined|null/);
});

it('repeats the header of a long table, and truncates no field', async () => {
  const createLongText = (length: number, lastWord: string) => `${'word '.repeat(length / 5 - 4)}${lastWord}`;
  const lines = Array.from({ length: 50 }, (_, index) =>
    createLine(`Project ${index}.`, '1', '1.00', '1.00'),
  );
  const pages = await extractPages(
    createInvoice({
      lines: [...lines, createLine(createLongText(1000, 'LineEnd'), '1', '1.00', '1.00')],
      note: createLongText(2000, 'NoteEnd'),
      buyer: { name: createLongText(500, 'BuyerEnd') },
      seller: {
        ...SELLER,
        name: createLongText(500, 'SellerEnd'),
        footer: `${'Line\n'.repeat(30)}FooterEnd`,
      },
    }),
  );
  const endings = ['LineEnd', 'NoteEnd', 'BuyerEnd', 'SellerEnd', 'FooterEnd'];
  expectPhrases(pages.join(' '), [...endings, ...lines.map(({ description }) => description)]);
  expectPhrases(pages[1], ['Description Quantity Unit price Amount', `Page 2 of ${pages.length}`]);
});

describe('appendix', () => {
  const correction = { reviewId: 'review', lockId: 'lock', date: '2026-02-10' };
  const entries = [
    createEntry({ project: 'Site', title: 'お客様との打ち合わせ', includedMinutes: 60 }),
    createEntry({ title: 'Dentist', flags: ['private'] }),
    createEntry({ title: 'Workshop', billedDays: 0.5 }),
    createEntry({ title: 'Call', start: null, end: null, minutes: -30, billedMinutes: -30, correction }),
    createEntry({ title: 'Overlapped', minutes: 0, billedMinutes: 0 }),
  ];
  const timesheet = { entries, timeZone: 'Europe/Berlin' };

  it('lists days, included time and corrections, and hides private titles', async () => {
    const [, page] = await extractPages(createInvoice({ appendix: true, locale: 'de' }), { timesheet });
    expectPhrases(page, [
      'Datum Uhrzeit Tätigkeit Dauer Berechnet Inklusive Tage',
      'お客様との打ち合わせ',
      '02.03.2026 09:00–10:30 Privat 1:30 1:30',
      'Workshop 1:30 0,5',
      'Korrektur zum 10.02.2026: Call -0:30 -0:30',
      'Summe 4:00 2:30 1:00 0,5',
    ]);
    expect(page).not.toMatch(/Dentist|Overlapped/);
  });

  it('is omitted unless the invoice requests it', async () => {
    expect(await extractPages(createInvoice(), { timesheet })).toHaveLength(1);
  });
});

it('embeds the CII file with Factur-X metadata, and renders equal input to equal bytes', async () => {
  const files = await renderFiles(createInvoice());
  const document = await getDocumentProxy(new Uint8Array(files.pdf));
  const { metadata } = await document.getMetadata();
  expect(['pdfaid:part', 'fx:conformancelevel'].map((name) => metadata.get(name))).toEqual(['3', 'EN 16931']);
  const streams = Buffer.from(files.pdf).toString('latin1').split('endobj');
  const attachment = streams.find((object) => object.includes('/Type /EmbeddedFile')) ?? '';
  const compressed = Buffer.from(attachment.slice(attachment.indexOf('stream\n') + 7), 'latin1');
  expect(new Uint8Array(inflateSync(compressed))).toEqual(files.cii);
  expect(await renderFiles(createInvoice())).toEqual(files);
});

it('embeds the logo', async () => {
  const { pdf } = await renderFiles(createInvoice(), { logo: createPng() });
  expect(Buffer.from(pdf).includes('/Subtype /Image')).toBe(true);
});

it('claims no Factur-X conformance for a currency with three decimals', async () => {
  const { pdf, cii, ubl } = await renderFiles(createInvoice({ currency: 'KWD' }));
  expect([cii, ubl]).toEqual([null, null]);
  expect(Buffer.from(pdf).includes('factur-x')).toBe(false);
});

describe('payment code', () => {
  const paymentUrl = 'https://pay.example.com/acme';
  const seller = { ...SELLER, paymentUrl };

  it('is a SEPA transfer for an invoice in euros', () => {
    expect(getPaymentPayload(createInvoice({ seller }))).toBe(
      'BCD\n002\n1\nSCT\nBYLADEM1001\nExample Consulting\nDE02120300000000202051\nEUR3332.00\n\n\n2026-0001',
    );
  });

  it('shortens a long name to the limits of EPC069-12', () => {
    const getPayload = (name: string) =>
      getPaymentPayload(createInvoice({ seller: { ...SELLER, name } })) ?? '';
    expect(getPayload('x'.repeat(500)).split('\n')[5]).toHaveLength(70);
    expect(Buffer.byteLength(getPayload('𠮷'.repeat(70)))).toBeLessThanOrEqual(331);
  });

  it.for([
    [{ currency: 'USD' }, paymentUrl],
    [{ seller: { ...seller, iban: undefined } }, paymentUrl],
    [{ totalAmount: '1000000000.00' }, paymentUrl],
    [{ currency: 'USD', seller: SELLER }, null],
    [{ number: null }, null],
    [{ type: 'credit_note' }, null],
    [{ totalAmount: '0.00' }, null],
    [{ totalAmount: '-1.00' }, null],
  ] as const)('falls back in case %#', ([overrides, expected]) => {
    expect(getPaymentPayload(createInvoice({ seller, ...overrides }))).toBe(expected);
  });
});

it('creates file names without path separators', () => {
  expect(getInvoiceFilename(createInvoice({ number: '../RE/2026#7' }), 'pdf')).toBe('invoice-RE-2026-7.pdf');
  expect(getInvoiceFilename(CREDIT_NOTE, 'ubl.xml')).toBe('credit-note-2026-0002.ubl.xml');
  expect(getInvoiceFilename(createInvoice({ number: null }), 'pdf')).toBe(
    'invoice-draft-Acme-2026-03-01.pdf',
  );
});
