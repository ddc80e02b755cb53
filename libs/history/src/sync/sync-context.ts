import type { ZoneResolver } from '@calbus/ical';
import type { Database } from '@calbus/store';
import type { StoredZones } from '../stored-zones.ts';
import type { FeedDiff } from './feed-diff.ts';
import type { Manifest } from './manifest.ts';
import type { RowWriter } from './row-writer.ts';
import type { SeriesLoader } from './series-loader.ts';
import type { StoredState } from './stored-state.ts';
import type { WrittenRows } from './write-events.ts';

/** The state of a sync after the new rows are inserted and before the old rows are closed. */
export interface SyncContext {
  trx: Database;
  writer: RowWriter;
  loader: SeriesLoader;
  storedState: StoredState;
  nextManifest: Manifest;
  diff: FeedDiff;
  writtenRows: WrittenRows;
  zones: { before: ZoneResolver; after: ZoneResolver };
  storedZones: { before: StoredZones; after: StoredZones };
  /** False for a complete source without `keepPast`, in which a missing event was deleted. */
  retainsPastEvents: boolean;
  now: number;
}
