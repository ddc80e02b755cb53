import { Timesheet } from '@calbus/protocol';
import { describe, expect, it } from 'vitest';
import { ContractState, createWork } from './contract-state.ts';
import { buildTestTimesheet, MARCH } from './fixtures.ts';

const createPeriod = (from: string, to: string) => ({ from: `2026-${from}`, to: `2026-${to}` });
const JANUARY = createPeriod('01-01', '02-01');
const FEBRUARY = createPeriod('02-01', '03-01');
const APRIL = createPeriod('04-01', '05-01');
const MAY = createPeriod('05-01', '06-01');
const JUNE = createPeriod('06-01', '07-01');
const RETAINER = { from: JANUARY.from, monthly: '2400.00', includedMinutes: 1440 };

/** Returns eight hours on each of `dayCount` days, from the second day of `month`. */
const createWorkDays = (month: string, dayCount: number) =>
  Array.from({ length: dayCount }, (_, index) =>
    createWork(`${month}/${index}`, `${month}-0${index + 2}T08:00`, 480),
  );

/** Locks March with the meeting `a`, and then changes its duration. */
async function createEditedState(lockedMinutes: number, minutes: number, terms = {}) {
  const state = new ContractState(terms, [createWork('a', '03-02T09:00', lockedMinutes)]);
  await state.lockPeriod(MARCH);
  if (minutes === 0) state.removeWork('a');
  else state.saveWork(createWork('a', '03-02T09:00', minutes));
  return state;
}

describe('an item on an open day before the period', () => {
  it('is a question if it is a counted correction, and counting moves it for every period', async () => {
    const state = await createEditedState(120, 60);
    state.saveWork(createWork('b', '05-04T09:00', 60));
    state.decisions.set((await state.buildTimesheet(MAY)).review[0].id, 'count');
    expect(Timesheet.parse(await state.buildTimesheet(MAY)).review).toMatchObject([
      { code: 'unbilled_item', blocking: true, date: APRIL.from, counted: false },
    ]);
    await state.decideAll(MAY);
    expect(await state.getSummary(MAY)).toEqual(['0.00']);
    expect(await state.buildTimesheet(APRIL)).toMatchObject({
      totals: [],
      settledReview: [{ code: 'lock_difference' }, { code: 'unbilled_item', counted: false }],
    });
    expect(await state.getSummary(JUNE)).toEqual([undefined, 'unbilled_item']);
    await state.lockPeriod(MAY);
    expect(await state.getSummary(JUNE)).toEqual([undefined]);
    expect(await state.getSummary(createPeriod('03-01', '07-01'))).toEqual(['200.00']);
  });

  it("is a question if it is the fee for the period's included time, and that month then keeps its retainer", async () => {
    const state = new ContractState({ retainer: RETAINER }, createWorkDays('03', 2));
    const period = createPeriod('03-02', '04-01');
    expect(await state.getSummary(period)).toEqual(['0.00', 'unbilled_item']);
    await state.decideAll(period);
    expect((await state.lockPeriod(period)).lock.total.amount).toBe('2400.00');
    state.terms.retainer = { ...RETAINER, monthly: '3000.00' };
    expect(await state.getSummary(MARCH)).toEqual(['2400.00', 'retainer_changed']);
    expect(await state.getSummary(APRIL)).toEqual(['3000.00']);
  });

  it.each([
    ['count', '4850.00', undefined],
    ['skip', '2400.00', '2450.00'],
  ] as const)(
    'is a question if it is a charge after a lock (%s)',
    async (decision, mayAmount, aprilAmount) => {
      const state = new ContractState({ retainer: RETAINER });
      state.addCharge({ type: 'expense', date: '2026-02-10', price: '7' });
      state.addCharge({ type: 'expense', date: '2026-04-10', price: '50' });
      expect(await state.getSummary(MAY)).toEqual(['2400.00']);
      await state.lockPeriod(MARCH);
      expect(await state.getSummary(MAY)).toEqual(['2400.00', 'unbilled_item', 'unbilled_item']);
      await state.decideAll(MAY, decision);
      expect([await state.getSummary(MAY), await state.getSummary(APRIL)]).toEqual([
        [mayAmount],
        [aprilAmount],
      ]);
      state.locks = [];
      expect([await state.getAmount(MAY), await state.getAmount(APRIL)]).toEqual([mayAmount, aprilAmount]);
    },
  );
});

