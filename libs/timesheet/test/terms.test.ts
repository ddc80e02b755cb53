import { Timesheet, TimesheetSettings } from '@calbus/protocol';
import { describe, expect, it } from 'vitest';
import { buildTimesheetFromFile, previewRules } from '../src/index.ts';
import { ContractState, createWork } from './contract-state.ts';
import {
  buildTestTimesheet,
  createAcmeClient,
  createOccurrence,
  createOccurrenceReader,
  MARCH,
} from './fixtures.ts';

const APRIL = { from: '2026-04-01', to: '2026-05-01' };
const MAY = { from: '2026-05-01', to: '2026-06-01' };
const EARLY_MARCH = { from: MARCH.from, to: '2026-03-16' };
const LATE_MARCH = { from: EARLY_MARCH.to, to: MARCH.to };
const DAILY = { rates: [{ daily: '960.00' }] };
const RETAINER = { from: MARCH.from, monthly: '2400.00', includedMinutes: 600 };

async function createLockedState(terms: Record<string, unknown>, ...occurrences) {
  const state = new ContractState(terms, occurrences);
  await state.lockPeriod(MARCH);
  return state;
}

describe('a day rate', () => {
  it.each([
    [[1], undefined, [0.5], '480.00'],
    [[240], undefined, [0.5], '480.00'],
    [[241], undefined, [1], '960.00'],
    [[120, 120, 120, 120], undefined, [0.5, 0, 0.5, 0], '960.00'],
    [[181], 180, [1], '960.00'],
    [[1], 0, [1], '960.00'],
  ])(
    'bills %j minutes with `halfDayMinutes` %s as %j days',
    async (durations, halfDayMinutes, days, amount) => {
      const work = durations.map((minutes, index) =>
        createWork(`w${index}`, `03-02T1${index * 2}:00`, minutes),
      );
      const { entries, totals } = await new ContractState({ ...DAILY, halfDayMinutes }, work).buildTimesheet(
        MARCH,
      );
      expect(entries.map(({ billedDays }) => billedDays)).toEqual(days);
      expect(totals).toMatchObject([{ amount, unratedMinutes: 0 }]);
    },
  );

  it('rounds the total of half days once', async () => {
    const work = ['02', '03', '04'].map((day) => createWork(day, `03-${day}T09:00`, 60));
    const { entries } = await new ContractState({ rates: [{ daily: '999.99' }] }, work).buildTimesheet(MARCH);
    expect(entries.map(({ amount }) => amount)).toEqual(['500.00', '499.99', '500.00']);
  });

  it.each([
    [60, 300, ['0.00', '1200.00']],
    [180, 120, ['480.00', '600.00']],
    [120, 60, ['480.00', '0.00']],
  ])('divides a day of %i and %i minutes between two projects', async (first, second, expectedAmounts) => {
    const rates = [...DAILY.rates, { project: 'audit', daily: '1200' }];
    const work = [createWork('a', '03-02T08:00', first), createWork('b', '03-02T12:00', second, 'Audit')];
    const { entries } = await new ContractState({ rates }, work).buildTimesheet(MARCH);
    expect(entries.map(({ amount }) => amount)).toEqual(expectedAmounts);
  });

  it.each([
    [300, 330, '0.00'],
    [240, 270, '480.00'],
    [300, 240, '-480.00'],
  ])(
    'corrects a locked day from %i to %i minutes by %s, on its locked terms',
    async (before, after, amount) => {
      const state = await createLockedState(DAILY, createWork('a', '03-02T09:00', before));
      state.terms = { rates: [{ hourly: '150' }], halfDayMinutes: 60 };
      state.saveWork(createWork('a', '03-02T09:00', after));
      await state.decideAll(APRIL);
      expect(await state.getAmount(APRIL)).toBe(amount);
    },
  );

  it.each([
    [DAILY, { rates: [{ hourly: '100' }] }, '0.00'],
    [{}, DAILY, '100.00'],
  ])('bills a late meeting on a locked day in the locked unit (%#)', async (before, after, amount) => {
    const state = await createLockedState(before, createWork('a', '03-02T09:00', 300));
    state.terms = after;
    expect((await state.buildTimesheet(APRIL)).review).toEqual([]);
    state.saveWork(createWork('b', '03-02T16:00', 60));
    await state.decideAll(APRIL);
    expect(await state.getAmount(APRIL)).toBe(amount);
  });

  it('asks about a meeting that leaves a locked day, and bills its new day once that is counted', async () => {
    const state = await createLockedState(
      DAILY,
      createWork('a', '03-02T08:00', 300),
      createWork('b', '03-02T15:00', 60),
    );
    state.saveWork(createWork('b', '04-07T15:00', 60));
    expect(await state.buildTimesheet(APRIL)).toMatchObject({
      review: [{ code: 'lock_difference', minutes: -60, blocking: true }],
      totals: [{ amount: '0.00' }],
    });
    await state.decideAll(APRIL);
    expect(await state.getAmount(APRIL)).toBe('480.00');
  });

  it('bills a locked day to its remaining project once the longer one is credited', async () => {
    const rates = [...DAILY.rates, { project: 'Audit', daily: '1200' }];
    const work = [createWork('a', '03-02T08:00', 300), createWork('b', '03-02T15:00', 60, 'Audit')];
    const state = await createLockedState({ rates }, ...work);
    state.removeWork('a');
    await state.decideAll(APRIL);
    expect((await state.buildTimesheet(APRIL)).entries).toMatchObject([
      { project: null, billedMinutes: -300, billedDays: -1, amount: '-960.00' },
      { project: 'Audit', billedMinutes: 0, billedDays: 0.5, amount: '600.00' },
    ]);
  });

  it('has the change of the day in `differenceTotals`', async () => {
    const state = await createLockedState(
      DAILY,
      createWork('a', '03-02T08:00', 60),
      createWork('b', '03-02T10:00', 240),
    );
    expect(await state.buildTimesheet(MARCH)).toMatchObject({ differences: [], differenceTotals: [] });
    state.removeWork('a');
    expect((await state.buildTimesheet(MARCH)).differenceTotals).toMatchObject([
      { amount: '-480.00', minutes: -60 },
    ]);
  });
});

