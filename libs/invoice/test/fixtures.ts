import { TimesheetSettings } from '@calbus/protocol';
import { buildLockableTimesheet, createLock } from '@calbus/timesheet';
import { buildInvoice } from '../src/index.ts';

export const MARCH = { from: '2026-03-01', to: '2026-04-01' };
export const APRIL = { from: '2026-04-01', to: '2026-05-01' };

export const SELLER = {
  name: 'Example Consulting',
  vatId: 'DE123456789',
  iban: 'DE02120300000000202051',
  address: { street: '1 Example St', postalCode: '10115', city: 'Berlin', country: 'DE' },
};

export const ACME = {
  id: 'acme-id',
  name: 'Acme',
  currency: 'EUR',
  rates: [{ hourly: '100' }],
  address: { street: '2 Example St', postalCode: '20095', city: 'Hamburg', country: 'DE' },
  vatId: 'DE987654321',
  vatCategory: 'S',
  vatRate: '19',
  locale: 'en-GB',
};

export const createWork = (date: string, minutes: number, project: string | null = null) => ({
  date,
  minutes,
  project,
});

/** `work` becomes Acme's manual entries, whose IDs are their indexes. `request` overrides the timesheet request. */
export async function calculateTimesheet({ work = [], client = {}, seller = SELLER, ...request }) {
  const settings = TimesheetSettings.parse({ seller, clients: [{ ...ACME, ...client }] });
  const manualEntries = work.map((fields, index) => ({
    id: String(index),
    title: 'Work',
    client: 'Acme',
    billable: true,
    ...fields,
  }));
  const lockable = await buildLockableTimesheet(
    { ...MARCH, settings, client: 'Acme', manualEntries, ...request },
    async () => [],
  );
  return { settings, ...lockable };
}

/** Returns the invoice and its lock, or undefined if there is nothing to lock. */
export async function createInvoice(options) {
  const { settings, ...lockable } = await calculateTimesheet(options);
  const lock = createLock(lockable, { id: crypto.randomUUID(), note: null, lockedAt: '' });
  if (!lock) return undefined;
  const invoice = buildInvoice({
    period: { lock: lock.lock, entries: lockable.timesheet.entries, isLocked: false },
    seller: settings.seller,
    client: settings.clients[0],
    issueDate: '2026-05-04',
  });
  return { ...invoice, lock };
}

/** Returns decisions that count every open difference from a lock, and the items that those raise. */
export async function countLockDifferences(options) {
  const { timesheet } = await calculateTimesheet(options);
  const items = timesheet.review.filter(({ code }) =>
    ['lock_difference', 'lock_balance', 'unbilled_item', 'retainer_due', 'retainer_changed'].includes(code),
  );
  const decisions = new Map([...(options.decisions ?? []), ...items.map(({ id }) => [id, 'count'])]);
  return items.length === 0 ? decisions : countLockDifferences({ ...options, decisions });
}
