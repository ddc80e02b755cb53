import type { FormRulesRecord } from '@mantine/form';
import { type ClientValues, isFilledRate, type RateValues } from './client-values.ts';
import { isSameClientName } from './clients.ts';
import { validateAmount, validateInteger, validatePercentage } from './decimals.ts';
import { validateDuration } from './durations.ts';
import { createTextValidator, validateCurrency, validateDate } from './validators.ts';

const MAX_MINUTES_PER_MONTH = 31 * 1440;

export const getRateLabel = ({ unit }: RateValues): string => (unit === 'daily' ? 'Day rate' : 'Hourly rate');

export const hasDayRate = ({ rates }: ClientValues): boolean => rates.some(({ unit }) => unit === 'daily');

/** `path` is that of a rate's field, such as `rates.1.from`. */
const getRateIndex = (path: string): number => Number(path.split('.')[1]);

function validateRateStart(rates: RateValues[], index: number): string | null {
  const rate = rates[index];
  if (!rate || !isFilledRate(rate)) return null;
  const isDuplicate = (other: RateValues) =>
    isFilledRate(other) &&
    other.from === rate.from &&
    isSameClientName(other.project.trim(), rate.project.trim());
  if (rates.slice(0, index).some(isDuplicate)) return 'From or Project must differ from the other rates';
  return rate.from ? validateDate('From', rate.from) : null;
}

/** Hidden fields are not validated. The API validates the texts of the invoice details. */
export const CLIENT_VALIDATORS: FormRulesRecord<ClientValues> = {
  currency: validateCurrency,
  rates: {
    amount: (amount, { rates }, path) =>
      validateAmount(getRateLabel(rates[getRateIndex(path)] as RateValues), amount),
    project: createTextValidator('Project'),
    from: (_, { rates }, path) => validateRateStart(rates, getRateIndex(path)),
  },
  halfDayMinutes: (text, values) =>
    hasDayRate(values) && text.trim() ? validateDuration(text, 0, 'hours') : null,
  retainer: {
    monthly(text, { retainer }) {
      if (!retainer.isEnabled) return null;
      return text.trim() ? validateAmount('Monthly fee', text) : 'Give the monthly fee';
    },
    includedMinutes: (text, { retainer }) =>
      retainer.isEnabled ? validateDuration(text, 0, 'hours', MAX_MINUTES_PER_MONTH) : null,
    to: (lastMonth, { retainer }) =>
      retainer.isEnabled && lastMonth && lastMonth < retainer.from ? 'This is before the first month' : null,
  },
  discountPercent: (text) => validatePercentage('Discount', text),
  vatRate: (text, { vatCategory }) =>
    (vatCategory ?? 'S') === 'S' ? validatePercentage('VAT rate', text) : null,
  paymentDays: (text) => validateInteger('Days to pay', text, 0, 365),
};
