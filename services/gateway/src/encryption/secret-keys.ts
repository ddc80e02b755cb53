import type { Keyring } from '@calbus/runtime';
import { countEncryptedRows, type Database, getActiveKeyIds } from '@calbus/store';
import { sql } from 'kysely';

/**
 * Records the first key of `keyring` as the current key, and returns the active key IDs. Throws if `keyring`
 * lacks a key that stored values may use.
 */
export function registerEncryptionKey(db: Database, keyring: Keyring): Promise<string[]> {
  return db.transaction().execute(async (trx) => {
    // Without the lock, two gateways with different secrets could both pass the check on an empty table.
    await sql`lock table secret_keys in exclusive mode`.execute(trx);
    const activeKeyIds = await getActiveKeyIds(trx);
    keyring.assertHasKeys(activeKeyIds);
    // A secret that is found after `reset-secret` becomes active again, so that its values are re-encrypted.
    for (const id of new Set(keyring.keyIds.slice(1)).difference(new Set(activeKeyIds))) {
      if ((await countEncryptedRows(trx, [id])).size > 0)
        await trx
          .insertInto('secret_keys')
          .values({ id, chosen_at: new Date(0) })
          .execute();
    }
    await sql`
      insert into secret_keys values (${keyring.keyIds[0]}, clock_timestamp())
      on conflict (id) do update set chosen_at = excluded.chosen_at
    `.execute(trx);
    return getActiveKeyIds(trx);
  });
}

export async function deleteEncryptionKeys(db: Database, keyIds: string[]): Promise<void> {
  await db.deleteFrom('secret_keys').where('id', 'in', keyIds).execute();
}
