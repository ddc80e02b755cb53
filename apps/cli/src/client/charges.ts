import type { NewCharge } from '@calbus/protocol';
import { parseAmountArgument } from './amounts.ts';
import { getCurrentDate } from './dates.ts';
import { toShortId } from './find-calendar.ts';
import { formatAssignment } from './format.ts';
import { type CommonOptions, createCliClient } from './gateway-client.ts';
import { formatPeriod, type PeriodOptions, resolvePeriod } from './periods.ts';
import { getClient } from './settings/get-client.ts';
import { printList } from './table.ts';
import { printJson, printLine } from './terminal.ts';
import { CHARGE_COLUMNS, CHARGE_TYPE_LABELS } from './timesheet-columns.ts';

interface AddOptions extends CommonOptions {
  client: string;
  title: string;
  date?: string;
  project?: string;
  quantity?: string;
}

export async function listCharges(
  options: CommonOptions & PeriodOptions & { client?: string },
): Promise<void> {
  const period = resolvePeriod(options);
  const { charges } = await createCliClient(options).getTimesheet({ ...period, client: options.client });
  await printList(charges, options, `There are no charges from ${formatPeriod(period)}.`, [
    { title: 'ID', getValue: ({ chargeId }) => chargeId && toShortId(chargeId) },
    ...CHARGE_COLUMNS,
    { title: 'STATE', getValue: ({ locked }) => (locked ? 'locked' : null), isOptional: true },
  ]);
}

export async function addCharge(
  type: NewCharge['type'],
  priceText: string,
  options: AddOptions,
): Promise<void> {
  const { title, date = getCurrentDate(), project } = options;
  const quantity = options.quantity && parseAmountArgument('--quantity', options.quantity);
  const client = createCliClient(options);
  const { name, currency } = getClient(await client.getTimesheetSettings(), options.client);
  const price = parseAmountArgument('The price', priceText, currency);
  const { charge } = await client.addCharge({ type, client: name, date, title, project, quantity, price });
  if (options.json) return printJson(charge);
  await printLine(
    `${CHARGE_TYPE_LABELS[type]} of ${charge.quantity} × ${charge.price} added on ${date} for ${formatAssignment(charge)}. Its ID is ${toShortId(charge.id)}.`,
  );
}

export async function deleteCharge(id: string, options: CommonOptions & PeriodOptions): Promise<void> {
  const client = createCliClient(options);
  let chargeId = id;
  if (id === toShortId(id)) {
    const period = resolvePeriod(options);
    const { charges } = await client.getTimesheet(period);
    const [match, ...otherMatches] = charges.filter((charge) => toShortId(charge.chargeId ?? '') === id);
    if (!match?.chargeId || otherMatches.length > 0)
      throw new Error(
        `"${id}" does not identify a charge from ${formatPeriod(period)}. Pass the period that listed it.`,
      );
    chargeId = match.chargeId;
  }
  await client.deleteCharge({ chargeId });
  await (options.json ? printJson({ id: chargeId }) : printLine('The charge is deleted.'));
}