it('finds no difference in a month whose fee a later period has billed', async () => {
  const state = new ContractState({ retainer: RETAINER }, createWorkDays('04', 1));
  await state.lockPeriod(MARCH);
  await state.decideAll(MAY);
  for (const period of [MAY, APRIL]) await state.lockPeriod(period);
  expect(await state.buildTimesheet(APRIL)).toMatchObject({
    totals: [{ amount: '0.00' }],
    review: [],
    differenceTotals: [],
  });
});

describe('the rollover into a locked month', () => {
  const terms = { rates: [{ hourly: '130' }], retainer: { ...RETAINER, rollover: true } };

  it('is unchanged by deleting the calendar', async () => {
    const state = new ContractState(terms, [...createWorkDays('01', 3), ...createWorkDays('02', 5)]);
    expect((await state.lockPeriod(FEBRUARY)).lock.total.amount).toBe('4480.00');
    const timesheet = await buildTestTimesheet([], state.settings, { ...state.inputs, calendars: [] });
    expect(timesheet).toMatchObject({
      totals: [{ amount: '2400.00' }],
      retainers: [{ carriedMinutes: 0 }],
      review: [{ code: 'lock_balance', blocking: true }],
    });
  });

  it.each([
    ['count', '1360.00'],
    ['skip', '2400.00'],
  ] as const)('raises one question for all later months (%s)', async (decision, amount) => {
    const work = [...createWorkDays('01', 3), ...createWorkDays('02', 3), ...createWorkDays('03', 5)];
    const state = new ContractState(terms, work);
    for (const period of [FEBRUARY, MARCH]) await state.lockPeriod(period);
    state.removeWork('01/0');
    const { review } = await state.buildTimesheet(APRIL);
    expect(review).toMatchObject([{ code: 'lock_balance', date: FEBRUARY.from }]);
    state.decisions.set(review[0].id, decision);
    expect(await state.getSummary(APRIL)).toEqual([amount]);
    await state.lockPeriod(APRIL);
    expect(await state.getSummary(MAY)).toEqual(['2400.00']);
  });
});

describe('a decision', () => {
  it.each(['count', 'skip'] as const)('to %s a difference ends with its lock', async (decision) => {
    const state = await createEditedState(60, 120);
    await state.decideAll(MARCH, decision);
    state.creditPeriod(MARCH);
    await state.lockPeriod(MARCH);
    state.saveWork(createWork('a', '03-02T09:00', 180));
    expect(await state.getSummary(APRIL)).toEqual([undefined, 'lock_difference']);
  });

  it('to skip a retainer fee ends with its lock', async () => {
    const state = await createEditedState(60, 60);
    const terms = { retainer: { ...RETAINER, from: MARCH.from } };
    state.terms = terms;
    await state.decideAll(MARCH, 'skip');
    Object.assign(state, { terms: {}, locks: [] });
    await state.lockPeriod(MARCH);
    state.terms = terms;
    expect(await state.getSummary(MARCH)).toEqual(['100.00', 'retainer_due']);
  });
});

