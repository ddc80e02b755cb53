import { describe, expect, test } from 'vitest';
import { buildCreditNote } from '../src/index.ts';
import { ACME, APRIL, countLockDifferences, createInvoice, createWork, MARCH, SELLER } from './fixtures.ts';

const ONE_HOUR = [createWork('2026-03-02', 60)];

const formatLines = ({ content }) =>
  content.lines.map(
    ({ description, quantity, unit, price, amount }) =>
      `${description}: ${quantity} ${unit} × ${price} = ${amount}`,
  );

const listProblemFields = async (options) =>
  (await createInvoice({ work: ONE_HOUR, ...options })).problems.map(({ field }) => field);

describe('lines', () => {
  test.each([
    [20, '100', 'EUR', '0.3333', '33.33'],
    [20, '120', 'EUR', '0.3333', '40.00'],
    [20, '3000', 'EUR', '0.333333', '1000.00'],
    [90, '100', 'EUR', '1.5', '150.00'],
    [90, '0', 'EUR', '1.5', '0.00'],
    [90, '1', 'JPY', '1.5', '2'],
    [10, '0.03', 'EUR', '0.17', '0.01'],
    // The exact amount is 0.025, which no decimal expansion of 1/3 reaches.
    [20, '0.075', 'EUR', '0.4', '0.03'],
    [7, '99.999', 'KWD', '0.11667', '11.667'],
  ])('%i minutes at %s %s are %s hours for %s', async (minutes, hourly, currency, quantity, amount) => {
    const { content } = await createInvoice({
      work: [createWork('2026-03-02', minutes)],
      client: { currency, rates: [{ hourly }] },
    });
    expect(content.lines).toMatchObject([{ quantity, amount }]);
  });

  test('there is one line per project, rate and unit, and none for non-billable time', async () => {
    const invoice = await createInvoice({
      work: [
        createWork('2026-03-02', 60, 'Site'),
        createWork('2026-03-03', 30, 'Site'),
        createWork('2026-03-20', 60, 'Site'),
        createWork('2026-03-04', 120, 'Audit'),
        createWork('2026-03-05', 300, 'Audit'),
        { ...createWork('2026-03-06', 60, 'Sales'), billable: false },
      ],
      client: {
        rates: [
          { hourly: '100' },
          { from: '2026-03-15', hourly: '110.5' },
          { project: 'Audit', daily: '960' },
        ],
      },
    });
    expect(formatLines(invoice)).toEqual([
      'Professional services: Audit: 1.5 day × 960.00 = 1440.00',
      'Professional services: Site: 1.5 hour × 100.00 = 150.00',
      'Professional services: Site: 1 hour × 110.50 = 110.50',
    ]);
    expect(invoice.content).toMatchObject({
      netAmount: '1700.50',
      vatAmount: '323.10',
      totalAmount: '2023.60',
    });
  });

  test('a retainer, its included time, overage and charges each have a line with a non-negative price', async () => {
    const charge = { client: 'Acme', date: '2026-03-10', project: null };
    const invoice = await createInvoice({
      work: [createWork('2026-03-02', 200)],
      client: {
        retainer: { from: '2026-03-01', monthly: '2400', includedMinutes: 140 },
        discountPercent: '10',
      },
      charges: [
        { ...charge, id: 'a', type: 'expense', title: 'Mileage', quantity: '120', price: '0.305' },
        { ...charge, id: 'b', type: 'fixed_fee', title: 'Logo', quantity: '1', price: '500' },
      ],
    });
    expect(formatLines(invoice)).toEqual([
      'Retainer March 2026: 1 month × 2400.00 = 2400.00',
      'Time included in the retainer: 2.3333 hour × 0.00 = 0.00',
      'Time beyond the retainer: 1 hour × 100.00 = 100.00',
      'Logo: 1 unit × 500.00 = 500.00',
      'Discount 10%: -1 unit × 300.00 = -300.00',
      'Mileage: 120 unit × 0.305 = 36.60',
    ]);
  });

  test('a correction has its own line, which names the corrected dates and takes the rounding difference', async () => {
    const { lock } = await createInvoice({
      work: [createWork('2026-03-02', 60), createWork('2026-03-09', 60)],
    });
    const work = [createWork('2026-03-02', 70), createWork('2026-03-09', 70), createWork('2026-04-06', 20)];
    const options = { ...APRIL, work, locks: [lock] };
    const invoice = await createInvoice({ ...options, decisions: await countLockDifferences(options) });
    expect(formatLines(invoice)).toEqual([
      'Professional services: 0.3333 hour × 100.00 = 33.33',
      'Correction 2 Mar 2026 – 9 Mar 2026: 0.3334 hour × 100.00 = 33.34',
    ]);
    expect(invoice.content.lines[1].type).toBe('correction');
  });

  test('a changed retainer reverses the billed fee in a correction line', async () => {
    const createClient = (monthly) => ({ retainer: { ...MARCH, monthly, includedMinutes: 0 } });
    const { lock } = await createInvoice({ client: createClient('2400') });
    const options = { ...APRIL, client: createClient('2000'), locks: [lock] };
    const decisions = await countLockDifferences({ ...options, ...MARCH });
    expect(formatLines(await createInvoice({ ...options, decisions }))).toEqual([
      'Retainer March 2026: 1 month × 2000.00 = 2000.00',
      'Correction: Retainer March 2026: -1 month × 2400.00 = -2400.00',
    ]);
  });

  test.each([
    ['DE', 'de-DE', 'Dienstleistungen: Site', 'Steuerschuldnerschaft'],
    ['CH', 'de-CH', 'Dienstleistungen: Site', 'Steuerschuldnerschaft'],
    ['FR', 'fr-FR', 'Prestations de services : Site', 'Autoliquidation'],
    ['MX', 'es-MX', 'Servicios profesionales: Site', 'Inversión del sujeto pasivo'],
    ['IE', 'en-IE', 'Professional services: Site', 'Reverse charge'],
    ['DK', 'en', 'Professional services: Site', 'Reverse charge'],
  ])('a client in %s has the locale %s', async (country, locale, description, note) => {
    const { content } = await createInvoice({
      work: [createWork('2026-03-02', 60, 'Site')],
      client: { locale: undefined, address: { ...ACME.address, country }, vatCategory: 'AE' },
    });
    expect(content).toMatchObject({
      locale,
      lines: [{ description }],
      vatNote: expect.stringContaining(note),
    });
  });
});

