import { recomputeFeedDigests } from '@calbus/calendars';
import { type Database, type KeyRotation, reencryptColumns } from '@calbus/store';

/** Re-encrypts every value that uses one of the rotation's old keys, and returns whether there were any. */
export function reencryptAllTables(db: Database, rotation: KeyRotation): Promise<boolean> {
  return reencryptColumns(db, rotation, async (trx, { table, column }, ctids) => {
    if (table === 'calendars' && column === 'sealed_source')
      await recomputeFeedDigests(trx, rotation.keyring, ctids);
  });
}
