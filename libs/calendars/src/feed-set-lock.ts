import type { Database } from '@calbus/store';
import { type RawBuilder, sql } from 'kysely';

// A transaction that adds or changes a feed URL holds its user's feed set lock. URLs are unique per user, so such
// transactions can neither violate the unique index nor deadlock on it.

const buildLockKey = (userId: RawBuilder<unknown>): RawBuilder<unknown> =>
  sql`hashtext('feed set'), hashtext(${userId}::text)`;

export async function lockFeedSet(trx: Database, userId: string): Promise<void> {
  await sql`select pg_advisory_xact_lock(${buildLockKey(sql`${userId}`)})`.execute(trx);
}

/** An expression that takes the lock without waiting, and is true if it did. */
export const buildFeedSetTryLock = (userId: RawBuilder<unknown>): RawBuilder<boolean> =>
  sql`pg_try_advisory_xact_lock(${buildLockKey(userId)})`;