describe('after a credit note', () => {
  it.each([
    [120, 0, {}, {}, '-200.00', '200.00'],
    [60, 180, {}, { rates: [{ hourly: '80' }] }, '200.00', '40.00'],
    [120, 0, { discountPercent: '10' }, {}, '-180.00', '180.00'],
    [120, 300, { rates: [{ daily: '960' }] }, {}, '480.00', '20.00'],
  ])(
    'the new invoice reverses a locked correction from %i to %i minutes (%#)',
    async (lockedMinutes, minutes, lockedTerms, terms, aprilAmount, marchAmount) => {
      const state = await createEditedState(lockedMinutes, minutes, lockedTerms);
      await state.decideAll(APRIL);
      expect((await state.lockPeriod(APRIL)).lock.total.amount).toBe(aprilAmount);
      state.locks.shift();
      state.terms = terms;
      expect(await state.getSummary(MARCH)).toEqual([marchAmount]);
      expect(await state.getSummary(MAY)).toEqual([undefined, 'unbilled_item']);
      await state.lockPeriod(MARCH);
      expect(await state.getSummary(MAY)).toEqual([undefined]);
    },
  );

  it('a corrected rate applies to the credited period without a question', async () => {
    const state = new ContractState({}, [createWork('a', '01-20T09:00', 60)]);
    await state.lockPeriod(JANUARY);
    state.creditPeriod(JANUARY);
    state.terms.rates = [{ hourly: '120' }];
    expect(await state.getSummary(JANUARY)).toEqual(['120.00']);
  });

  it.each([
    [{ retainer: { ...RETAINER, monthly: '3000.00' } }, 'had 2400.00 EUR for 1440 minutes, now 3000.00 EUR'],
    [{ retainer: { ...RETAINER, includedMinutes: 1500 } }, 'now 2400.00 EUR for 1500 minutes'],
    [{ retainer: { ...RETAINER, from: FEBRUARY.from } }, 'now no retainer'],
    [{ discountPercent: '5' }, 'a discount of 0%, now 5%'],
  ])('other prices than the credited ones are a question (%j)', async (changedTerms, message) => {
    const state = new ContractState({ retainer: RETAINER }, createWorkDays('01', 4));
    await state.lockPeriod(JANUARY);
    state.creditPeriod(JANUARY);
    state.saveWork(createWork('added', '01-20T09:00', 60));
    expect(await state.getSummary(JANUARY)).toEqual(['3300.00']);
    Object.assign(state.terms, changedTerms);
    expect((await state.buildTimesheet(JANUARY)).review).toMatchObject([
      { code: 'price_changed', blocking: true, message: expect.stringContaining(message) },
    ]);
    expect((await state.buildTimesheet(FEBRUARY)).review).toEqual([]);
    await state.lockPeriod(JANUARY);
    expect((await state.buildTimesheet(JANUARY)).review).toEqual([]);
    state.creditPeriod(JANUARY);
    expect((await state.buildTimesheet(JANUARY)).review).toEqual([]);
  });
});

describe('locked time that moves to another project', () => {
  const terms = { rates: [{ hourly: '100' }, { project: 'Audit', hourly: '200' }] };

  it.each([
    ['03-02T09:00', 60, '100.00'],
    ['03-09T09:00', 120, '300.00'],
    ['04-09T09:00', 60, '100.00'],
  ])(
    "is corrected to that project's rate once, and back (%s, %i minutes)",
    async (start, minutes, amount) => {
      const state = await createEditedState(60, 60, terms);
      state.saveWork(createWork('a', start, minutes, 'Audit'));
      expect((await state.buildTimesheet(APRIL)).review).toMatchObject([{ code: 'lock_difference' }]);
      await state.decideAll(APRIL);
      expect((await state.lockPeriod(APRIL)).lock.total.amount).toBe(amount);
      expect(await state.getSummary(MAY)).toEqual([undefined]);
      state.saveWork(createWork('a', '03-02T09:00', 60));
      await state.decideAll(MAY);
      expect(await state.getAmount(MAY)).toBe(`-${amount}`);
    },
  );

  it('raises no question if that has the same rate, or if only the rates change', async () => {
    const state = await createEditedState(60, 60, terms);
    state.saveWork(createWork('a', '03-02T09:00', 60, 'Site'));
    state.terms = { rates: [{ hourly: '150' }, terms.rates[1]] };
    expect(await state.getSummary(APRIL)).toEqual([undefined]);
  });
});
