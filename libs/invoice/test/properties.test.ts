import { InvoiceContent } from '@calbus/protocol';
import { addDays, getCurrencyDecimals } from '@calbus/timesheet';
import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { buildCreditNote } from '../src/index.ts';
import { calculateTimesheet, countLockDifferences, createInvoice } from './fixtures.ts';

const RUN_OPTIONS = { seed: Number(process.env.SEED ?? 1), numRuns: Number(process.env.SEQUENCES ?? 100) };
const QUARTER = { from: '2026-01-01', to: '2026-04-01' };
const DAY_COUNT = 90;

// The oracle has its own arithmetic, in units of 10^-24.
const SCALE = 10n ** 24n;
function parseScaled(decimal: string): bigint {
  const [integerPart, fractionPart = ''] = decimal.split('.');
  return BigInt(integerPart + fractionPart.padEnd(24, '0'));
}
const sumScaled = (decimals: string[]): bigint => decimals.reduce((sum, item) => sum + parseScaled(item), 0n);

/** Rounds `a` × `b` ÷ `divisor` half away from zero to the minor unit of `currency`. */
function multiplyRounded(a: string, b: string, divisor: bigint, currency: string): bigint {
  const minorUnit = SCALE / 10n ** BigInt(getCurrencyDecimals(currency));
  const [product, step] = [parseScaled(a) * parseScaled(b), minorUnit * SCALE * divisor];
  return ((product + (product < 0n ? -step : step) / 2n) / step) * minorUnit;
}

function expectConsistentAmounts(content) {
  const { lines, currency, netAmount, vatRate, vatAmount, totalAmount } = InvoiceContent.parse(content);
  for (const { quantity, price, amount } of lines) {
    expect(price).not.toMatch(/^-/);
    expect(multiplyRounded(quantity, price, 1n, currency)).toBe(parseScaled(amount));
  }
  expect(sumScaled(lines.map(({ amount }) => amount))).toBe(parseScaled(netAmount));
  expect(multiplyRounded(netAmount, vatRate, 100n, currency)).toBe(parseScaled(vatAmount));
  expect(sumScaled([netAmount, vatAmount])).toBe(parseScaled(totalAmount));
}

const optional = (arbitrary) => fc.option(arbitrary, { freq: 2, nil: undefined });
const dateArbitrary = fc
  .oneof(fc.nat(DAY_COUNT - 1), fc.constantFrom(4, 35, 70))
  .map((dayIndex) => addDays(QUARTER.from, dayIndex));
const priceArbitrary = fc.constantFrom('0', '0.075', '99.99', '100', '133.337', '960.00', '123456.789012');
const projectArbitrary = fc.constantFrom(null, 'Site', 'Audit');
const minutesArbitrary = fc.oneof(fc.integer({ min: 1, max: 600 }), fc.constantFrom(20, 240));
const createRateArbitrary = (fields) =>
  fc
    .tuple(fc.constantFrom('hourly', 'hourly', 'daily'), priceArbitrary)
    .map(([unit, price]) => ({ ...fields, [unit]: price }));

const scenarioArbitrary = fc.record({
  client: fc
    .record({
      currency: fc.constantFrom('EUR', 'JPY', 'KWD'),
      vatRate: fc.constantFrom('19', '8.1', '5.555'),
      rates: fc
        .tuple(
          createRateArbitrary({}),
          optional(createRateArbitrary({ from: '2026-02-10' })),
          optional(createRateArbitrary({ project: 'Audit' })),
        )
        .map((rates) => rates.filter(Boolean)),
      rounding: optional(
        fc.record({ minutes: fc.constantFrom(6, 15), per: fc.constantFrom('entry', 'day') }),
      ),
      retainer: optional(
        fc.record({
          from: fc.constantFrom('2026-01-01', '2026-02-01'),
          monthly: priceArbitrary,
          includedMinutes: fc.nat(900),
          rollover: fc.boolean(),
        }),
      ),
      discountPercent: optional(fc.constantFrom('10', '3.333', '100')),
    })
    // Time beyond a retainer needs an hourly rate.
    .filter(({ retainer, rates }) => !retainer || rates.every(({ project, daily }) => project || !daily)),
  work: fc.array(fc.record({ date: dateArbitrary, minutes: minutesArbitrary, project: projectArbitrary }), {
    minLength: 1,
    maxLength: 16,
    size: 'max',
  }),
  charges: fc.array(
    fc.record({
      id: fc.uuid(),
      type: fc.constantFrom('fixed_fee', 'expense', 'discount'),
      client: fc.constant('Acme'),
      date: dateArbitrary,
      title: fc.constant('Charge'),
      project: projectArbitrary,
      quantity: fc.constantFrom('1', '2.5', '0.333333'),
      price: priceArbitrary,
    }),
    { maxLength: 3 },
  ),
});

