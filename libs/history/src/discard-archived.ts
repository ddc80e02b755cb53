import { updateCalendarRow } from '@calbus/calendars';
import { type ArchiveFilter, createNotFoundError, isId } from '@calbus/protocol';
import type { Database } from '@calbus/store';
import { formatArchiveItemId, MAX_COUNTED_PER_SERIES } from './archive/list-archive.ts';
import { subtractWindow } from './archive/retain-series.ts';
import { loadRetainedRows } from './archive/retained-rows.ts';
import { expandRetainedSeries, isHidden } from './archive/retained-series.ts';
import { addVersions } from './changes/add-versions.ts';
import { ChangeList } from './changes/change-list.ts';
import type { RowKey } from './event-rows.ts';
import { parseQueryWindow } from './read/window-reader.ts';
import { takeItems } from './sequence-search.ts';
import { parseStoredZones } from './stored-zones.ts';
import { RowInserter } from './sync/row-inserter.ts';
import { RowWriter } from './sync/row-writer.ts';

/** Discards a calendar's retained occurrences that match the filter, hidden ones included. Creates a version if any match. */
export async function discardArchivedOccurrences(
  db: Database,
  userId: string,
  {
    calendarId,
    item,
    uid,
    from = '0001-01-01',
    to = '9999-12-31',
    tz,
  }: ArchiveFilter & { calendarId: string },
): Promise<{ discarded: number; version: number }> {
  if (!isId(calendarId)) throw createNotFoundError('calendar');
  const window = parseQueryWindow({ from, to, tz });
  return db.transaction().execute(async (trx) => {
    const calendar = await trx
      .selectFrom('calendars')
      .select(['id', 'version', 'time_zone'])
      .where('id', '=', calendarId)
      .where('user_id', '=', userId)
      .forNoKeyUpdate()
      .executeTakeFirstOrThrow(() => createNotFoundError('calendar'));
    const latestVersion = await trx
      .selectFrom('versions')
      .select('zones')
      .where('calendar_id', '=', calendarId)
      .where('version', '=', calendar.version)
      .executeTakeFirst();
    if (!latestVersion) return { discarded: 0, version: calendar.version };

    const zones = { ...parseStoredZones(latestVersion.zones), setting: calendar.time_zone };
    const [version, now] = [calendar.version + 1, new Date()];
    const writer = new RowWriter(trx, new RowInserter(trx), calendarId, version);
    const closedRows: RowKey[] = [];
    const visibleSeriesIds = new Set<number>();
    let discardedCount = 0;
    for (const row of await loadRetainedRows(trx, calendar, { window })) {
      if (writer.inserter.isBatchDue) await writer.inserter.sendBatch();
      if (item !== undefined && formatArchiveItemId(row) !== item) continue;
      if (uid !== undefined && row.retained.events[0]?.uid !== uid) continue;
      const { length } = takeItems(expandRetainedSeries(row.retained, zones, window), MAX_COUNTED_PER_SERIES);
      if (length === 0) continue;
      discardedCount += length;
      closedRows.push(row);
      if (!isHidden(row.cause)) visibleSeriesIds.add(row.series);
      const remainder = subtractWindow(row.retained, zones, window);
      if (remainder) writer.addRetained({ ...row, retained: remainder });
    }
    await writer.inserter.flush();
    if (discardedCount === 0) return { discarded: 0, version: calendar.version };

    await writer.closeRows(closedRows, (key) => key);
    await updateCalendarRow(trx, calendarId, { version });
    const changes = new ChangeList();
    for (const series of visibleSeriesIds) changes.add(series, 'discarded');
    await addVersions(trx, [{ calendarId, userId, version, changes, zones: latestVersion.zones, now }]);
    return { discarded: discardedCount, version };
  });
}
