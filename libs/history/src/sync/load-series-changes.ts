import type { Series, ZoneResolver } from '@calbus/ical';
import { loadIdentities } from '../identity/series-identities.ts';
import type { SeriesChanges } from '../identity/series-linker.ts';
import { type SeriesSummary, summarizeSeries } from '../identity/series-summary.ts';
import type { ChangedSeries } from './feed-diff.ts';
import type { SyncContext } from './sync-context.ts';

/** Summarizes `changedSeries`, with their stored identities. */
export async function loadSeriesChanges(
  { trx, loader, storedState: { calendar }, zones }: SyncContext,
  changedSeries: ChangedSeries[],
): Promise<Omit<SeriesChanges, 'absent'>> {
  const changes: Omit<SeriesChanges, 'absent'> = { updated: [], removed: [], added: [] };
  const feedUidHashes = new Map(changedSeries.map(({ seriesId, uidHash }) => [seriesId, uidHash]));
  const summaries: SeriesSummary[] = [];
  for await (const { seriesId, before, after } of loader.iterateRevisions([...feedUidHashes.keys()])) {
    const summarize = (series: Series, zoneResolver: ZoneResolver) => {
      const keys = { calendarId: calendar.id, seriesId, feedUidHash: feedUidHashes.get(seriesId) as number };
      const summary = summarizeSeries(series, zoneResolver, keys);
      summaries.push(summary);
      return summary;
    };
    if (before && after)
      changes.updated.push([summarize(before, zones.before), summarize(after, zones.after)]);
    else if (before) changes.removed.push(summarize(before, zones.before));
    else if (after) changes.added.push(summarize(after, zones.after));
  }
  const identities = await loadIdentities(
    trx,
    calendar,
    summaries.map(({ uidHash }) => uidHash),
  );
  for (const summary of summaries) summary.identity = identities.get(summary.uidHash) ?? summary.identity;
  return changes;
}
