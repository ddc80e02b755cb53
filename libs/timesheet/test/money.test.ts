import { TimesheetSettings } from '@calbus/protocol';
import { describe, expect, it } from 'vitest';
import { buildTestTimesheet, createAcmeClient, createOccurrence } from './fixtures.ts';

const getBilledMinutes = ({ entries }) => entries.map(({ billedMinutes }) => billedMinutes);
const createRoundingSettings = (rounding: object) => ({
  clients: [createAcmeClient({ rounding: { minutes: 15, ...rounding } })],
});

describe('rounding', () => {
  const sameDayOccurrences = [
    createOccurrence('[Acme] a', '03-02T09:00', '09:30'),
    createOccurrence('[Acme] b', '03-02T10:00', '10:20'),
    createOccurrence('[Acme] c', '03-02T11:00', '11:03'),
  ];

  it.each([
    ['up', 'entry', [30, 30, 15]],
    ['nearest', 'entry', [30, 15, 0]],
    ['down', 'entry', [30, 15, 0]],
    ['up', 'day', [30, 20, 10]],
    ['nearest', 'day', [30, 20, 10]],
    ['down', 'day', [30, 15, 0]],
  ])('rounds %s per %s and preserves the unrounded minutes', async (mode, per, expectedMinutes) => {
    const timesheet = await buildTestTimesheet(sameDayOccurrences, createRoundingSettings({ mode, per }));
    expect(getBilledMinutes(timesheet)).toEqual(expectedMinutes);
    expect(timesheet.totals[0].minutes).toBe(53);
  });

  it('rounds an occurrence once, across midnight and across periods', async () => {
    const occurrences = [createOccurrence('[Acme] Release', '03-31T23:55', '04-01T00:05')];
    expect(getBilledMinutes(await buildTestTimesheet(occurrences, createRoundingSettings({})))).toEqual([15]);
    expect(
      getBilledMinutes(
        await buildTestTimesheet(occurrences, createRoundingSettings({}), {
          from: '2026-04-01',
          to: '2026-05-01',
        }),
      ),
    ).toEqual([0]);
  });

  it('rounds an occurrence once when an overlap splits it', async () => {
    const occurrences = [
      createOccurrence('[Acme] a', '03-02T09:00', '09:20'),
      createOccurrence('Beta', '03-02T09:05', '09:15'),
    ];
    expect(
      getBilledMinutes(
        await buildTestTimesheet(occurrences, { ...createRoundingSettings({}), rules: [{ client: 'Beta' }] }),
      ),
    ).toEqual([15, 10]);
  });
});

describe('money', () => {
  const hourOccurrences = ['03-09', '03-10', '03-20'].map((day) =>
    createOccurrence('[Acme] a', `${day}T09:00`, '10:00'),
  );

  it("uses each date's rate, and flags entries without one as `no_rate`", async () => {
    const rates = [
      { from: '2026-03-20', hourly: '130.50' },
      { from: '2026-03-10', hourly: 120 },
    ];
    const { entries, totals } = await buildTestTimesheet(hourOccurrences, {
      clients: [createAcmeClient({ rates })],
    });
    expect(entries.map(({ amount, flags }) => [amount, flags])).toEqual([
      [null, ['no_rate']],
      ['120.00', []],
      ['130.50', []],
    ]);
    expect(totals).toMatchObject([
      { billedMinutes: 180, unratedMinutes: 60, amount: '250.50', currency: 'EUR' },
    ]);
  });

  it.each([
    ['EUR', '2.01', '1.01'],
    ['EUR', '0.009999', '0.00'],
    ['EUR', '999999999999.99', '500000000000.00'],
    ['JPY', '10001', '5001'],
    ['KWD', '10.001', '5.001'],
    ['HUF', '100.5', '50.25'],
  ])('prices 30 minutes in %s at %s as %s', async (currency, hourly, amount) => {
    const clients = [createAcmeClient({ currency, rates: [{ hourly }] })];
    expect(
      (await buildTestTimesheet([createOccurrence('[Acme] a', '03-02T09:00', '09:30')], { clients }))
        .totals[0].amount,
    ).toBe(amount);
  });

  it('counts but does not bill non-billable time', async () => {
    const settings = { clients: [createAcmeClient()], rules: [{ client: 'Acme', billable: false }] };
    const { entries, totals } = await buildTestTimesheet(
      [createOccurrence('Sales', '03-02T09:00', '10:00')],
      settings,
    );
    expect(entries).toMatchObject([{ billable: false, flags: [] }]);
    expect(totals).toMatchObject([{ minutes: 60, billedMinutes: 0, amount: '0.00' }]);
  });

  it.each([
    [[createAcmeClient({ rates: [{ hourly: '120,50' }] })], /decimal point/],
    [[createAcmeClient({ rates: [{ hourly: '1' }, { hourly: '2' }] })], /two rates/],
    [[createAcmeClient({ rates: [{ from: '2026-02-30', hourly: '1' }] })], /must be a date/],
    [[createAcmeClient({ currency: 'EURO' })], /currency code/],
    [[createAcmeClient(), createAcmeClient({ name: ' ACME ' })], /two clients/],
  ])('rejects invalid settings: %j', (clients, message) => {
    expect(() => TimesheetSettings.parse({ clients })).toThrow(message);
  });
});
