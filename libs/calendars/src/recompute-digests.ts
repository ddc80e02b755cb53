import { parseStoredFeedUrl } from '@calbus/outbound/address';
import type { FeedSource } from '@calbus/protocol';
import type { Keyring } from '@calbus/runtime';
import type { Database } from '@calbus/store';
import { sql } from 'kysely';
import { computeFeedDigests } from './feed-source.ts';

/** A feed is looked up by keyed digests of its URL, so they change with the key. */
export async function recomputeFeedDigests(trx: Database, keyring: Keyring, ctids: string[]): Promise<void> {
  const { rows } = await sql<{ id: string; user_id: string; sealed_source: string }>`
    select id, user_id, sealed_source from calendars where ctid = any(${ctids}::tid[])
  `.execute(trx);
  const digests = rows.flatMap(({ id, user_id, sealed_source }) => {
    const { url, auth } = keyring.decrypt<FeedSource>(sealed_source);
    try {
      const { urlDigests, accountDigests } = computeFeedDigests(
        keyring,
        user_id,
        parseStoredFeedUrl(url),
        auth,
      );
      return { id, url_digest: urlDigests[0], account_digest: accountDigests[0] };
    } catch {
      // A URL that is no longer valid cannot be added again, so its digests are never looked up.
      return [];
    }
  });
  // A gateway without the new key may have accepted the same feed twice.
  await sql`
    update calendars c set url_digest = new.url_digest, account_digest = new.account_digest
    from json_populate_recordset(null::calendars, ${JSON.stringify(digests)}) new
    where c.id = any(${rows.map(({ id }) => id)}) and c.id = new.id and not exists (
      select from calendars duplicate
      where (duplicate.url_digest, duplicate.account_digest) = (new.url_digest, new.account_digest)
    )
  `.execute(trx);
}
