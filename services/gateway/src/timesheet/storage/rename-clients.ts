import { foldCase, type LockedLineItem } from '@calbus/protocol';
import type { Database } from '@calbus/store';
import { sql } from 'kysely';
import { applyRenames, type ClientRenames } from '../client-renames.ts';

// The JSON is edited in JavaScript, because Postgres cannot extract from a document in which a title has a NUL.

async function renameInAdjustments(trx: Database, userId: string, renames: ClientRenames): Promise<void> {
  const rows = await trx
    .selectFrom('timesheet_adjustments')
    .select(['key_digest', 'adjusted'])
    .where('user_id', '=', userId)
    .execute();
  const updates = rows.flatMap(({ key_digest, adjusted }) => {
    const adjustment = applyRenames(adjusted.adjustment, renames);
    return adjustment === adjusted.adjustment
      ? []
      : { key_digest, adjusted: JSON.stringify({ ...adjusted, adjustment }) };
  });
  await sql`
    update timesheet_adjustments target set adjusted = source.adjusted::json
    from json_to_recordset(${JSON.stringify(updates)}) source (key_digest text, adjusted text)
    where target.user_id = ${userId} and target.key_digest = source.key_digest`.execute(trx);
}

async function renameInManualEntries(trx: Database, userId: string, renames: ClientRenames): Promise<void> {
  const rows = await trx
    .selectFrom('timesheet_entries')
    .select(['id', 'entry'])
    .where('user_id', '=', userId)
    .execute();
  const updates = rows.flatMap(({ id, entry }) => {
    const renamedEntry = applyRenames(entry, renames);
    return renamedEntry === entry ? [] : { id, entry: JSON.stringify(renamedEntry) };
  });
  await sql`
    update timesheet_entries target set entry = source.entry::json
    from json_to_recordset(${JSON.stringify(updates)}) source (id uuid, entry text)
    where target.id = source.id`.execute(trx);
}

async function renameInCharges(trx: Database, userId: string, renames: ClientRenames): Promise<void> {
  const rows = await trx
    .selectFrom('timesheet_charges')
    .select(['id', 'charge'])
    .where('user_id', '=', userId)
    .execute();
  const updates = rows.flatMap(({ id, charge }) => {
    const renamedCharge = applyRenames(charge, renames);
    return renamedCharge === charge ? [] : { id, charge: JSON.stringify(renamedCharge) };
  });
  await sql`
    update timesheet_charges target set charge = source.charge::json
    from json_to_recordset(${JSON.stringify(updates)}) source (id uuid, charge text)
    where target.id = source.id`.execute(trx);
}

async function renameInLocks(trx: Database, userId: string, renames: ClientRenames): Promise<void> {
  const rows = await trx
    .selectFrom('timesheet_locks')
    .select(['lock', 'lines'])
    .where('user_id', '=', userId)
    .where('client_key', 'in', [...renames.keys()])
    .execute();
  for (const { lock, lines } of rows) {
    const { client } = applyRenames(lock, renames);
    const renamedLock = {
      ...lock,
      client,
      total: { ...lock.total, client },
      otherTotals: lock.otherTotals?.map((total) => ({ ...total, client })),
      charges: lock.charges?.map((charge) => ({ ...charge, client })),
    };
    const renamedLines: LockedLineItem[] = lines.map(({ entry, spans }) => ({
      entry: { ...entry, client, adjustment: entry.adjustment && applyRenames(entry.adjustment, renames) },
      spans,
    }));
    await trx
      .updateTable('timesheet_locks')
      .set({
        client_key: foldCase(client),
        lock: JSON.stringify(renamedLock),
        lines: JSON.stringify(renamedLines),
      })
      .where('id', '=', lock.id)
      .execute();
  }
}

/** Only `lock.client` is renamed, because nothing reads the other names in a credited lock. */
async function renameInCreditedLocks(trx: Database, userId: string, renames: ClientRenames): Promise<void> {
  const rows = await trx
    .selectFrom('timesheet_credited_locks')
    .select('lock')
    .where('user_id', '=', userId)
    .execute();
  for (const { lock } of rows) {
    const renamedLock = applyRenames(lock, renames);
    if (renamedLock === lock) continue;
    await trx
      .updateTable('timesheet_credited_locks')
      .set({ lock: JSON.stringify(renamedLock) })
      .where('id', '=', lock.id)
      .execute();
  }
}

/** Each row is read once and written once, so `renames` may swap names. */
export async function renameStoredClients(
  trx: Database,
  userId: string,
  renames: ClientRenames,
): Promise<void> {
  if (renames.size === 0) return;
  await renameInAdjustments(trx, userId, renames);
  await renameInManualEntries(trx, userId, renames);
  await renameInCharges(trx, userId, renames);
  await renameInLocks(trx, userId, renames);
  await renameInCreditedLocks(trx, userId, renames);
}
