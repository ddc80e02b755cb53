import type { LockWithLineItems, Period } from '@calbus/protocol';
import * as fc from 'fast-check';
import { expect, it } from 'vitest';
import { addDays } from '../src/index.ts';
import { ContractState, createWork } from './contract-state.ts';

const RUN_OPTIONS = { seed: Number(process.env.SEED ?? 1), numRuns: Number(process.env.SEQUENCES ?? 40) };
const SPAN = { from: '2026-01-01', to: '2026-04-01' };
/** Takes the corrections that are left when the whole span is locked. */
const LATER_PERIOD = { from: SPAN.to, to: '2026-04-02' };
const WHOLE_PERIOD = { from: SPAN.from, to: LATER_PERIOD.to };
const MONTHS = ['2026-01', '2026-02', '2026-03'];
/** Few days, so that work often shares a day. */
const WORK_DAYS = ['01-01', '01-14', '01-20', '02-01', '02-17', '03-03', '03-31'];

const RATE_SETS = [
  [{ hourly: '100' }],
  [{ hourly: '100' }, { project: 'A', hourly: '160' }],
  [{ daily: '800' }],
  [{ daily: '800' }, { project: 'A', daily: '1100' }],
  [{ hourly: '100' }, { project: 'A', daily: '1100' }],
];
const dayArbitrary = fc.constantFrom(...WORK_DAYS);
const retainerArbitrary = fc.option(
  fc.record({
    from: fc.constantFrom('2026-01-01', '2026-02-01'),
    to: fc.constant(SPAN.to),
    monthly: fc.constantFrom('1000', '1500'),
    includedMinutes: fc.constantFrom(0, 150, 360),
    rollover: fc.boolean(),
  }),
  { nil: undefined, freq: 4 },
);
const workArbitrary = fc.record({
  index: fc.nat(7),
  day: dayArbitrary,
  minutes: fc.constantFrom(0, 30, 60, 120, 180),
  isReassigned: fc.constantFrom(false, false, false, true),
});
const stepArbitrary = fc.oneof(
  { weight: 4, arbitrary: fc.record({ work: workArbitrary }) },
  { weight: 4, arbitrary: fc.record({ lockIndex: fc.nat(9) }) },
  { weight: 2, arbitrary: fc.record({ unlockIndex: fc.nat(9) }) },
  { weight: 3, arbitrary: fc.record({ decide: fc.constant(true) }) },
  { weight: 2, arbitrary: fc.record({ decideIndex: fc.nat(9) }) },
  { weight: 1, arbitrary: fc.record({ retainer: retainerArbitrary }) },
  {
    weight: 1,
    arbitrary: fc.record({
      chargeType: fc.constantFrom('fixed_fee', 'expense', 'discount'),
      day: dayArbitrary,
    }),
  },
);
const scenarioArbitrary = fc.record({
  rates: fc.constantFrom(...RATE_SETS),
  retainer: retainerArbitrary,
  halfDayMinutes: fc.constantFrom(120, 240),
  discountPercent: fc.constantFrom(undefined, '10'),
  boundaries: fc.uniqueArray(fc.constantFrom(1, 14, 31, 32, 45, 59, 70), { minLength: 2 }),
  initialWork: fc.array(workArbitrary, { minLength: 6, maxLength: 12 }),
  steps: fc.array(stepArbitrary, { minLength: 8, maxLength: 30, size: 'max' }),
});

function splitSpan(dayOffsets: number[]): Period[] {
  const dates = [SPAN.from, ...dayOffsets.map((offset) => addDays(SPAN.from, offset)).sort(), SPAN.to];
  return dates.slice(1).map((to, index) => ({ from: dates[index], to }));
}

/** Each index has its own project unless it is reassigned, and its own three hours of the day, so that no work overlaps. */
function saveWork(state: ContractState, { index, day, minutes, isReassigned }): void {
  const start = `${day}T${String(index * 3).padStart(2, '0')}:00`;
  if (minutes === 0) state.removeWork(`work${index}`);
  else
    state.saveWork(
      createWork(`work${index}`, start, minutes, isReassigned ? 'A' : ['', 'A', 'B'][index % 3]),
    );
}

const sumValues = (values: number[]): number => values.reduce((sum, value) => sum + value, 0);

