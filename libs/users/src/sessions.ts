import type { Database } from '@calbus/store';
import { sql } from 'kysely';
import { generateSecret, hashSecret } from './secrets.ts';
import type { SessionKind } from './tables.ts';

const TTL_SECONDS: Record<SessionKind, number> = { code: 15 * 60, cookie: 30 * 86_400 };

/** Creates a secret that is valid until it expires or `tokenId` is revoked. Also deletes expired sessions. */
export async function createSession(
  db: Database,
  kind: SessionKind,
  tokenId: string,
): Promise<{ secret: string; expiresAt: Date }> {
  const secret = generateSecret();
  const expiresAt = new Date(Date.now() + TTL_SECONDS[kind] * 1000);
  await sql`
    with expired as (delete from sessions where expires_at < now())
    insert into sessions (hash, token_id, kind, expires_at)
    select ${hashSecret(secret)}, id, ${kind}, ${expiresAt} from tokens where id = ${tokenId} for key share
  `.execute(db);
  return { secret, expiresAt };
}

/** Consumes the single-use `code` and returns its token's ID, or undefined if it is unknown, used or expired. */
export async function redeemSignInCode(db: Database, code: string): Promise<string | undefined> {
  const { rows } = await sql<{ token_id: string }>`
    delete from sessions where hash = ${hashSecret(code)} and kind = 'code' and expires_at > now() returning token_id
  `.execute(db);
  return rows[0]?.token_id;
}

export async function deleteSession(db: Database, secret: string): Promise<void> {
  await db.deleteFrom('sessions').where('hash', '=', hashSecret(secret)).execute();
}
