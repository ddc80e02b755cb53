import { type Database, deleteInBatches } from '@calbus/store';
import { sql } from 'kysely';
import type { IdempotencyKeysTable } from './tables.ts';

export const KEY_TTL_HOURS = 24;
export const LEASE_SECONDS = 10;

const LEASE_END_SQL = sql<Date>`now() + make_interval(secs => ${LEASE_SECONDS})`;

/** One call's exclusive right to execute the request with `key`. */
export interface Claim {
  userId: string;
  key: string;
  claimId: string;
}

export interface StoredRequest
  extends Pick<IdempotencyKeysTable, 'claim_id' | 'sealed_fingerprint' | 'sealed_reply'> {
  is_lease_expired: boolean;
}

const buildUnfinishedCondition = ({ userId, key, claimId }: Claim) =>
  sql<boolean>`user_id = ${userId} and key = ${key} and claim_id = ${claimId} and sealed_reply is null`;

/** Returns false if the user has an unexpired row with the key. */
export async function insertClaim(db: Database, claim: Claim, sealedFingerprint: string): Promise<boolean> {
  const columns = {
    claim_id: claim.claimId,
    sealed_fingerprint: sealedFingerprint,
    sealed_reply: null,
    lease_expires_at: LEASE_END_SQL,
    expires_at: sql<Date>`now() + make_interval(hours => ${KEY_TTL_HOURS})`,
  };
  const { numInsertedOrUpdatedRows } = await db
    .insertInto('idempotency_keys')
    .values({ user_id: claim.userId, key: claim.key, ...columns })
    .onConflict((conflict) =>
      conflict
        .columns(['user_id', 'key'])
        .doUpdateSet(columns)
        .where(sql<boolean>`idempotency_keys.expires_at < now()`),
    )
    .executeTakeFirstOrThrow();
  return Boolean(numInsertedOrUpdatedRows);
}

export function findStoredRequest(db: Database, { userId, key }: Claim): Promise<StoredRequest | undefined> {
  return db
    .selectFrom('idempotency_keys')
    .select(['claim_id', 'sealed_fingerprint', 'sealed_reply'])
    .select(sql<boolean>`lease_expires_at < now()`.as('is_lease_expired'))
    .where('user_id', '=', userId)
    .where('key', '=', key)
    .where('expires_at', '>=', sql<Date>`now()`)
    .executeTakeFirst();
}

export async function renewLease(db: Database, claim: Claim): Promise<void> {
  await db
    .updateTable('idempotency_keys')
    .set({ lease_expires_at: LEASE_END_SQL })
    .where(buildUnfinishedCondition(claim))
    .execute();
}

/** Returns false if `claim` has been deleted. */
export async function saveReply(db: Database, claim: Claim, sealedReply: string): Promise<boolean> {
  const { numUpdatedRows } = await db
    .updateTable('idempotency_keys')
    .set({ sealed_reply: sealedReply })
    .where(buildUnfinishedCondition(claim))
    .executeTakeFirstOrThrow();
  return numUpdatedRows > 0n;
}

/** Has no effect if the claim's reply has been saved. */
export async function deleteClaim(db: Database, claim: Claim): Promise<void> {
  await db.deleteFrom('idempotency_keys').where(buildUnfinishedCondition(claim)).execute();
}

export function pruneExpiredKeys(db: Database, signal: AbortSignal): Promise<void> {
  return deleteInBatches(db, 'idempotency_keys', sql`expires_at < now()`, signal);
}