it("prefers a project's rate from its `from` day", async () => {
  const rates = [
    { hourly: '100' },
    { project: 'Audit', from: '2026-03-03', hourly: '150' },
    { from: '2026-03-04', hourly: '110' },
  ];
  const work = ['02', '03', '04'].map((day) => createWork(day, `03-${day}T09:00`, 60, 'AUDIT'));
  const { entries } = await new ContractState({ rates }, work).buildTimesheet(MARCH);
  expect(entries.map(({ amount }) => amount)).toEqual(['100.00', '150.00', '150.00']);
});

describe('a retainer', () => {
  const createMarchWork = () => [createWork('a', '03-02T08:00', 480), createWork('b', '03-20T08:00', 240)];

  it('shares one allowance between the periods of a month', async () => {
    const state = new ContractState({ retainer: RETAINER }, createMarchWork());
    expect(await state.getAmount(EARLY_MARCH)).toBe('2400.00');
    expect(Timesheet.parse(await state.buildTimesheet(LATE_MARCH))).toMatchObject({
      charges: [],
      entries: [{ billedMinutes: 240, includedMinutes: 120, amount: '200.00' }],
      retainers: [
        {
          month: '2026-03',
          usedMinutes: 720,
          overageMinutes: 120,
          days: [{ minutes: 480 }, { minutes: 240 }],
        },
      ],
    });
  });

  it('is due in each of its months without time, and such a month can be locked', async () => {
    const state = new ContractState({ retainer: { ...RETAINER, to: MAY.from } });
    expect(await state.getAmount({ from: '2026-01-01', to: '2026-07-01' })).toBe('4800.00');
    expect((await state.lockPeriod(APRIL)).lock).toMatchObject({
      total: { amount: '2400.00', minutes: 0 },
      charges: [{ type: 'retainer', date: APRIL.from, month: '2026-04', locked: true }],
    });
  });

  it.each([
    [true, 720, '2400.00'],
    [false, 0, '2600.00'],
  ])('with `rollover: %s` carries %i minutes over two months', async (rollover, carriedMinutes, amount) => {
    const work = [createWork('a', '03-02T08:00', 480), createWork('b', '05-04T08:00', 720)];
    const state = new ContractState({ retainer: { ...RETAINER, rollover } }, work);
    expect(await state.buildTimesheet(MAY)).toMatchObject({
      retainers: [{ carriedMinutes }],
      totals: [{ amount }],
    });
  });

  it('rejects a rollover of more than 240 months', async () => {
    const state = new ContractState({ retainer: { ...RETAINER, from: '1900-01-01', rollover: true } });
    await expect(state.buildTimesheet(MARCH)).rejects.toThrow('limited to 240 months');
  });

  it('needs a rate only for overage, which can be skipped until there is one', async () => {
    const state = new ContractState({ retainer: RETAINER, rates: [] }, createMarchWork());
    expect(await state.buildTimesheet(EARLY_MARCH)).toMatchObject({
      review: [],
      entries: [{ flags: [], amount: '0.00' }],
    });
    expect(await state.buildTimesheet(MARCH)).toMatchObject({
      review: [{ code: 'no_rate', minutes: 120 }],
      totals: [{ amount: '2400.00', unratedMinutes: 120 }],
    });
    await state.decideAll(MARCH, 'skip');
    expect((await state.lockPeriod(MARCH)).lock.total).toMatchObject({
      billedMinutes: 600,
      unratedMinutes: 0,
    });
    expect((await state.buildTimesheet(APRIL)).review).toEqual([]);
    state.terms.rates = [{ hourly: '100' }];
    await state.decideAll(APRIL);
    expect(await state.getAmount(APRIL)).toBe('2600.00');
  });

  it('bills the overage of a correction at the current rate if the month was locked without one', async () => {
    const state = await createLockedState(
      { retainer: RETAINER, rates: [] },
      createWork('a', '03-02T08:00', 540),
    );
    state.terms.rates = [{ hourly: '100' }];
    state.saveWork(createWork('a', '03-02T08:00', 660));
    await state.decideAll(APRIL);
    expect((await state.buildTimesheet(APRIL)).totals).toMatchObject([
      { amount: '2500.00', unratedMinutes: 0 },
    ]);
  });

  it('asks before it credits locked overage if the open part of its month loses time', async () => {
    const state = new ContractState({ retainer: RETAINER }, createMarchWork());
    await state.lockPeriod(LATE_MARCH);
    state.removeWork('a');
    expect(await state.getSummary(APRIL)).toEqual(['2400.00', 'lock_balance']);
    await state.decideAll(APRIL);
    expect(Timesheet.parse(await state.buildTimesheet(APRIL)).entries).toMatchObject([
      {
        date: APRIL.from,
        billedMinutes: 0,
        includedMinutes: 120,
        amount: '-200.00',
        correction: { date: '2026-03-20' },
      },
    ]);
  });

  it.each([
    ['count', '3800.00'],
    ['skip', '2400.00'],
  ] as const)('that is added for a locked month raises a blocking item (%s)', async (decision, amount) => {
    const state = await createLockedState({}, ...createMarchWork());
    state.terms = { retainer: RETAINER };
    for (const period of [MARCH, APRIL, MAY])
      expect((await state.buildTimesheet(period)).review[0]).toMatchObject({
        code: 'retainer_due',
        blocking: true,
      });
    expect((await state.buildTimesheet(MARCH)).differenceTotals).toMatchObject([{ amount: '1400.00' }]);
    await state.decideAll(APRIL, decision);
    expect((await state.lockPeriod(APRIL)).lock.total.amount).toBe(amount);
    expect(await state.buildTimesheet(MAY)).toMatchObject({ review: [], totals: [{ amount: '2400.00' }] });
  });

  it.each([
    ['fee', { retainer: { ...RETAINER, monthly: '2500' } }, '2500.00', '2600.00'],
    ['included time', { retainer: { ...RETAINER, includedMinutes: 660 } }, '2400.00', '2300.00'],
    ['presence', {}, undefined, '-1400.00'],
  ])('keeps its locked %s until the change is counted', async (_name, terms, amountBefore, amountAfter) => {
    const state = await createLockedState({ retainer: RETAINER }, ...createMarchWork());
    state.terms = terms;
    expect((await state.buildTimesheet(MARCH)).review).toMatchObject([
      { code: 'retainer_changed', blocking: false },
    ]);
    expect((await state.buildTimesheet(APRIL)).review).toEqual([]);
    expect(await state.getAmount(APRIL)).toBe(amountBefore);
    await state.decideAll(MARCH);
    expect([await state.getAmount(MARCH), await state.getAmount(APRIL)]).toEqual(['2600.00', amountAfter]);
  });

  it('credits locked overage in its locked currency', async () => {
    const state = await createLockedState({ retainer: RETAINER }, ...createMarchWork());
    state.terms.currency = 'USD';
    state.removeWork('b');
    await state.decideAll(APRIL);
    expect((await state.lockPeriod(APRIL)).lock).toMatchObject({
      total: { amount: '2400.00', currency: 'USD' },
      otherTotals: [{ amount: '-200.00', currency: 'EUR' }],
    });
  });

  it('applies to a timesheet from a file', async () => {
    const event =
      'UID:a\r\nDTSTART:20260302T080000Z\r\nDURATION:PT6H\r\nRRULE:FREQ=WEEKLY;INTERVAL=2\r\nSUMMARY:[Acme] A';
    const bytes = Buffer.from(
      `BEGIN:VCALENDAR\r\nBEGIN:VEVENT\r\n${event}\r\nEND:VEVENT\r\nEND:VCALENDAR\r\n`,
    );
    const settings = TimesheetSettings.parse({ clients: [createAcmeClient({ retainer: RETAINER })] });
    const { timesheet } = await buildTimesheetFromFile(bytes, { ...LATE_MARCH, settings });
    expect(timesheet.totals).toMatchObject([{ billedMinutes: 720, amount: '800.00' }]);
  });
});

