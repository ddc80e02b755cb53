import type { Series, ZoneResolver } from '@calbus/ical';
import type { Database } from '@calbus/store';
import type { Period } from '../archive/removal-classifier.ts';
import { loadCurrentSeries, type StoredEvent, splitIntoBatches, toSeries } from '../event-rows.ts';
import { resolvePeriod } from '../resolve-period.ts';
import type { FeedDiff } from './feed-diff.ts';
import { Field, type Manifest } from './manifest.ts';
import type { RowInserter } from './row-inserter.ts';
import type { StoredState } from './stored-state.ts';

const SERIES_BATCH_SIZE = 1000;

/** A manifest orders events only to within a few days, so this is far more than a classification needs. */
const EARLIEST_EVENT_COUNT = 100;

/** A series before and after a sync. A revision is undefined if the series was added or removed. */
export interface SeriesRevisions {
  seriesId: number;
  before: Series | undefined;
  after: Series | undefined;
}

/** Reads series during a sync, after the new rows are added and before the old rows are closed. */
export class SeriesLoader {
  readonly #trx: Database;
  readonly #inserter: RowInserter;
  readonly #storedState: StoredState;
  readonly #diff: FeedDiff;
  #supersededIdentities: Set<number> | undefined;

  constructor(trx: Database, inserter: RowInserter, storedState: StoredState, diff: FeedDiff) {
    this.#trx = trx;
    this.#inserter = inserter;
    this.#storedState = storedState;
    this.#diff = diff;
  }

  async *iterateRevisions(seriesIds: number[]): AsyncGenerator<SeriesRevisions> {
    const { calendar, manifest } = this.#storedState;
    // `toSeries` sets each event's UID, which can differ between the revisions.
    const toRevision = (rows: StoredEvent[]) =>
      rows.length ? toSeries(rows.map(({ event }) => ({ ...event }))) : undefined;
    for (const batch of splitIntoBatches(seriesIds, SERIES_BATCH_SIZE)) {
      this.#supersededIdentities ??= new Set(
        this.#diff.supersededEntries.map((entry) => manifest.get(entry, Field.identity)),
      );
      await this.#inserter.flush();
      for (const [seriesId, rows] of await loadCurrentSeries(this.#trx, calendar.id, batch)) {
        yield {
          seriesId,
          before: toRevision(rows.filter(({ addedIn }) => addedIn <= calendar.version)),
          after: toRevision(rows.filter(({ identity }) => !this.#supersededIdentities?.has(identity))),
        };
        // Expansion can be slow. Sending a batch prevents the idle-in-transaction timeout.
        if (this.#inserter.isBatchDue) await this.#inserter.sendBatch();
      }
    }
  }

  /** Returns the periods of the single events in `manifest` that end first. */
  async loadEarliestSingleEvents(manifest: Manifest, zones: ZoneResolver): Promise<Period[]> {
    const entries = Uint32Array.from({ length: manifest.size }, (_, entry) => entry).filter(
      (entry) => manifest.get(entry, Field.identity) !== 0 && manifest.getShape(entry).kind === 'single',
    );
    const getSpanEnd = (entry: number) => manifest.get(entry, Field.spanEnd);
    const maxSpanEnd = Float64Array.from(entries, getSpanEnd).sort()[EARLIEST_EVENT_COUNT - 1] ?? Infinity;
    const earliestEntries = [...entries.filter((entry) => getSpanEnd(entry) <= maxSpanEnd)]
      .sort((a, b) => getSpanEnd(a) - getSpanEnd(b))
      .slice(0, EARLIEST_EVENT_COUNT);
    const seriesIds = new Set(earliestEntries.map((entry) => manifest.get(entry, Field.series)));
    const periods: Period[] = [];
    for await (const { after } of this.iterateRevisions([...seriesIds]))
      for (const master of after?.masters.slice(0, EARLIEST_EVENT_COUNT) ?? [])
        if (!master.rules && !master.rdates) periods.push(resolvePeriod(master, zones));
    return periods;
  }
}
