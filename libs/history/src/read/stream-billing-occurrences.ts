import {
  type CalendarEvent,
  isPrivateEvent,
  mergeOccurrences,
  type Occurrence,
  OccurrenceResolver,
  type Series,
  type TimeWindow,
} from '@calbus/ical';
import type { Database } from '@calbus/store';
import type { RemovalCause } from '../archive/retained-series.ts';
import { createOccurrenceIdReader } from '../identity/occurrence-ids.ts';
import { getDefaultIdentity, hashSeriesUid, loadIdentities } from '../identity/series-identities.ts';
import { loadCalendarSnapshots } from './calendar-snapshots.ts';
import { type CalendarSlice, toSources } from './load-slice.ts';
import { loadPrivateSeriesUids } from './private-series.ts';
import {
  createOccurrenceCounter,
  type OccurrenceQuery,
  type StoredOccurrence,
} from './stream-occurrences.ts';
import { loadSlices, parseQueryWindow, toApiError } from './window-reader.ts';

export interface BillingOccurrence extends StoredOccurrence {
  /** Stable across edits of the series, and equal for copies in several calendars. */
  occurrenceId: string;
  /** True if the event or its master has a CLASS other than PUBLIC. */
  isPrivate: boolean;
  /** Set if the feed no longer lists the occurrence. `aged` means that it is known to have aged out. */
  removal?: { id: string; cause: RemovalCause | 'aged' };
}

type BillingFields = Omit<BillingOccurrence, keyof Occurrence>;
type FieldReader = (occurrence: Occurrence) => BillingFields;

/** Like `streamOccurrences`, but adds identities, and the retained occurrences that other reads hide. */
export async function* streamBillingOccurrences(
  db: Database,
  userId: string,
  query: Pick<OccurrenceQuery, 'from' | 'to' | 'tz' | 'calendar'>,
): AsyncGenerator<BillingOccurrence, void> {
  const window = parseQueryWindow(query);
  const snapshots = await loadCalendarSnapshots(db, userId, query.calendar);
  const countOccurrence = createOccurrenceCounter();
  try {
    const options = { snapshots, window, sliceEventCount: 20_000, isBillingRead: true };
    for await (const { calendars, sliceWindow, after } of loadSlices(db, options)) {
      const readersByEvent = new Map<CalendarEvent, FieldReader>();
      for (const calendar of calendars) await addFieldReaders(db, calendar, window, readersByEvent);
      const sources = calendars.flatMap((calendar) => toSources(calendar));
      for (const occurrence of mergeOccurrences(sources, sliceWindow, after)) {
        countOccurrence(occurrence);
        yield Object.assign(occurrence, (readersByEvent.get(occurrence.event) as FieldReader)(occurrence));
      }
    }
  } catch (error) {
    throw toApiError(error);
  }
}

async function addFieldReaders(
  db: Database,
  { snapshot, currentSeries, retainedRows }: CalendarSlice,
  window: TimeWindow,
  readersByEvent: Map<CalendarEvent, FieldReader>,
): Promise<void> {
  const calendarId = snapshot.id;

  function addSeries(
    { masters, overrides }: Series,
    getId: (occurrence: Occurrence) => string,
    fields: Pick<BillingFields, 'archived' | 'removal'>,
    isMasterPrivate = masters.some(isPrivateEvent),
  ): void {
    const readFields: FieldReader = (occurrence) => ({
      calendarId,
      occurrenceId: getId(occurrence),
      isPrivate: isPrivateEvent(occurrence.event) || (isMasterPrivate && !!occurrence.event.recurrenceId),
      ...fields,
    });
    for (const event of [...masters, ...overrides]) readersByEvent.set(event, readFields);
  }

  const uidHashes = currentSeries.map(({ uid, id }) => hashSeriesUid(uid, calendarId, id));
  const identities = await loadIdentities(db, snapshot, uidHashes);
  const resolver = new OccurrenceResolver(snapshot.zones, window);
  for (const [index, series] of currentSeries.entries()) {
    const uidHash = uidHashes[index] as number;
    const identity = identities.get(uidHash) ?? getDefaultIdentity(uidHash);
    const getId = createOccurrenceIdReader(series, identity, resolver, series.hasSiblings);
    addSeries(series, getId, { archived: false });
  }

  // A row of release 0.1.0 has no `identity`, and lacks its master's CLASS and zone. Its local date is
  // therefore unknown, and its ID includes the time.
  const hasLegacyRows = retainedRows.some(({ retained }) => !retained.identity);
  const privateUids = hasLegacyRows ? await loadPrivateSeriesUids(db, [snapshot]) : undefined;
  for (const { seriesId, retained, cause, source } of retainedRows) {
    const [series] = source.series as [Series];
    const { identity, removalId, hadSeveralMasters } = retained;
    const getId = createOccurrenceIdReader(
      series,
      identity ?? getDefaultIdentity(hashSeriesUid(series.uid, calendarId, seriesId)),
      new OccurrenceResolver(source.zones, window),
      !identity || hadSeveralMasters,
    );
    const removal = removalId && { id: removalId, cause: cause ?? ('aged' as const) };
    const fields = { archived: true, ...(removal && { removal }) };
    addSeries(series, getId, fields, identity ? undefined : privateUids?.has(series.uid));
  }
}