/** Calculates the span's amount from the contract's wording. Every intermediate value is a multiple of 0.5. */
function calculateExpectedAmount({ terms, occurrences, charges }): number {
  const { rates, retainer, halfDayMinutes, discountPercent = 0 } = terms;
  const work = occurrences.map(({ start, end, summary }) => {
    const project = summary.match(/\[(\w)\]/)?.[1] ?? '';
    const date = start.slice(0, 10);
    const rate = rates.find((candidate) => candidate.project === project) ?? rates[0];
    const isRetained = retainer !== undefined && date >= retainer.from && !(rate.daily && rate.project);
    const minutes = (Date.parse(end) - Date.parse(start)) / 60_000;
    return {
      date,
      project,
      minutes,
      isRetained,
      hourly: Number(rate.hourly ?? 0),
      daily: Number(rate.daily ?? 0),
    };
  });
  const otherWork = work.filter(({ isRetained }) => !isRetained);
  let amount = sumValues(otherWork.map(({ minutes, hourly }) => (minutes / 60) * hourly));

  const dailyWork = otherWork.filter(({ daily }) => daily);
  for (const dayWork of Map.groupBy(dailyWork, ({ date }) => date).values()) {
    const projects = [...Map.groupBy(dayWork, ({ project }) => project).values()]
      .map((items) => ({ daily: items[0].daily, minutes: sumValues(items.map(({ minutes }) => minutes)) }))
      .sort((a, b) => b.minutes - a.minutes || b.daily - a.daily);
    let minutes = 0;
    const secondHalfProject = projects.find((project) => {
      minutes += project.minutes;
      return minutes > halfDayMinutes;
    });
    amount += (projects[0].daily + (secondHalfProject?.daily ?? 0)) / 2;
  }

  let unusedMinutes = 0;
  for (const month of MONTHS.filter((candidate) => retainer && `${candidate}-01` >= retainer.from)) {
    amount += Number(retainer.monthly);
    unusedMinutes = retainer.includedMinutes + (retainer.rollover ? unusedMinutes : 0);
    const monthWork = work
      .filter(({ date, isRetained }) => isRetained && date.startsWith(month))
      .sort((a, b) => a.date.localeCompare(b.date) || b.hourly - a.hourly);
    for (const { minutes, hourly } of monthWork) {
      amount += (Math.max(0, minutes - unusedMinutes) / 60) * hourly;
      unusedMinutes = Math.max(0, unusedMinutes - minutes);
    }
  }

  const sumCharges = (type: string): number =>
    sumValues(charges.map((charge) => (charge.type === type ? Number(charge.price) : 0)));
  amount += sumCharges('fixed_fee') - sumCharges('discount');
  return (amount * (100 - discountPercent)) / 100 + sumCharges('expense');
}

/** Asserts what an invoice relies on: the amounts of one project, rate and unit sum to quantity × rate. */
function assertGroupsMatchRates({ lines }: LockWithLineItems): void {
  const groups = Map.groupBy(
    lines.map(({ entry }) => entry),
    ({ project, rate, billedDays }) => `${project} ${rate} ${billedDays === undefined}`,
  );
  for (const entries of groups.values()) {
    const quantities = entries.map(
      ({ billedDays, billedMinutes, includedMinutes = 0 }) =>
        billedDays ?? (billedMinutes - includedMinutes) / 60,
    );
    const amount = sumValues(entries.map((entry) => Number(entry.amount)));
    expect(amount).toBeCloseTo(sumValues(quantities) * Number(entries[0].rate));
  }
}

async function runScenario({ boundaries, initialWork, steps, ...terms }): Promise<void> {
  // The general day rate applies only outside a retainer, so changing one would change the rate of locked time.
  const canChangeRetainer = terms.rates[0].hourly !== undefined;
  const state = new ContractState(terms);
  const periods = splitSpan(boundaries);
  const isLocked = (date: string) => state.locks.some(({ lock }) => lock.from <= date && date < lock.to);
  async function lockPeriod(period: Period): Promise<void> {
    const lock = isLocked(period.from) ? undefined : await state.lockPeriod(period);
    if (lock) assertGroupsMatchRates(lock);
  }
  for (const work of initialWork) saveWork(state, work);

  for (const step of steps) {
    if (step.work) saveWork(state, step.work);
    else if (step.decide) await state.decideAll(WHOLE_PERIOD);
    else if ('decideIndex' in step) await state.decideAll(periods[step.decideIndex % periods.length]);
    else if ('lockIndex' in step) await lockPeriod(periods[step.lockIndex % periods.length]);
    else if ('unlockIndex' in step) state.locks.splice(step.unlockIndex % (state.locks.length || 1), 1);
    else if ('retainer' in step) Object.assign(state.terms, canChangeRetainer && step);
    else if (!isLocked(`2026-${step.day}`))
      state.addCharge({ type: step.chargeType, date: `2026-${step.day}`, price: '70' });
  }

  const expectedAmount = calculateExpectedAmount(state);
  await state.decideAll(WHOLE_PERIOD);
  const amounts = await Promise.all([...periods, LATER_PERIOD].map((period) => state.getAmount(period)));
  expect(sumValues(amounts.map((amount) => Number(amount ?? 0)))).toBeCloseTo(expectedAmount);

  // The order of the shuffled `boundaries` is the order of the remaining locks.
  const offsets = [...boundaries, 0];
  for (const offset of [...offsets, ...offsets]) {
    await lockPeriod(periods.find(({ from }) => from === addDays(SPAN.from, offset)));
    await state.decideAll(WHOLE_PERIOD);
  }
  await lockPeriod(LATER_PERIOD);
  expect(sumValues(state.locks.map(({ lock }) => Number(lock.total.amount)))).toBeCloseTo(expectedAmount);
  const { totals, review, entries, charges } = await state.buildTimesheet(WHOLE_PERIOD);
  expect(Number(totals[0]?.amount ?? 0)).toBeCloseTo(expectedAmount);
  expect(review).toEqual([]);
  expect(entries.filter(({ flags }) => !flags.includes('locked'))).toEqual([]);
  expect(charges.filter(({ locked }) => !locked)).toEqual([]);

  state.terms = { rates: [{ hourly: '1' }] };
  state.occurrences = [];
  for (const { lock } of state.locks) expect(await state.getAmount(lock)).toBe(lock.total.amount);
}

it("bills the contract's amount, whatever the order of locks, unlocks, edits and corrections", async () => {
  await fc.assert(fc.asyncProperty(scenarioArbitrary, runScenario), RUN_OPTIONS);
}, 300_000);