describe('VAT', () => {
  test.each([
    [{ vatRate: '8.10' }, 'S', '8.1', '8.10', null],
    [{ vatCategory: undefined }, 'S', '19', '19.00', null],
    [{ vatCategory: 'Z', vatNote: 'Ignored' }, 'Z', '0', '0.00', null],
    [{ vatCategory: 'AE' }, 'AE', '0', '0.00', 'Reverse charge: the recipient is liable for VAT.'],
    [{ vatCategory: 'E' }, 'E', '0', '0.00', 'Exempt from VAT.'],
    [{ vatCategory: 'E', vatNote: '§ 19 UStG' }, 'E', '0', '0.00', '§ 19 UStG'],
    [{ vatCategory: 'O' }, 'O', '0', '0.00', 'Not subject to VAT.'],
  ])('%j', async (client, vatCategory, vatRate, vatAmount, vatNote) => {
    const { content, problems } = await createInvoice({ work: ONE_HOUR, client });
    expect(content).toMatchObject({ vatCategory, vatRate, vatAmount, vatNote });
    expect(problems).toEqual([]);
  });

  test('is rounded once on the net amount', async () => {
    const work = ['A', 'B', 'C'].map((project) => createWork('2026-03-02', 60, project));
    const { content } = await createInvoice({ work, client: { rates: [{ hourly: '0.02' }] } });
    expect(content).toMatchObject({ netAmount: '0.06', vatAmount: '0.01', totalAmount: '0.07' });
  });
});

describe('problems', () => {
  const withCountry = (country) => ({ address: { ...ACME.address, country } });
  const addressFields = (party) => ['street', 'city', 'country'].map((key) => `${party}.address.${key}`);

  test.each([
    [{ seller: {} }, ['seller.name', ...addressFields('seller'), 'seller.vatId']],
    [{ seller: { ...SELLER, vatId: undefined, taxNumber: '12/345/67890' } }, []],
    [{ seller: { ...SELLER, iban: 'DE03120300000000202051' } }, ['seller.iban']],
    [{ seller: { ...SELLER, ...withCountry('UK') } }, ['seller.address.country']],
    [{ client: { address: undefined } }, addressFields('client')],
    [{ client: withCountry('XK') }, ['client.address.country']],
    [{ client: { vatId: 'EL123456789' } }, []],
    [{ client: { vatId: 'ZZ123456789' } }, ['client.vatId']],
    [{ client: { vatCategory: undefined, vatRate: '0' } }, ['client.vatCategory']],
    [{ client: { vatRate: undefined } }, ['client.vatRate']],
    [{ client: { vatRate: '0.4' } }, ['client.vatRate']],
    [{ client: { currency: undefined } }, ['client.currency']],
    [{ client: { rates: [{ from: '2026-03-03', hourly: '100' }] } }, ['client.rates']],
    [
      {
        seller: { ...SELLER, vatId: undefined, taxNumber: '1' },
        client: { vatCategory: 'AE', vatId: undefined },
      },
      ['seller.vatId', 'client.vatId'],
    ],
  ])('case %#', async (options, expectedFields) => {
    expect(await listProblemFields(options)).toEqual(expectedFields);
  });

  test('time within a retainer needs no rate, and overage does', async () => {
    const createClient = (includedMinutes) => ({
      rates: [],
      retainer: { from: '2026-03-01', monthly: '2400', includedMinutes },
    });
    expect(await listProblemFields({ client: createClient(60) })).toEqual([]);
    expect(await listProblemFields({ client: createClient(59) })).toEqual(['client.rates']);
  });

  test('a correction in another currency is a problem', async () => {
    const { lock } = await createInvoice({ work: ONE_HOUR });
    const work = [createWork('2026-03-02', 30), createWork('2026-04-06', 60)];
    const options = { ...APRIL, work, locks: [lock], client: { currency: 'USD' } };
    const { problems } = await createInvoice({ ...options, decisions: await countLockDifferences(options) });
    expect(problems).toEqual([{ field: 'client.currency', message: expect.stringMatching(/USD.*EUR/) }]);
  });
});

test('a credit note negates quantities and amounts, and keeps prices', async () => {
  const { content } = await createInvoice({ work: ONE_HOUR, client: { vatCategory: 'E' } });
  expect(buildCreditNote('id', { ...content, number: '7' }, { issueDate: '2026-06-01' })).toMatchObject({
    type: 'credit_note',
    lines: [{ quantity: '-1', price: '100.00', amount: '-100.00' }],
    vatAmount: '0.00',
    totalAmount: '-100.00',
    buyer: content.buyer,
    creditedInvoice: { id: 'id', number: '7', issueDate: '2026-05-04' },
  });
});
