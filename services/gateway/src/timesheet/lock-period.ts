import { randomUUID } from 'node:crypto';
import {
  ApiError,
  type LockWithLineItems,
  type OperationInput,
  type Timesheet,
  type TimesheetLock,
  type TimesheetSettings,
} from '@calbus/protocol';
import type { Database } from '@calbus/store';
import { buildLockableTimesheet, createLock } from '@calbus/timesheet';
import { loadTimesheetInputs } from './inputs.ts';
import { insertLock } from './storage/locks.ts';
import { tryWriteAtRevision } from './storage/revisions.ts';

const MAX_PROBLEM_REVIEW_ITEMS = 100;

export function assertNotLocked({ locks: [conflictingLock] }: Timesheet): void {
  if (!conflictingLock) return;
  const { id, client, from, to, invoiceId } = conflictingLock;
  const remedy = invoiceId ? 'Issue a credit note for its invoice' : 'Unlock that period';
  const message = `${client} is already locked from ${from} until ${to}. ${remedy}, or choose other days.`;
  throw new ApiError(409, 'already_locked', message, { lockId: id });
}

export function assertReviewed({ client, review }: Timesheet): void {
  const blockingItems = review.filter(({ blocking }) => blocking);
  if (blockingItems.length === 0) return;
  const message = `${client} has open blocking review items in this period: ${blockingItems.length}. Settle them, or set \`acknowledge\`.`;
  throw new ApiError(409, 'review_required', message, {
    review: blockingItems.slice(0, MAX_PROBLEM_REVIEW_ITEMS),
    reviewCount: blockingItems.length,
  });
}

export const createNothingToLockError = (client: string): ApiError =>
  new ApiError(409, 'nothing_to_lock', `${client} has no entry or charge in this period.`);

export interface LockCalculation {
  timesheet: Timesheet;
  /** Holds the period's open entries and charges. Undefined if there are none. */
  pendingLock: LockWithLineItems | undefined;
  settings: TimesheetSettings;
  /** `pendingLock` may be inserted only at this revision. */
  revision: number;
}

/** Calculates the lock of a client's period, and stores nothing. */
export async function calculateLock(
  db: Database,
  userId: string,
  { note, ...query }: Omit<OperationInput<'lockPeriod'>, 'acknowledge'>,
  now = new Date(),
): Promise<LockCalculation> {
  const { request, readOccurrences, revision } = await loadTimesheetInputs(db, userId, query, now);
  const lockable = await buildLockableTimesheet(request, readOccurrences);
  const pendingLock = createLock(lockable, {
    id: randomUUID(),
    note: note ?? null,
    lockedAt: now.toISOString(),
  });
  return { timesheet: lockable.timesheet, pendingLock, settings: request.settings, revision };
}

/**
 * Uses optimistic concurrency: the calculation holds no database lock, and is repeated if another of the user's
 * timesheet writes commits during it. The thread's query timeout bounds the retries.
 */
export async function lockPeriod(
  db: Database,
  userId: string,
  { acknowledge, ...query }: OperationInput<'lockPeriod'>,
  now?: Date,
): Promise<{ lock: TimesheetLock }> {
  for (;;) {
    const { timesheet, pendingLock, revision } = await calculateLock(db, userId, query, now);
    assertNotLocked(timesheet);
    if (!pendingLock) throw createNothingToLockError(query.client);
    if (!acknowledge) assertReviewed(timesheet);
    if (await tryWriteAtRevision(db, userId, revision, (trx) => insertLock(trx, userId, pendingLock)))
      return { lock: pendingLock.lock };
  }
}
