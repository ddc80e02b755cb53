import { isolateFailures, type Keyring } from '@calbus/runtime';
import { sql } from 'kysely';
import type { Database } from './database.ts';
import { buildKeyIdCondition, type EncryptedColumn, listEncryptedColumns } from './encrypted-columns.ts';

const BATCH_SIZE = 500;

interface StoredValue {
  ctid: string;
  /** Null if the table has no `id` column. */
  rowId: string | null;
  ciphertext: string;
}

export interface KeyRotation {
  keyring: Keyring;
  oldKeyIds: string[];
  signal: AbortSignal;
  /** Called in every pass for each value that is left as it was. */
  onFailure(location: EncryptedColumn & Pick<StoredValue, 'rowId'>, error: unknown): void;
}

/** Runs in the transaction that re-encrypted the column in the rows with these `ctids`. */
type BatchHook = (trx: Database, column: EncryptedColumn, ctids: string[]) => Promise<void>;

async function* readValueBatches(
  db: Database,
  { table, column }: EncryptedColumn,
  { oldKeyIds, signal }: KeyRotation,
): AsyncGenerator<StoredValue[]> {
  for (let afterCtid: string | undefined = '(0,0)'; afterCtid;) {
    signal.throwIfAborted();
    const { rows }: { rows: StoredValue[] } = await sql<StoredValue>`
      select ctid, to_json(t) ->> 'id' as "rowId", ${sql.ref(column)} as ciphertext from ${sql.table(table)} t
      where ctid > ${afterCtid}::tid and ${buildKeyIdCondition(column, oldKeyIds)} limit ${BATCH_SIZE}
    `.execute(db);
    yield rows;
    afterCtid = rows[BATCH_SIZE - 1]?.ctid;
  }
}

/** Skips the rows that are locked or have changed since they were read. Returns the new ctids of the others. */
async function reencryptValues(
  trx: Database,
  { table, column }: EncryptedColumn,
  keyring: Keyring,
  values: StoredValue[],
): Promise<string[]> {
  const ctids = values.map(({ ctid }) => ctid);
  const oldCiphertexts = values.map(({ ciphertext }) => ciphertext);
  const newCiphertexts = oldCiphertexts.map((ciphertext) => keyring.encrypt(keyring.decrypt(ciphertext)));
  const { rows } = await sql<{ ctid: string }>`
    update ${sql.table(table)} t set ${sql.ref(column)} = new_ciphertext
    from unnest(${ctids}::tid[], ${oldCiphertexts}::text[], ${newCiphertexts}::text[])
      replacement (old_ctid, old_ciphertext, new_ciphertext)
    where t.ctid = old_ctid and ${sql.ref(column)} = old_ciphertext and t.ctid = any(array(
      select ctid from ${sql.table(table)} where ctid = any(${ctids}::tid[]) for update skip locked
    ))
    returning t.ctid
  `.execute(trx);
  return rows.map(({ ctid }) => ctid);
}

/**
 * Re-encrypts the values of all `sealed_*` columns that use one of `oldKeyIds`, and returns whether there were any.
 * Rows may be skipped, so the caller repeats until it returns false. A corrupt value is not counted, since no key
 * decrypts it. Like a migration it spans all tables, but it changes no plaintext.
 */
export async function reencryptColumns(
  db: Database,
  rotation: KeyRotation,
  onBatch: BatchHook,
): Promise<boolean> {
  const { keyring, onFailure } = rotation;
  let hasOldValues = false;
  for (const column of await listEncryptedColumns(db)) {
    for await (const values of readValueBatches(db, column, rotation)) {
      hasOldValues ||= values.some(({ ciphertext }) => keyring.canDecrypt(ciphertext));
      await isolateFailures(
        values,
        (batch) =>
          db
            .transaction()
            .execute(async (trx) => onBatch(trx, column, await reencryptValues(trx, column, keyring, batch))),
        ({ rowId }, error) => onFailure({ ...column, rowId }, error),
      );
    }
  }
  return hasOldValues;
}
