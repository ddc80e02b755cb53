import {
  ApiError,
  type Charge,
  createInvalidRequestError,
  type NewCharge,
  type OperationInput,
  type TimesheetLock,
} from '@calbus/protocol';
import { type Database, getOwnedRow } from '@calbus/store';
import { LockIndex, NameNormalizer } from '@calbus/timesheet';
import { deleteChargeRow, findCharge, insertChargeRow, updateChargeRow } from './storage/charges.ts';
import { readLockHeaders } from './storage/locks.ts';
import { runTimesheetWrite } from './storage/revisions.ts';
import { readTimesheetSettings } from './storage/settings.ts';

/** Must run in the transaction of the write, so that no lock or rename commits between the checks and the write. */
async function loadChargeChecks(trx: Database, userId: string) {
  const settings = await readTimesheetSettings(trx, userId);
  const nameNormalizer = new NameNormalizer(settings);
  const locks = (await readLockHeaders(trx, userId)).map((lock) => ({ lock, lines: [] }));
  const lockIndex = new LockIndex(locks, nameNormalizer);

  function createLockedError({ id, client, from, to }: TimesheetLock): ApiError {
    const nextOpenDate = lockIndex.findOpenDate(client, to);
    const message = `${client} is locked from ${from} until ${to}, so the charges of those days cannot change. The next open day is ${nextOpenDate}.`;
    return new ApiError(409, 'already_locked', message, { lockId: id, nextOpenDate });
  }

  return {
    /** Returns the charge's ID as it is stored. Throws if there is no such charge, or if a lock holds it. */
    async requireOpenCharge(requestedId: string): Promise<string> {
      const { id } = await getOwnedRow(trx, 'timesheet_charges', 'charge', userId, requestedId);
      const match = lockIndex.locks.find(({ lock }) => lock.charges?.some(({ chargeId }) => chargeId === id));
      if (match) throw createLockedError(match.lock);
      return id;
    },

    /** Returns `charge` with the listed name of its client. */
    validateCharge(charge: NewCharge): NewCharge {
      const client = nameNormalizer.normalizeClient(charge.client) as string;
      if (!settings.clients.some(({ name }) => name === client))
        throw createInvalidRequestError(
          `client: "${charge.client}" is not the name or alias of a client in the timesheet settings.`,
        );
      const lock = lockIndex.findLock(client, charge.date);
      if (lock) throw createLockedError(lock);
      return { ...charge, client };
    },
  };
}

/** Returns the charge `newId` if it exists, because the request is then a retry. */
export function addCharge(
  db: Database,
  userId: string,
  { newId, ...fields }: NewCharge & { newId: string },
): Promise<{ charge: Charge }> {
  return runTimesheetWrite(db, userId, async (trx) => {
    const existingCharge = await findCharge(trx, userId, newId);
    if (existingCharge) return { charge: existingCharge };
    const { validateCharge } = await loadChargeChecks(trx, userId);
    const charge = { id: newId, ...validateCharge(fields) };
    await insertChargeRow(trx, userId, charge);
    return { charge };
  });
}

export function replaceCharge(
  db: Database,
  userId: string,
  { chargeId, ...fields }: OperationInput<'replaceCharge'>,
): Promise<{ charge: Charge }> {
  return runTimesheetWrite(db, userId, async (trx) => {
    const { requireOpenCharge, validateCharge } = await loadChargeChecks(trx, userId);
    const charge = { id: await requireOpenCharge(chargeId), ...validateCharge(fields) };
    await updateChargeRow(trx, charge);
    return { charge };
  });
}

export function deleteCharge(
  db: Database,
  userId: string,
  { chargeId }: OperationInput<'deleteCharge'>,
): Promise<null> {
  return runTimesheetWrite(db, userId, async (trx) => {
    const { requireOpenCharge } = await loadChargeChecks(trx, userId);
    await deleteChargeRow(trx, await requireOpenCharge(chargeId));
    return null;
  });
}
