import type { InvoiceLine, TimesheetCharge, TimesheetEntry } from '@calbus/protocol';
import { getCurrencyDecimals, negateDecimal } from '@calbus/timesheet';
import { type Fraction, formatAmount, normalizeDecimal, parseFraction, sumAmounts } from './decimal.ts';
import { describeCharge, describeTime, isReversal } from './descriptions.ts';
import { calculateLineAmount, formatQuantity } from './quantity.ts';

interface LineFormat {
  currency: string | null;
  locale: string;
}

const LINE_TYPE_ORDER: InvoiceLine['type'][] = [
  'retainer',
  'included_time',
  'time',
  'correction',
  'fixed_fee',
  'discount',
  'expense',
];

const getUnit = ({ billedDays }: TimesheetEntry) => (billedDays === undefined ? 'hour' : 'day');

const getIncludedHours = ({ includedMinutes = 0 }: TimesheetEntry): number => includedMinutes / 60;

/** Returns the hours or days that the entry bills at its rate. */
export const getChargeableUnits = (entry: TimesheetEntry): number =>
  entry.billedDays ?? entry.billedMinutes / 60 - getIncludedHours(entry);

/** The sum is exact, because hours are whole seconds, and days are halves. */
function sumUnits(entries: TimesheetEntry[], getUnits: (entry: TimesheetEntry) => number): Fraction {
  const numerator = entries.reduce((sum, entry) => sum + BigInt(Math.round(getUnits(entry) * 3600)), 0n);
  return { numerator, denominator: 3600n };
}

const groupEntries = (entries: TimesheetEntry[], getKey: (entry: TimesheetEntry) => unknown[]) => [
  ...Map.groupBy(entries, (entry) => JSON.stringify(getKey(entry))).values(),
];

/** Returns the time line and the correction line of `entries`, which have one project, rate and unit. */
function buildRateLines(entries: TimesheetEntry[], { currency, locale }: LineFormat): InvoiceLine[] {
  const [firstEntry] = entries as [TimesheetEntry];
  const price = normalizeDecimal(firstEntry.rate as string, getCurrencyDecimals(currency));
  const { time = [], correction = [] } = Object.groupBy(entries, (entry) =>
    entry.correction ? 'correction' : 'time',
  );
  const totalMinorUnits = sumAmounts(
    entries.map(({ amount }) => amount ?? '0'),
    currency,
  );
  // The timesheet rounds the total once, so the correction line takes any rounding difference.
  const timeMinorUnits =
    correction.length === 0
      ? totalMinorUnits
      : calculateLineAmount(sumUnits(time, getChargeableUnits), price, currency);

  function buildLine(type: InvoiceLine['type'], lineEntries: TimesheetEntry[], minorUnits: bigint) {
    const amount = formatAmount(minorUnits, currency);
    return {
      type,
      description: describeTime(lineEntries, false, locale),
      project: firstEntry.project,
      quantity: formatQuantity(sumUnits(lineEntries, getChargeableUnits), price, amount, currency),
      unit: getUnit(firstEntry),
      price,
      amount,
    } as const;
  }
  return [
    buildLine('time', time, timeMinorUnits),
    buildLine('correction', correction, totalMinorUnits - timeMinorUnits),
  ];
}

function buildIncludedTimeLine(entries: TimesheetEntry[], { currency, locale }: LineFormat): InvoiceLine {
  const [{ project, correction }] = entries as [TimesheetEntry];
  const zero = formatAmount(0n, currency);
  return {
    type: correction ? 'correction' : 'included_time',
    description: describeTime(entries, true, locale),
    project,
    quantity: formatQuantity(sumUnits(entries, getIncludedHours), zero, zero, currency),
    unit: 'hour',
    price: zero,
    amount: zero,
  };
}

/** EN 16931 forbids a negative price, so the quantity has the sign. */
function buildChargeLine(charge: TimesheetCharge, { currency, locale }: LineFormat): InvoiceLine {
  const { type, project, quantity, price, amount } = charge;
  const isDeduction = price.startsWith('-');
  return {
    type: isReversal(charge) ? 'correction' : type,
    description: describeCharge(charge, locale),
    project,
    quantity: normalizeDecimal(isDeduction ? negateDecimal(quantity) : quantity),
    unit: type === 'retainer' ? 'month' : 'unit',
    price: normalizeDecimal(isDeduction ? negateDecimal(price) : price, getCurrencyDecimals(currency)),
    amount,
  };
}

/** Returns lines whose amounts sum to those of `entries` and `charges`, which must be in `format.currency`. */
export function buildLines(
  entries: TimesheetEntry[],
  charges: TimesheetCharge[],
  format: LineFormat,
): InvoiceLine[] {
  const sortedEntries = entries.toSorted((a, b) =>
    (a.project ?? '').localeCompare(b.project ?? '', format.locale),
  );
  const includedTimeLines = groupEntries(
    sortedEntries.filter(({ includedMinutes }) => includedMinutes),
    ({ project, correction }) => [project, Boolean(correction)],
  ).map((group) => buildIncludedTimeLine(group, format));
  const rateLines = groupEntries(
    sortedEntries.filter((entry) => entry.rate !== null && getChargeableUnits(entry) !== 0),
    (entry) => [entry.project, normalizeDecimal(entry.rate as string), getUnit(entry)],
  ).flatMap((group) => buildRateLines(group, format));
  return [...includedTimeLines, ...rateLines, ...charges.map((charge) => buildChargeLine(charge, format))]
    .filter(({ quantity }) => parseFraction(quantity).numerator !== 0n)
    .sort((a, b) => LINE_TYPE_ORDER.indexOf(a.type) - LINE_TYPE_ORDER.indexOf(b.type));
}
