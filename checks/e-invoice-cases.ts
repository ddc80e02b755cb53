// Builds each kind of invoice from occurrences and settings, as the gateway does.
import { buildCreditNote, buildInvoice } from '@calbus/invoice';
import type { InvoiceRenderInput } from '@calbus/invoice-export';
import { type Charge, TimesheetSettings } from '@calbus/protocol';
import type { SourceOccurrence, TimesheetRequest } from '@calbus/timesheet';
import { expect } from 'vitest';
import { SELLER, VALID_LOGOS } from '../libs/invoice-export/test/fixtures.ts';
import { buildTestTimesheet, createLock, createOccurrence, MARCH } from '../libs/timesheet/test/fixtures.ts';

interface InvoiceCase {
  seller?: object;
  client?: object;
  occurrences?: SourceOccurrence[];
  charges?: Pick<Charge, 'type' | 'title' | 'quantity' | 'price'>[];
  /** Adds a correction, for a meeting in February that was shortened after its lock. */
  hasCorrection?: boolean;
  note?: string;
  logo?: Uint8Array;
  /** Proves that the case has the lines that its name promises. */
  expectedLineTypes: string[];
}

const FEBRUARY = { from: '2026-02-01', to: '2026-03-01' };

const CLIENT = {
  name: 'Acme',
  currency: 'EUR',
  rates: [{ hourly: '120.50' }],
  address: { street: '2 Example St', postalCode: '20095', city: 'Hamburg', country: 'DE' },
  vatId: 'DE987654321',
  vatCategory: 'S',
  vatRate: '19',
  appendix: true,
};

const OCCURRENCES = [
  createOccurrence('[Acme][Site] Planning', '03-02T09:00', '10:20'),
  createOccurrence('[Acme] Workshop', '03-03T09:00', '16:07'),
];

const MULTILINGUAL_TEXTS = [
  'R&D; &lt; <b>"]]>\' \uFFFF',
  'お客様との打ち合わせ 与客户讨论 고객과의 회의',
  'مُراجعة (١٢٣) می\u200Cخواهم שָׁלוֹם',
  'ग्राहक क्\u200Dष ประชุมกับลูกค้า',
  'Встреча soft\u00ADhyphen ক 🎉 葛\u{E0100}',
];

const createAddress = (country: string) => ({ street: '3 Example St', city: 'Example City', country });

