import { buildInvoice } from '@calbus/invoice';
import {
  ApiError,
  findClient,
  type InvoiceContent,
  type InvoiceNumbering,
  type InvoiceProblem,
  type LockWithLineItems,
  type Timesheet,
  type TimesheetLock,
} from '@calbus/protocol';
import type { Database } from '@calbus/store';
import { assertNotLocked, calculateLock } from '../timesheet/lock-period.ts';
import { readTimesheetSettings } from '../timesheet/storage/settings.ts';
import type { Appendix, InvoiceParams } from './storage/tables.ts';

export interface InvoiceCalculation {
  content: InvoiceContent;
  problems: InvoiceProblem[];
  timesheet: Timesheet;
  appendix: Appendix | null;
  numbering: InvoiceNumbering;
  lock: TimesheetLock;
  /** The lock to insert. Undefined if `lock` is already stored. */
  pendingLock: LockWithLineItems | undefined;
}

/** Returns the lock of exactly this period, if no invoice bills it. Throws if any other lock overlaps the period. */
function findUninvoicedLock(timesheet: Timesheet): TimesheetLock | undefined {
  // After two clients are merged, the period can have a lock of each.
  const lock = timesheet.locks.length === 1 ? timesheet.locks[0] : undefined;
  if (lock && !lock.invoiceId && lock.from === timesheet.from && lock.to === timesheet.to) return lock;
  assertNotLocked(timesheet);
  return undefined;
}

function createNothingToInvoiceError(client: string): ApiError {
  return new ApiError(409, 'nothing_to_invoice', `${client} has no billed time or charge in this period.`);
}

/** Stores nothing. The result is valid only if the user's revision has not changed since before the call. */
export async function calculateInvoice(
  db: Database,
  userId: string,
  { client: nameOrId, from, to, issueDate, note, appendix }: InvoiceParams,
): Promise<InvoiceCalculation> {
  const settings = await readTimesheetSettings(db, userId);
  const client = findClient(settings.clients, nameOrId) ?? { name: nameOrId };
  const { timesheet, pendingLock } = await calculateLock(db, userId, { client: client.name, from, to });
  const storedLock = findUninvoicedLock(timesheet);
  const lock = storedLock ?? pendingLock?.lock;
  if (!lock) throw createNothingToInvoiceError(client.name);
  const { entries, timeZone } = timesheet;
  const { content, problems } = buildInvoice({
    period: { lock, entries, isLocked: Boolean(storedLock) },
    seller: settings.seller,
    client,
    issueDate: issueDate ?? Temporal.Now.plainDateISO(timeZone).toString(),
    note,
    appendix,
  });
  // Time without a rate has no line, and is reported as a problem.
  const hasUnratedTime = problems.some(({ field }) => field === 'client.rates');
  if (content.lines.length === 0 && !hasUnratedTime) throw createNothingToInvoiceError(client.name);
  return {
    content,
    problems,
    timesheet,
    appendix: content.appendix ? { entries, timeZone: lock.timeZone } : null,
    numbering: settings.invoiceNumbering ?? {},
    lock,
    pendingLock: storedLock ? undefined : pendingLock,
  };
}
