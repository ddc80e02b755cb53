import { type Database, PREPARED_SQL_PREFIX, toAnyUuidSql } from '@calbus/store';
import { sql } from 'kysely';
import { parseStoredZones } from '../stored-zones.ts';

/** Returns each calendar's X-WR-TIMEZONE as the feed spells it, which need not be an IANA name. */
export async function loadFeedTimeZones(
  db: Database,
  calendarIds: string[],
): Promise<Map<string, string | null>> {
  const { rows } = await sql<{ id: string; zones: string | null }>`${PREPARED_SQL_PREFIX}
    select id, (select zones from versions where calendar_id = c.id and version = c.version) as zones
    from calendars c where id = ${toAnyUuidSql(calendarIds)}`.execute(db);
  return new Map(rows.map(({ id, zones }) => [id, parseStoredZones(zones).feedZone]));
}
