import type { Charge } from '@calbus/protocol';
import type { Database } from '@calbus/store';

/** Returns the charges before `to`, oldest first. An earlier one is billed later if its day is locked without it. */
export async function readCharges(db: Database, userId: string, to: string): Promise<Charge[]> {
  const rows = await db
    .selectFrom('timesheet_charges')
    .select(['id', 'charge'])
    .where('user_id', '=', userId)
    .where('date', '<', to)
    .orderBy('position')
    .execute();
  return rows.map(({ id, charge }) => ({ id, ...charge }));
}

export async function findCharge(db: Database, userId: string, id: string): Promise<Charge | undefined> {
  const row = await db
    .selectFrom('timesheet_charges')
    .select('charge')
    .where('user_id', '=', userId)
    .where('id', '=', id)
    .executeTakeFirst();
  return row && { id, ...row.charge };
}

export async function insertChargeRow(
  trx: Database,
  userId: string,
  { id, ...charge }: Charge,
): Promise<void> {
  await trx
    .insertInto('timesheet_charges')
    .values({ id, user_id: userId, date: charge.date, charge: JSON.stringify(charge) })
    .execute();
}

export async function updateChargeRow(trx: Database, { id, ...charge }: Charge): Promise<void> {
  await trx
    .updateTable('timesheet_charges')
    .set({ date: charge.date, charge: JSON.stringify(charge) })
    .where('id', '=', id)
    .execute();
}

export async function deleteChargeRow(trx: Database, id: string): Promise<void> {
  await trx.deleteFrom('timesheet_charges').where('id', '=', id).execute();
}
