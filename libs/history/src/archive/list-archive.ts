import { formatOccurrence } from '@calbus/ical';
import type { ArchiveItem, OperationInput, Page } from '@calbus/protocol';
import type { Database } from '@calbus/store';
import { sql } from 'kysely';
import { z } from 'zod';
import { decodeCursor, encodeCursor } from '../cursor.ts';
import { OPEN_VERSION, type RowKey } from '../event-rows.ts';
import { loadCalendarSnapshots } from '../read/calendar-snapshots.ts';
import { UNBOUNDED_WINDOW } from '../resolve-period.ts';
import { takeItems } from '../sequence-search.ts';
import type { StoredZones } from '../stored-zones.ts';
import { findLastOccurrence } from './retain-series.ts';
import { expandRetainedSeries, isHidden, parseRetainedSeries, type RemovalCause } from './retained-series.ts';

/** Bounds the time spent counting, since a retained rule can have millions of occurrences. */
export const MAX_COUNTED_PER_SERIES = 10_000;

const ArchiveCursor = z.tuple([z.int32(), z.int32(), z.int()]);

interface ArchiveRow extends RowKey {
  first_day: number;
  removal_cause: RemovalCause | null;
  event: string;
}

export const formatArchiveItemId = ({ series, identity }: RowKey): string => `${series}_${identity}`;

/** Returns no item for a row without occurrences. */
function toArchiveItems(row: ArchiveRow, zones: StoredZones): ArchiveItem[] {
  const retained = parseRetainedSeries(row.event);
  const occurrences = takeItems(
    expandRetainedSeries(retained, zones, UNBOUNDED_WINDOW),
    MAX_COUNTED_PER_SERIES,
  );
  const [firstOccurrence] = occurrences;
  if (!firstOccurrence) return [];
  const lastOccurrence =
    occurrences.length < MAX_COUNTED_PER_SERIES ? occurrences.at(-1) : findLastOccurrence(retained, zones);
  const { uid, summary, start, end, allDay } = formatOccurrence(firstOccurrence);
  return [
    {
      id: formatArchiveItemId(row),
      state: isHidden(row.removal_cause) ? 'removed' : 'archived',
      uid,
      summary,
      start,
      end,
      allDay,
      lastStart: formatOccurrence(lastOccurrence ?? firstOccurrence).start,
      occurrenceCount: occurrences.length,
    },
  ];
}

/** Lists a calendar's retained rows, hidden ones included, in descending order of `first_day`. */
export async function listArchive(
  db: Database,
  userId: string,
  { calendarId, limit, cursor }: OperationInput<'listArchive'>,
): Promise<Page<ArchiveItem>> {
  const after = cursor ? decodeCursor(cursor, ArchiveCursor) : undefined;
  const [snapshot] = await loadCalendarSnapshots(db, userId, [calendarId]);
  if (!snapshot) return { items: [], next: null };
  const { rows } = await sql<ArchiveRow>`
    select series, identity, first_day, removal_cause, event from events
    where calendar_id = ${calendarId} and removed_in = ${OPEN_VERSION} and archived and first_day is not null
      ${after ? sql`and (first_day, series, identity) < (${sql.join(after)})` : sql``}
    order by first_day desc, series desc, identity desc limit ${limit + 1}`.execute(db);
  const lastRow = rows.length > limit ? rows[limit - 1] : undefined;
  return {
    items: rows.slice(0, limit).flatMap((row) => toArchiveItems(row, snapshot.storedZones)),
    next: lastRow ? encodeCursor([lastRow.first_day, lastRow.series, lastRow.identity]) : null,
  };
}
