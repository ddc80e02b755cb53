import type { Rate, Retainer, TimesheetClient } from '@calbus/protocol';
import { parseAmount, toAmountInput } from '@calbus/protocol/parse-amount';
import type { UseFormReturnType } from '@mantine/form';
import { addToDate, getStartOfMonth, getToday } from '../format/dates.ts';
import { toAddress, toAddressValues } from './address-fields.tsx';
import { parsePercentage } from './decimals.ts';
import { formatMinutes, parseDuration } from './durations.ts';

export function toRateValues({ from = '', project = '', hourly, daily }: Rate) {
  return { from, project, unit: daily ? 'daily' : 'hourly', amount: toAmountInput(daily ?? hourly) };
}
export type RateValues = ReturnType<typeof toRateValues>;

export const isFilledRate = ({ from, project, amount }: RateValues): boolean =>
  Boolean(from || project.trim() || amount.trim());

const toRate = ({ from, project, unit, amount }: RateValues): Rate => ({
  from: from || undefined,
  project: project.trim() || undefined,
  [unit]: parseAmount(amount) || undefined,
});

const toRetainerValues = (retainer?: Retainer) => ({
  isEnabled: Boolean(retainer),
  from: retainer?.from ?? getStartOfMonth(getToday()),
  /** The first day of the last month, whereas the API's `to` is exclusive. */
  to: retainer?.to ? addToDate(retainer.to, { months: -1 }) : null,
  monthly: toAmountInput(retainer?.monthly),
  includedMinutes: retainer ? formatMinutes(retainer.includedMinutes) : '',
  rollover: retainer?.rollover ?? false,
});

const toRetainer = (values: ReturnType<typeof toRetainerValues>): Retainer => ({
  from: values.from,
  to: values.to ? addToDate(values.to, { months: 1 }) : undefined,
  monthly: parseAmount(values.monthly) ?? '',
  includedMinutes: parseDuration(values.includedMinutes, 'hours') ?? 0,
  rollover: values.rollover || undefined,
});

/** Returns the form's values, grouped by the tab that renders them. */
export function toClientValueGroups(client: TimesheetClient) {
  const { rates, rounding, halfDayMinutes } = client;
  return {
    rates: {
      currency: client.currency ?? '',
      rates: (rates.length > 0 ? rates : [{}]).map(toRateValues),
      halfDayMinutes: halfDayMinutes === undefined ? '' : formatMinutes(halfDayMinutes),
      rounding: {
        minutes: String(rounding?.minutes ?? 0),
        mode: rounding?.mode ?? 'up',
        per: rounding?.per ?? 'entry',
      },
    },
    contract: { retainer: toRetainerValues(client.retainer), discountPercent: client.discountPercent ?? '' },
    invoice: {
      legalName: client.legalName ?? '',
      address: toAddressValues(client.address),
      vatId: client.vatId ?? '',
      email: client.email ?? '',
      reference: client.reference ?? '',
      vatCategory: client.vatCategory ?? null,
      vatRate: client.vatRate ?? '',
      vatNote: client.vatNote ?? '',
      paymentDays: String(client.paymentDays ?? ''),
      locale: client.locale ?? null,
      appendix: client.appendix ?? false,
    },
  };
}

export function toClientValues(client: TimesheetClient) {
  const { rates, contract, invoice } = toClientValueGroups(client);
  return { name: client.name, ...rates, ...contract, ...invoice };
}
export type ClientValues = ReturnType<typeof toClientValues>;

export interface ClientFormProps {
  form: UseFormReturnType<ClientValues>;
}

/** A cleared field is undefined instead of absent, so that `saveClient` removes it. */
export function toClient({ rounding, retainer, ...values }: ClientValues): TimesheetClient {
  const trimText = (text: string) => text.trim() || undefined;
  return {
    name: values.name.trim(),
    currency: trimText(values.currency),
    rates: values.rates.filter(isFilledRate).map(toRate),
    halfDayMinutes: parseDuration(values.halfDayMinutes, 'hours'),
    rounding: Number(rounding.minutes) ? { ...rounding, minutes: Number(rounding.minutes) } : undefined,
    retainer: retainer.isEnabled ? toRetainer(retainer) : undefined,
    discountPercent: parsePercentage(values.discountPercent) || undefined,
    legalName: trimText(values.legalName),
    address: toAddress(values.address),
    vatId: trimText(values.vatId),
    email: trimText(values.email),
    reference: trimText(values.reference),
    vatCategory: values.vatCategory ?? undefined,
    vatRate: parsePercentage(values.vatRate) || undefined,
    vatNote: trimText(values.vatNote),
    paymentDays: values.paymentDays.trim() ? Number(values.paymentDays) : undefined,
    locale: values.locale ?? undefined,
    appendix: values.appendix || undefined,
  };
}
