import { isId } from '@calbus/protocol';
import { type Database, PREPARED_SQL_PREFIX, toAnyUuidSql } from '@calbus/store';
import { sql } from 'kysely';
import type { Command } from '../commands/command.ts';

/** Returns a hash that changes whenever the occurrences of the selected calendars may have changed. */
async function getCalendarsFingerprint(
  db: Database,
  userId: string,
  calendarIds: string[] | undefined,
): Promise<string | null> {
  const { rows } = await sql<{ fingerprint: string | null }>`${PREPARED_SQL_PREFIX}
    select md5(string_agg(concat_ws(' ', id, version, last_change_at, time_zone), ' ' order by id)) as fingerprint from calendars
    where ${calendarIds ? sql`id = ${toAnyUuidSql(calendarIds.filter(isId))}` : sql`user_id = ${userId}`}
  `.execute(db);
  return rows[0]?.fingerprint ?? null;
}

const FIRST_REQUEST_MARKER = new Uint8Array();

/**
 * Clients often repeat a query, and calendars rarely change in between. A page is cached only from its second
 * request, because caching pages that are never requested again costs more than it saves.
 */
export const listOccurrences: Command<'listOccurrences'> = async (
  { db, threads, occurrencePageCache },
  call,
  input,
) => {
  const requestKey = JSON.stringify([call.userId, input]);
  if (!occurrencePageCache.has(requestKey)) {
    occurrencePageCache.set(requestKey, FIRST_REQUEST_MARKER);
    return { serialized: await threads.runTask('listOccurrences', call, input) };
  }
  const pageKey = requestKey + (await getCalendarsFingerprint(db, call.userId, input.calendar));
  const cachedPage = occurrencePageCache.get(pageKey);
  if (cachedPage) return { serialized: cachedPage };
  const serialized = await threads.runTask('listOccurrences', call, input);
  occurrencePageCache.set(pageKey, serialized);
  return { serialized };
};
