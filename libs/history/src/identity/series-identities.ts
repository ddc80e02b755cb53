import { hashText } from '@calbus/ical';
import { type Database, PIPELINED_SQL_PREFIX, PREPARED_SQL_PREFIX, toArrayLiteral } from '@calbus/store';
import { sql } from 'kysely';

/** The inputs of a series' occurrence IDs. Stored as JSON in retained series, so the keys must not change. */
export interface SeriesIdentity {
  /** The UID hash of the first series in a chain of replacements and splits. */
  origin: number;
  /** The number of days by which the instances have moved since the origin. */
  dayOffset: number;
}

/** Hashes a stored UID or, if `uid` is null, the calendar ID and series ID. */
export function hashSeriesUid(uid: string | null, calendarId: string, seriesId: number): number {
  return hashText(uid?.trimEnd() ?? `${calendarId}\0${seriesId}`);
}

export const getDefaultIdentity = (uidHash: number): SeriesIdentity => ({ origin: uidHash, dayOffset: 0 });

/** Returns the stored identities of `uidHashes` at `version`. A UID that has none uses `getDefaultIdentity`. */
export async function loadIdentities(
  db: Database,
  { id, version }: { id: string; version: number },
  uidHashes: number[],
): Promise<Map<number, SeriesIdentity>> {
  if (uidHashes.length === 0) return new Map();
  const { rows } = await sql<{ uid_hash: number; origin: number; day_offset: number }>`${PREPARED_SQL_PREFIX}
    select uid_hash, origin, day_offset from series_identities
    where calendar_id = ${id} and uid_hash = any(${toArrayLiteral(uidHashes)}::bigint[]) and added_in <= ${version}
    order by added_in`.execute(db);
  return new Map(rows.map((row) => [row.uid_hash, { origin: row.origin, dayOffset: row.day_offset }]));
}

/** The primary key takes locks, so this must follow the fencing check. */
export async function insertIdentities(
  trx: Database,
  calendarId: string,
  version: number,
  identitiesByUidHash: Map<number, SeriesIdentity>,
): Promise<void> {
  if (identitiesByUidHash.size === 0) return;
  const identities = [...identitiesByUidHash.values()];
  // A conflict implies a duplicate version, which `addVersion` reports.
  await sql`${PIPELINED_SQL_PREFIX}
    insert into series_identities (calendar_id, added_in, uid_hash, origin, day_offset)
    select ${calendarId}, ${version},
      unnest(${toArrayLiteral([...identitiesByUidHash.keys()])}::bigint[]),
      unnest(${toArrayLiteral(identities.map(({ origin }) => origin))}::bigint[]),
      unnest(${toArrayLiteral(identities.map(({ dayOffset }) => dayOffset))}::int[])
    on conflict do nothing`.execute(trx);
}
