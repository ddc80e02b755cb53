import type { TimesheetLock } from '@calbus/protocol';
import { addDays } from './dates.ts';
import { toShortId } from './find-calendar.ts';
import { formatMoney } from './format.ts';
import { type CommonOptions, createCliClient } from './gateway-client.ts';
import { type PeriodOptions, requirePeriod } from './periods.ts';
import { rethrowWithReviewItems } from './review-lines.ts';
import { printList } from './table.ts';
import { printJson, printLine } from './terminal.ts';

interface LockOptions extends CommonOptions, PeriodOptions {
  note?: string;
  acknowledge?: boolean;
}

function formatAmounts({ total, otherTotals = [] }: TimesheetLock): string {
  return [total, ...otherTotals].map(({ amount, currency }) => formatMoney(amount, currency)).join(', ');
}

export async function lockPeriod(clientName: string, options: LockOptions): Promise<void> {
  const { note, acknowledge } = options;
  const period = requirePeriod(options);
  const { lock } = await createCliClient(options)
    .lockPeriod({ ...period, client: clientName, note, acknowledge })
    .catch((error) => rethrowWithReviewItems(error, period));
  if (options.json) return printJson(lock);
  await printLine(
    `${lock.client} is locked from ${lock.from} to ${addDays(lock.to, -1)}: ${formatAmounts(lock)}. The lock's ID is ${toShortId(lock.id)}.`,
  );
}

export async function listLocks(options: CommonOptions): Promise<void> {
  const client = createCliClient(options);
  const locks = await client.all('listLocks');
  const needsNumbers = !options.json && locks.some(({ invoiceId }) => invoiceId);
  const invoices = needsNumbers ? await client.all('listInvoices') : [];
  const numbersByInvoiceId = new Map(invoices.map(({ id, number }) => [id, number]));
  await printList(locks, options, 'There are no locks.', [
    { title: 'ID', getValue: ({ id }) => toShortId(id) },
    { title: 'CLIENT', getValue: ({ client }) => client, isShrinkable: true },
    { title: 'FIRST DAY', getValue: ({ from }) => from },
    { title: 'LAST DAY', getValue: ({ to }) => addDays(to, -1) },
    { title: 'AMOUNT', getValue: formatAmounts, isRightAligned: true },
    { title: 'INVOICE', getValue: ({ invoiceId }) => numbersByInvoiceId.get(invoiceId ?? '') ?? null },
    { title: 'NOTE', getValue: ({ note }) => note, isShrinkable: true },
  ]);
}

export async function unlockPeriod(lockId: string, options: CommonOptions): Promise<void> {
  const client = createCliClient(options);
  const [lock, ...otherLocks] = (await client.all('listLocks')).filter(({ id }) =>
    [id, toShortId(id)].includes(lockId),
  );
  if (!lock || otherLocks.length > 0)
    throw new Error(`"${lockId}" does not identify a lock. \`calbus locks\` shows their IDs.`);
  await client.unlockPeriod({ lockId: lock.id });
  await (options.json
    ? printJson({ id: lock.id })
    : printLine(`${lock.client} is unlocked from ${lock.from} to ${addDays(lock.to, -1)}.`));
}
