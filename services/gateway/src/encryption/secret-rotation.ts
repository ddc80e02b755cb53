import { handleRequest, publishEvent, requestSubjects, topics } from '@calbus/bus';
import { type Database, getActiveKeyIds, type KeyRotation } from '@calbus/store';
import { sql } from 'kysely';
import type { Context } from '../context.ts';
import { reencryptAllTables } from './reencrypt-all-tables.ts';
import { deleteEncryptionKeys, registerEncryptionKey } from './secret-keys.ts';

const ROTATION_INTERVAL_MS = 2000;

async function getDatabaseTime(db: Database): Promise<Date> {
  return (await db.selectNoFrom(sql<Date>`clock_timestamp()`.as('now')).executeTakeFirstOrThrow()).now;
}

async function hasJobsDispatchedBefore(db: Database, cutoff: Date): Promise<boolean> {
  const query = db
    .selectFrom('jobs')
    .select('id')
    .where('queue', 'is not', null)
    .where('dispatched_at', '<', cutoff);
  return (await query.limit(1).executeTakeFirst()) !== undefined;
}

/** Returns a periodic task that deletes the old key IDs once no row, bus message or live process uses them. */
function createKeyRetirementTask(context: Context): () => Promise<void> {
  const { db, keyring, runtime, health, getLiveProcesses } = context;
  let oldKeysUnusedSince: Date | undefined;
  const loggedLocations = new Set<string>();
  const onFailure: KeyRotation['onFailure'] = (location, error) => {
    const locationKey = JSON.stringify(location);
    if (!loggedLocations.has(locationKey)) runtime.logError('re-encrypt a value', error, location);
    loggedLocations.add(locationKey);
  };
  return async () => {
    const [currentKeyId, ...oldKeyIds] = await getActiveKeyIds(db);
    // If gateways have different first secrets, that of the most recently started one is the current key.
    const ownsRotation = oldKeyIds.length > 0 && currentKeyId === keyring.keyIds[0];
    const areOldKeysUnused =
      ownsRotation &&
      !(await reencryptAllTables(db, { keyring, oldKeyIds, signal: runtime.shutdownSignal, onFailure })) &&
      health.isBusUp &&
      !getLiveProcesses().some(({ keyId }) => keyId && keyId !== currentKeyId);
    const previousUnusedSince = oldKeysUnusedSince;
    oldKeysUnusedSince = areOldKeysUnused ? (previousUnusedSince ?? (await getDatabaseTime(db))) : undefined;
    if (!areOldKeysUnused || !previousUnusedSince || (await hasJobsDispatchedBefore(db, previousUnusedSince)))
      return;
    await deleteEncryptionKeys(db, oldKeyIds);
    runtime.log.warn(
      'Everything is encrypted with the first secret of CALBUS_SECRET. The others can be dropped.',
    );
  };
}

/** Makes the first secret of CALBUS_SECRET the current key, and re-encrypts values that use the other secrets. */
export async function startSecretRotation(context: Context): Promise<void> {
  const { db, bus, keyring, runtime } = context;
  const keyIds = await runtime.retryWhileUnavailable('register the encryption key', () =>
    registerEncryptionKey(db, keyring),
  );
  handleRequest(bus, requestSubjects.activeKeyIds, () => getActiveKeyIds(db));
  publishEvent(bus, topics.activeKeyIds, { keyIds });
  runtime.metrics.registerGauge('calbus.secrets.in_use', 'Secrets that CALBUS_SECRET must hold', async () => [
    [(await getActiveKeyIds(db)).length],
  ]);
  if (keyring.keyIds.length > 1)
    runtime.runPeriodicTask(ROTATION_INTERVAL_MS, 'rotate the secret', createKeyRetirementTask(context));
}
