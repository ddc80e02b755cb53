import type { Rate, Retainer, TimesheetClient } from '@calbus/protocol';
import { addToDate } from '../format/dates.ts';
import { formatMoney, formatPlural } from '../format/numbers.ts';
import { formatDate, formatMonth } from '../format/times.ts';
import { DEFAULT_PAYMENT_DAYS } from './defaults.ts';
import { formatMinutes } from './durations.ts';
import { formatVat } from './vat-categories.ts';

const joinParts = (parts: unknown[], separator: string): string => parts.filter(Boolean).join(separator);

function formatRate({ from, project, hourly, daily }: Rate, currency: string | null): string {
  const amount = daily ?? hourly;
  return joinParts(
    [
      amount ? `${formatMoney(amount, currency)} ${daily ? 'a day' : 'an hour'}` : 'no rate',
      project && `for ${project}`,
      from && `from ${formatDate(from)}`,
    ],
    ' ',
  );
}

function formatRetainer({ from, to, monthly, includedMinutes, rollover }: Retainer, currency: string | null) {
  return joinParts(
    [
      `${formatMoney(monthly, currency)} a month for ${formatMinutes(includedMinutes)}`,
      rollover && 'with rollover',
      `from ${formatMonth(from)}`,
      to && `to ${formatMonth(addToDate(to, { months: -1 }))}`,
    ],
    ' ',
  );
}

export function formatTerms(client: TimesheetClient): string {
  const { rates, retainer, discountPercent, currency = null, aliases = [] } = client;
  return joinParts(
    [
      retainer && formatRetainer(retainer, currency),
      rates.map((rate) => formatRate(rate, currency)).join(', ') || (!retainer && 'No rate yet'),
      discountPercent && `${discountPercent}% discount`,
      aliases.length > 0 && `Also tagged ${aliases.map((alias) => `[${alias}]`).join(', ')}`,
    ],
    ' · ',
  );
}

export function formatInvoicing(client: TimesheetClient): string {
  const { vatCategory = 'S', vatRate = '0', paymentDays = DEFAULT_PAYMENT_DAYS } = client;
  if (vatCategory === 'S' && Number(vatRate) === 0) return 'Not set up';
  return `${formatVat(vatCategory, vatRate)} · ${formatPlural(paymentDays, 'day')}`;
}

export function formatRounding({ rounding }: TimesheetClient): string {
  if (!rounding) return 'None';
  const { per, mode, minutes } = rounding;
  return `Each ${per} ${mode === 'nearest' ? 'to the nearest' : `${mode} to`} ${minutes} min`;
}