describe('charges', () => {
  it('are in the totals, and `discountPercent` reduces all but expenses', async () => {
    const state = new ContractState({ discountPercent: '12.5' }, [
      createWork('a', '03-02T09:00', 60, 'Site'),
    ]);
    state.addCharge({ date: '2026-03-05', price: '500', project: 'site', client: 'ACME' });
    state.addCharge({ date: '2026-03-20', type: 'expense', quantity: '33.5', price: '0.31' });
    state.addCharge({ date: '2026-03-06', type: 'discount', price: '50' });
    state.addCharge({ date: APRIL.from, price: '1' });
    const { charges, totals } = await state.buildTimesheet(MARCH);
    expect(charges.map(({ amount }) => amount)).toEqual(['500.00', '-50.00', '-68.75', '10.39']);
    expect(totals).toMatchObject([
      {
        amount: '491.64',
        projects: [
          { project: 'Site', amount: '600.00' },
          { project: null, amount: '-108.36' },
        ],
      },
    ]);
  });

  it('credit a correction with the discount that its day was locked with', async () => {
    const state = await createLockedState({ discountPercent: '10' }, createWork('a', '03-02T09:00', 60));
    expect((await state.buildTimesheet(MARCH)).differenceTotals).toEqual([]);
    state.terms = {};
    state.removeWork('a');
    await state.decideAll(APRIL);
    expect((await state.buildTimesheet(MARCH)).differenceTotals).toMatchObject([{ amount: '-90.00' }]);
    expect(await state.getAmount(APRIL)).toBe('-90.00');
  });

  it('are billed on the next open day if their client becomes an alias of a locked one', async () => {
    const state = await createLockedState({}, createWork('a', '03-02T09:00', 60));
    state.addCharge({ date: '2026-03-05', price: '500', client: 'Globex' });
    state.terms = { aliases: ['Globex'] };
    expect([await state.getAmount(MARCH), await state.getAmount(APRIL)]).toEqual(['100.00', '500.00']);
  });

  it('of another client are hidden by the `client` filter', async () => {
    const state = new ContractState({ retainer: RETAINER, discountPercent: '5' });
    state.addCharge({ date: '2026-03-05', price: '500' });
    const settings = { clients: [...state.settings.clients, { name: 'Globex' }] };
    const timesheet = await buildTestTimesheet([], settings, { ...state.inputs, client: 'Globex' });
    expect(JSON.stringify(timesheet)).not.toContain('Acme');
  });

  it("are in a rule preview, with each month's own discount", async () => {
    const { settings } = new ContractState({ retainer: RETAINER, discountPercent: '10' });
    const { totals } = await previewRules(
      { from: MARCH.from, to: APRIL.to, settings: TimesheetSettings.parse(settings) },
      { rules: [{ client: 'Acme' }] },
      createOccurrenceReader([createOccurrence('Workshop', '03-02T08:00', '20:00')]),
    );
    expect(totals[0]).toMatchObject({
      before: { amount: '4320.00', entryCount: 0 },
      difference: { amount: '180.00', entryCount: 1 },
      months: [{ month: '2026-03', after: { amount: '2340.00' } }],
    });
  });
});