/** Disjoint periods that cover `QUARTER`, in chronological order. */
const periodsArbitrary = fc.array(dateArbitrary, { maxLength: 4 }).map((dates) => {
  const boundaries = [...new Set([QUARTER.from, ...dates, QUARTER.to])].sort();
  return boundaries.slice(1).map((to, index) => ({ from: boundaries[index], to }));
});

const stepArbitrary = fc.oneof(
  fc.record({ action: fc.constantFrom('invoice', 'invoice', 'credit'), index: fc.nat(4) }),
  fc.record({ action: fc.constant('edit'), index: fc.nat(15), minutes: minutesArbitrary }),
);

/** Issues invoices and credit notes as the gateway does, and counts every difference from a lock. */
function createLedger(scenario) {
  const inputs = { ...structuredClone(scenario), locks: [], decisions: new Map() };
  const documents = [];
  const invoicesByPeriod = new Map();
  return {
    inputs,
    documents,
    async issueInvoice(period) {
      if (invoicesByPeriod.has(period)) return;
      inputs.decisions = await countLockDifferences({ ...inputs, ...period });
      const invoice = await createInvoice({ ...inputs, ...period });
      if (!invoice) return;
      expect(invoice.problems).toEqual([]);
      expect(invoice.content.netAmount).toBe(invoice.lock.lock.total.amount);
      invoicesByPeriod.set(period, invoice);
      inputs.locks.push(invoice.lock);
      documents.push(invoice.content);
    },
    creditInvoice(period) {
      const invoice = invoicesByPeriod.get(period);
      if (!invoicesByPeriod.delete(period)) return;
      inputs.locks = inputs.locks.filter((lock) => lock !== invoice.lock);
      documents.push(buildCreditNote('id', { ...invoice.content, number: '1' }, { issueDate: '2026-06-01' }));
    },
  };
}

const getTimesheetAmount = async (options): Promise<bigint> =>
  sumScaled((await calculateTimesheet(options)).timesheet.totals.map(({ amount }) => amount));

test('each line is quantity × price, and the lines sum to the totals and to the timesheet', async () => {
  const property = fc.asyncProperty(scenarioArbitrary, async (scenario) => {
    const { content } = await createInvoice({ ...scenario, ...QUARTER });
    expectConsistentAmounts(content);
    expect(parseScaled(content.netAmount)).toBe(await getTimesheetAmount({ ...scenario, ...QUARTER }));
  });
  await fc.assert(property, RUN_OPTIONS);
});

test('the invoices and credit notes of any sequence of periods and edits sum to the timesheet', async () => {
  const stepsArbitrary = fc.array(stepArbitrary, { maxLength: 10 });
  const property = fc.asyncProperty(
    scenarioArbitrary,
    periodsArbitrary,
    stepsArbitrary,
    async (scenario, periods, steps) => {
      const { inputs, documents, issueInvoice, creditInvoice } = createLedger(scenario);
      for (const { action, index, minutes } of steps) {
        if (action === 'edit') inputs.work[index % inputs.work.length].minutes = minutes;
        else await (action === 'credit' ? creditInvoice : issueInvoice)(periods[index % periods.length]);
      }
      // The last period receives the remaining corrections.
      const lastPeriod = { from: QUARTER.to, to: '2026-05-01' };
      for (const period of [...periods, lastPeriod]) await issueInvoice(period);

      for (const document of documents) expectConsistentAmounts(document);
      const wholePeriod = { ...inputs, from: QUARTER.from, to: lastPeriod.to };
      const invoicedAmount = sumScaled(documents.map(({ netAmount }) => netAmount));
      expect(invoicedAmount).toBe(await getTimesheetAmount(wholePeriod));
      // Without locks the whole period is rounded once, whereas each invoice line was rounded separately.
      const difference = invoicedAmount - (await getTimesheetAmount({ ...wholePeriod, locks: [] }));
      const minorUnit = SCALE / 10n ** BigInt(getCurrencyDecimals(scenario.client.currency));
      const lineCount = documents.flatMap(({ lines }) => lines).length;
      expect(Math.abs(Number(difference / minorUnit))).toBeLessThanOrEqual(lineCount);
      const { timesheet } = await calculateTimesheet(wholePeriod);
      expect(timesheet.entries.filter(({ flags }) => !flags.includes('locked'))).toEqual([]);
      expect(timesheet.review.filter(({ code }) => code === 'lock_difference')).toEqual([]);
    },
  );
  await fc.assert(property, RUN_OPTIONS);
});
