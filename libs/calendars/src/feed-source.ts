import { type FeedUrl, parseFeedUrl } from '@calbus/outbound/address';
import { ApiError, type FeedAuth, type FeedSource } from '@calbus/protocol';
import type { Keyring } from '@calbus/runtime';
import { type Database, PREPARED_SQL_PREFIX, toArraySubquery } from '@calbus/store';
import { sql } from 'kysely';
import type { CalendarRow } from './tables.ts';

export interface StoredFeedSource {
  columns: Record<'sealed_source' | 'url_digest' | 'account_digest' | 'masked_url' | 'host', string>;
  /** One digest per key, since a row may predate a key rotation. */
  urlDigests: string[];
  accountDigests: string[];
  /** The account digests of this URL without a user name. Undefined if the source itself has none. */
  anonymousDigests: string[] | undefined;
}

type FeedDigestColumns = Pick<CalendarRow, 'account_digest'>;

/** A user may add a URL once per account at its host, so the user name has a separate digest. */
export function computeFeedDigests(
  keyring: Keyring,
  userId: string,
  { deduplicationKey }: FeedUrl,
  auth: FeedAuth | null | undefined,
) {
  return {
    urlDigests: keyring.computeDigests(userId, deduplicationKey),
    accountDigests: keyring.computeDigests(userId, deduplicationKey, auth?.username ?? ''),
  };
}

/** Validates, encrypts and digests a user-supplied feed URL and its credentials. */
export function toStoredFeedSource(
  keyring: Keyring,
  userId: string,
  feedUrl: string,
  explicitAuth?: FeedAuth | null,
): StoredFeedSource {
  const parsedUrl = parseFeedUrl(feedUrl);
  const { url, maskedUrl, host, auth: urlAuth } = parsedUrl;
  const auth = explicitAuth ?? urlAuth;
  const { urlDigests, accountDigests } = computeFeedDigests(keyring, userId, parsedUrl, auth);
  const columns = {
    sealed_source: keyring.encrypt({ url, auth } satisfies FeedSource),
    url_digest: urlDigests[0],
    account_digest: accountDigests[0],
    masked_url: maskedUrl,
    host,
  };
  const anonymousDigests = auth?.username
    ? computeFeedDigests(keyring, userId, parsedUrl, null).accountDigests
    : undefined;
  return { columns, urlDigests, accountDigests, anonymousDigests };
}

/** Matches on the URL alone, so it returns the calendars of every account at that URL. */
export function findCalendarsByUrl(db: Database, sources: StoredFeedSource[]): Promise<CalendarRow[]> {
  const digests = sources.flatMap(({ urlDigests }) => urlDigests);
  return db
    .selectFrom('calendars')
    .selectAll()
    .where((where) => where('url_digest', '=', where.fn.any(where.val(digests))))
    .execute();
}

export function hasFeedSource(calendar: FeedDigestColumns, source: StoredFeedSource): boolean {
  return source.accountDigests.includes(calendar.account_digest ?? '');
}

/**
 * Returns the calendar that has the feed of `source`, among `calendars` with its URL. One URL is two feeds only with
 * two different user names.
 */
export function findSameFeed<Row extends FeedDigestColumns>(
  calendars: Row[],
  source: StoredFeedSource,
): Row | undefined {
  return (
    calendars.find((calendar) => hasFeedSource(calendar, source)) ??
    calendars.find(({ account_digest }) => source.anonymousDigests?.includes(account_digest ?? '') ?? true)
  );
}

/** `updatedCalendarId` is the calendar that is to have `source`. It may keep its URL and user name in any case. */
export async function assertFeedNotAdded(
  db: Database,
  source: StoredFeedSource,
  updatedCalendarId?: string,
): Promise<void> {
  const { rows } = await sql<FeedDigestColumns & { id: string }>`${PREPARED_SQL_PREFIX}
    select id, account_digest from calendars
    where url_digest = any(${toArraySubquery(source.urlDigests, 'text')})
  `.execute(db);
  const duplicate = findSameFeed(
    rows.filter((row) => row.id !== updatedCalendarId || hasFeedSource(row, source)),
    source,
  );
  if (!duplicate || duplicate.id === updatedCalendarId) return;
  throw new ApiError(409, 'calendar_exists', 'You have added this feed already.', {
    calendarId: duplicate.id,
  });
}
