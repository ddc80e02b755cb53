import type { Rate, Retainer, TimesheetClient } from '@calbus/protocol';
import { findClient } from '@calbus/protocol/client-matching';
import { formatHoursAndMinutes } from '@calbus/timesheet-export/duration';
import { parseAmountArgument } from '../amounts.ts';
import { addDays } from '../dates.ts';
import { formatAddress, formatCount, formatMoney, joinNonEmpty } from '../format.ts';
import { type CommonOptions, createCliClient } from '../gateway-client.ts';
import { type LabeledValue, printFields, printList } from '../table.ts';
import { printDiagnostic, printJson } from '../terminal.ts';
import { applyFieldEdits, parseFieldEdits, replaceRate } from './field-edits.ts';
import { CLIENT_FIELDS } from './fields.ts';
import { getClient } from './get-client.ts';
import { updateSettings } from './update-settings.ts';

interface SetOptions extends CommonOptions {
  name?: string;
  hourly?: string;
  daily?: string;
  project?: string;
  rateFrom?: string;
}

function formatRate({ hourly, daily, project, from }: Rate, currency?: string): string {
  const amount = daily ?? hourly;
  const price = amount ? `${formatMoney(amount, currency)} per ${daily ? 'day' : 'hour'}` : 'no rate';
  return joinNonEmpty([price, project && `for ${project}`, from && `from ${from}`], ' ');
}

function formatRetainer(
  { monthly, includedMinutes, from, to, rollover }: Retainer,
  currency?: string,
): string {
  return joinNonEmpty([
    `${formatMoney(monthly, currency)} per month for ${formatHoursAndMinutes(includedMinutes)} h`,
    `from ${from.slice(0, 7)}${to ? ` until ${addDays(to, -1).slice(0, 7)}` : ''}`,
    rollover && 'with rollover',
  ]);
}

const formatVat = ({ vatCategory, vatRate }: TimesheetClient): string =>
  joinNonEmpty([vatCategory, (vatCategory ?? 'S') === 'S' && vatRate && `${vatRate}%`], ' ');

async function printClient(client: TimesheetClient, { json }: CommonOptions): Promise<void> {
  if (json) return printJson(client);
  const { currency, rates, rounding, retainer, halfDayMinutes, discountPercent, paymentDays } = client;
  await printFields([
    ['Name', client.name],
    ['Aliases', client.aliases?.join(', ')],
    ['Currency', currency],
    ...rates.map((rate): LabeledValue => ['Rate', formatRate(rate, currency)]),
    ['Half day', halfDayMinutes !== undefined && `up to ${formatHoursAndMinutes(halfDayMinutes)} h`],
    ['Rounding', rounding && `${rounding.mode}, to ${rounding.minutes} min, per ${rounding.per}`],
    ['Retainer', retainer && formatRetainer(retainer, currency)],
    ['Discount', discountPercent && `${discountPercent}%`],
    ['Legal name', client.legalName],
    ['Address', formatAddress(client.address)],
    ['VAT ID', client.vatId],
    ['Email', client.email],
    ['Reference', client.reference],
    ['VAT', formatVat(client)],
    ['VAT note', client.vatNote],
    ['Due in', paymentDays !== undefined && formatCount(paymentDays, 'day')],
    ['Locale', client.locale],
    ['Appendix', client.appendix && 'yes'],
  ]);
}

export async function listClients(options: CommonOptions): Promise<void> {
  const { clients } = await createCliClient(options).getTimesheetSettings();
  await printList(clients, options, 'There are no clients. `calbus suggestions` proposes some.', [
    { title: 'NAME', getValue: ({ name }) => name, isShrinkable: true },
    {
      title: 'RATES',
      getValue: ({ rates, currency }) => rates.map((rate) => formatRate(rate, currency)).join('; '),
      isShrinkable: true,
    },
    {
      title: 'RETAINER',
      getValue: ({ retainer, currency }) => (retainer ? formatMoney(retainer.monthly, currency) : null),
      isRightAligned: true,
      isOptional: true,
    },
    { title: 'VAT', getValue: formatVat, isOptional: true },
  ]);
}

export async function showClient(name: string, options: CommonOptions): Promise<void> {
  await printClient(getClient(await createCliClient(options).getTimesheetSettings(), name), options);
}

function parseRate({ hourly, daily, project, rateFrom }: SetOptions): Rate | undefined {
  if (hourly !== undefined || daily !== undefined)
    return {
      hourly: hourly && parseAmountArgument('--hourly', hourly),
      daily: daily && parseAmountArgument('--daily', daily),
      project,
      from: rateFrom,
    };
  if (project ?? rateFrom) throw new Error('--project and --rate-from require --hourly or --daily.');
  return undefined;
}

function findClientOption(settingsPath: string): string | undefined {
  const path = settingsPath.replace(/^clients\.\d+\./, '');
  const rateKey = /^rates\.\d+\.(\w+)$/.exec(path)?.[1];
  if (rateKey) return rateKey === 'from' ? 'rate-from' : rateKey;
  return CLIENT_FIELDS.find((field) => field.path === path)?.option;
}

export async function setClient(name: string, options: SetOptions): Promise<void> {
  const edits = parseFieldEdits(CLIENT_FIELDS, options);
  const rate = parseRate(options);
  let isNewClient = false;
  let savedName = name;
  const savedSettings = await updateSettings(
    createCliClient(options),
    (settings) => {
      const storedClient = findClient(settings.clients, name);
      isNewClient = !storedClient;
      // A rename of a misspelled name must not add a client.
      const original =
        options.name === undefined ? (storedClient ?? { name, rates: [] }) : getClient(settings, name);
      const edited = applyFieldEdits(
        { ...original, rates: rate ? replaceRate(original.rates, rate) : original.rates },
        edits,
      );
      if (edited.retainer && !edited.retainer.from)
        throw new Error('A retainer requires --retainer, --included-hours and --retainer-from.');
      savedName = edited.name;
      const { clients } = settings;
      return {
        ...settings,
        clients: storedClient ? clients.with(clients.indexOf(storedClient), edited) : [...clients, edited],
      };
    },
    findClientOption,
  );
  printDiagnostic(`${isNewClient ? 'Added' : 'Updated'} the client ${savedName}.`);
  await printClient(getClient(savedSettings, savedName), options);
}