export const INVOICE_CASES: Record<string, InvoiceCase> = {
  'standard rate with every optional field and charge': {
    seller: { registrationId: 'HRB 12345', paymentUrl: 'https://pay.example.com/?a=1&b=2' },
    client: {
      legalName: 'Acme GmbH',
      email: 'ap@acme.example',
      reference: 'PO-4711',
      address: { ...CLIENT.address, line2: 'Floor 3', region: 'Hamburg' },
      discountPercent: '2.5',
    },
    charges: [
      { type: 'fixed_fee', title: 'Setup', quantity: '1', price: '500' },
      { type: 'expense', title: 'Mileage', quantity: '123.4', price: '0.305' },
      { type: 'discount', title: 'Goodwill', quantity: '1', price: '50' },
    ],
    hasCorrection: true,
    note: 'Thank you.\nSecond line.',
    logo: VALID_LOGOS['RGBA PNG'],
    expectedLineTypes: ['time', 'correction', 'fixed_fee', 'discount', 'expense'],
  },
  'reverse charge at a day rate, with only a VAT ID': {
    seller: { taxNumber: undefined },
    client: {
      vatCategory: 'AE',
      vatId: 'FR12345678901',
      address: createAddress('FR'),
      rates: [{ daily: '960' }],
    },
    logo: VALID_LOGOS['RGB JPEG'],
    expectedLineTypes: ['time'],
  },
  'exempt retainer, with only a tax number and no IBAN': {
    seller: { vatId: undefined, iban: undefined, email: undefined, phone: undefined, footer: undefined },
    client: {
      vatCategory: 'E',
      vatId: undefined,
      locale: 'es',
      retainer: { from: '2026-03-01', monthly: '2400', includedMinutes: 240 },
    },
    logo: VALID_LOGOS['indexed PNG with transparency'],
    expectedLineTypes: ['retainer', 'included_time', 'time'],
  },
  'zero rate with a total of zero': {
    client: { vatCategory: 'Z', currency: 'GBP', address: createAddress('GB'), rates: [{ hourly: '0' }] },
    logo: VALID_LOGOS['16-bit grey PNG'],
    expectedLineTypes: ['time'],
  },
  'outside the scope of VAT, with only a VAT ID and a payment URL': {
    seller: { taxNumber: undefined, iban: undefined, paymentUrl: 'https://pay.example.com/acme' },
    client: { vatCategory: 'O', currency: 'USD', address: createAddress('US') },
    logo: VALID_LOGOS['interlaced RGB PNG'],
    expectedLineTypes: ['time'],
  },
  'outside the scope of VAT, with a tax number and a six-decimal price': {
    client: { vatCategory: 'O', currency: 'CHF', locale: 'de-CH', rates: [{ hourly: '133.333333' }] },
    logo: VALID_LOGOS['grey JPEG'],
    expectedLineTypes: ['time'],
  },
  'yen, with markup and many scripts in every text': {
    seller: { name: MULTILINGUAL_TEXTS[0], footer: MULTILINGUAL_TEXTS.join('\n') },
    client: {
      currency: 'JPY',
      vatRate: '8.1',
      rates: [{ hourly: '9999' }],
      legalName: MULTILINGUAL_TEXTS.join(' '),
      address: createAddress('JP'),
    },
    occurrences: MULTILINGUAL_TEXTS.map((text, index) =>
      createOccurrence(
        `[Acme][${text.replace(/[\]]/g, '')}] ${text}\u0001`,
        `03-0${index + 2}T09:00`,
        '09:20',
      ),
    ),
    note: MULTILINGUAL_TEXTS.join('\n'),
    expectedLineTypes: ['time'],
  },
  'negative total': { occurrences: [], hasCorrection: true, expectedLineTypes: ['correction'] },
};

async function createCorrection(settings: object) {
  const createMeeting = (end: string) => createOccurrence('[Acme] Review', '02-10T09:00', end);
  const locks = [await createLock('Acme', [createMeeting('12:00')], settings, FEBRUARY)];
  const occurrences = [createMeeting('10:10')];
  const { review } = await buildTestTimesheet(occurrences, settings, { ...FEBRUARY, locks });
  const decisions: TimesheetRequest['decisions'] = new Map(review.map(({ id }) => [id, 'count']));
  return { occurrences, request: { locks, decisions } };
}

/** Returns the inputs of the case's invoice and of its credit note. */
export async function buildDocuments(invoiceCase: InvoiceCase): Promise<InvoiceRenderInput[]> {
  const { occurrences = OCCURRENCES, charges = [], note, logo = null } = invoiceCase;
  const settings = TimesheetSettings.parse({
    seller: { ...SELLER, ...invoiceCase.seller },
    clients: [{ ...CLIENT, ...invoiceCase.client }],
  });
  const correction = invoiceCase.hasCorrection ? await createCorrection(settings) : undefined;
  const timesheet = await buildTestTimesheet([...occurrences, ...(correction?.occurrences ?? [])], settings, {
    client: 'Acme',
    charges: charges.map((charge) => ({
      ...charge,
      id: charge.title,
      client: 'Acme',
      date: MARCH.from,
      project: null,
    })),
    ...correction?.request,
  });
  const lock = { ...MARCH, total: timesheet.totals[0], charges: timesheet.charges };
  const { content, problems } = buildInvoice({
    period: { lock, entries: timesheet.entries, isLocked: false },
    seller: settings.seller,
    client: settings.clients[0],
    issueDate: '2026-04-02',
    note,
  });
  expect(problems).toEqual([]);
  expect([...new Set(content.lines.map(({ type }) => type))]).toEqual(invoiceCase.expectedLineTypes);
  const invoice = { ...content, number: '2026-0001' };
  const creditNote = {
    ...buildCreditNote('first', invoice, { issueDate: '2026-04-20' }),
    number: '2026-0002',
  };
  const createdAt = new Date('2026-04-02T10:00:00Z');
  return [invoice, creditNote].map((document) => ({ invoice: document, logo, timesheet, createdAt }));
}
