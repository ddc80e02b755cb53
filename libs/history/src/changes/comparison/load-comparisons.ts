import { type ChangeComparison, MAX_COMPARED_OCCURRENCES } from '@calbus/protocol';
import { type Database, PREPARED_SQL_PREFIX, toArrayLiteral } from '@calbus/store';
import { sql } from 'kysely';
import { expandRetainedSeries, IS_VISIBLE_ROW, parseRetainedSeries } from '../../archive/retained-series.ts';
import { toSeries } from '../../event-rows.ts';
import { pairUnambiguous } from '../../identity/pair-unambiguous.ts';
import { summarizeSeries } from '../../identity/series-summary.ts';
import {
  findTruncation,
  RETITLED_SPLIT_RULES,
  SAME_NAME_SPLIT_RULES,
  type Truncation,
} from '../../identity/split-rules.ts';
import { UNBOUNDED_WINDOW } from '../../resolve-period.ts';
import { takeItems } from '../../sequence-search.ts';
import { createZoneResolver, parseStoredZones } from '../../stored-zones.ts';
import type { SelectedChange, VersionMetadata } from '../load-change-details.ts';
import { compareRevisions, type SeriesUpdate } from './compare-revisions.ts';
import type { SeriesRevision } from './expand-revisions.ts';

/** Bounds the cost of one change, since all events of a feed can share one UID. */
const MAX_ROWS_PER_SERIES = 5000;

interface SeriesRow {
  series: number;
  in_before: boolean;
  in_after: boolean;
  archived: boolean;
  event: string;
}

/** Returns the comparison of each updated series in `changes`, and of each added one that continues it. */
export async function loadComparisons(
  db: Database,
  changes: SelectedChange[],
  tz: string,
): Promise<Map<SelectedChange, ChangeComparison>> {
  const comparisons = new Map<SelectedChange, ChangeComparison>();
  for (const [versionRow, versionChanges] of Map.groupBy(changes, (change) => change.versionRow)) {
    const { updated = [], added = [] } = Object.groupBy(versionChanges, ({ kind }) => kind);
    if (updated.length === 0) continue;
    const rowsBySeries = await selectSeriesRows(db, versionRow, [...updated, ...added]);
    const getRows = ({ series }: SelectedChange) => rowsBySeries.get(series) ?? [];
    const readBefore = createRevisionReader(versionRow, 'in_before');
    const readAfter = createRevisionReader(versionRow, 'in_after');

    const updates = new Map<SelectedChange, SeriesUpdate>();
    for (const change of updated) {
      const rows = getRows(change);
      const [before, after] = [readBefore(rows), readAfter(rows)];
      if (before && after)
        updates.set(change, { before, after, archivedStarts: getArchivedStarts(rows, versionRow, tz) });
    }
    const addedRevisions = added.flatMap((change) => readAfter(getRows(change)) ?? []);
    linkContinuations([...updates.values()], addedRevisions);

    for (const [change, update] of updates) {
      const { effects, complete } = compareRevisions(update, tz);
      const hasAllRows = getRows(change).length < MAX_ROWS_PER_SERIES;
      comparisons.set(change, { effects, complete: complete && hasAllRows, splitFrom: null });
      const addedChange = added.find(
        ({ series }) => series === update.continuation?.revision.summary.seriesId,
      );
      if (addedChange)
        comparisons.set(addedChange, { effects: [], complete: true, splitFrom: update.after.series.uid });
    }
  }
  return comparisons;
}

/** Returns a function that builds a series' revision from its rows that have `sideColumn`. */
function createRevisionReader(versionRow: VersionMetadata, sideColumn: 'in_before' | 'in_after') {
  const zonesJson = sideColumn === 'in_before' ? versionRow.zones_before : versionRow.zones;
  const zones = createZoneResolver(parseStoredZones(zonesJson));
  return (rows: SeriesRow[]): SeriesRevision | undefined => {
    const sideRows = rows.filter((row) => row[sideColumn] && !row.archived);
    if (!sideRows[0]) return undefined;
    const series = toSeries(sideRows.map(({ event }) => JSON.parse(event)));
    const ids = { calendarId: versionRow.calendar_id, seriesId: sideRows[0].series, feedUidHash: 0 };
    return { series, zones, summary: summarizeSeries(series, zones, ids) };
  };
}

function getArchivedStarts(rows: SeriesRow[], { zones }: VersionMetadata, tz: string): Set<number> {
  const window = { ...UNBOUNDED_WINDOW, tz };
  const occurrences = rows
    .values()
    .filter(({ archived }) => archived)
    .flatMap(({ event }) =>
      expandRetainedSeries(parseRetainedSeries(event), parseStoredZones(zones), window),
    );
  return new Set(takeItems(occurrences, MAX_COMPARED_OCCURRENCES).map(({ start }) => start));
}

/** Sets the `continuation` of each update that is a "this and following" split, by the rules of a sync. */
function linkContinuations(updates: SeriesUpdate[], addedRevisions: SeriesRevision[]): void {
  if (addedRevisions.length === 0) return;
  const updatesByTruncation = new Map<Truncation, SeriesUpdate>();
  for (const update of updates) {
    const truncation = findTruncation(update.before.summary, update.after.summary);
    if (truncation && update.after.series.uid !== null) updatesByTruncation.set(truncation, update);
  }
  const revisionsBySummary = new Map(addedRevisions.map((revision) => [revision.summary, revision]));
  for (const [truncation, summary] of pairUnambiguous(
    new Set(updatesByTruncation.keys()),
    new Set(revisionsBySummary.keys()),
    [...SAME_NAME_SPLIT_RULES, ...RETITLED_SPLIT_RULES],
  ))
    (updatesByTruncation.get(truncation) as SeriesUpdate).continuation = {
      revision: revisionsBySummary.get(summary) as SeriesRevision,
      lostTime: truncation.lostTime,
    };
}

/** Selects the events of each series before and after a version, changed ones first, and what it archived. */
async function selectSeriesRows(
  db: Database,
  { calendar_id: calendarId, version }: VersionMetadata,
  changes: SelectedChange[],
): Promise<Map<number, SeriesRow[]>> {
  const { rows } = await sql<SeriesRow>`${PREPARED_SQL_PREFIX}
    select series_rows.* from unnest(${toArrayLiteral(changes.map(({ series }) => series))}::int[]) requested (id), lateral (
      select series, added_in < ${version} as in_before, removed_in > ${version} as in_after, archived, event from events
      where calendar_id = ${calendarId} and series = requested.id and removed_in >= ${version} and added_in <= ${version}
        and (not archived or (added_in = ${version} and ${IS_VISIBLE_ROW}))
      order by added_in < ${version} and removed_in > ${version}, override, first_day
      limit ${sql.lit(MAX_ROWS_PER_SERIES)}
    ) series_rows`.execute(db);
  return Map.groupBy(rows, ({ series }) => series);
}
