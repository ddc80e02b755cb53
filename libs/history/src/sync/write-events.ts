import type { CalendarEvent, ScannedEvent } from '@calbus/ical';
import { type FeedDiff, WriteMode } from './feed-diff.ts';
import type { FeedScanResult } from './feed-scan-result.ts';
import { Field } from './manifest.ts';
import type { RowWriter } from './row-writer.ts';
import { type FeedSource, scanFeed } from './scan-feed.ts';

/** Parallel arrays with the `first_day` and `last_day` of each inserted row. */
export interface WrittenRows {
  firstDays: number[];
  lastDays: number[];
}

/** Inserts the events marked in `diff.writeModes`. Scans `feed` again for those not in `scanResult.cachedEvents`. */
export async function writeEvents(
  writer: RowWriter,
  feed: FeedSource,
  scanResult: FeedScanResult,
  diff: FeedDiff,
): Promise<WrittenRows> {
  const { manifest, cachedEvents, unreadableEvents } = scanResult;
  const writtenRows: WrittenRows = { firstDays: [], lastDays: [] };

  function writeEvent(entry: number, event: CalendarEvent): void {
    const series = manifest.get(entry, Field.series);
    const identity = manifest.get(entry, Field.identity);
    const linked = diff.writeModes[entry] === WriteMode.linked;
    // A stored SEQUENCE would become stale, since a SEQUENCE change alone does not rewrite the row.
    const rank = diff.ranks.get(entry);
    if (rank || event.sequence) event.sequence = rank;
    const { firstDay, lastDay } = writer.add(event, { series, identity, linked });
    writtenRows.firstDays.push(firstDay);
    writtenRows.lastDays.push(lastDay);
    diff.writeModes[entry] = WriteMode.none;
  }

  for (const [entry, event] of cachedEvents) {
    if (diff.writeModes[entry]) writeEvent(entry, event);
    if (writer.inserter.isBatchDue) await writer.inserter.sendBatch();
  }
  cachedEvents.clear();

  if (diff.writeModes.some(Boolean)) {
    let eventIndex = 0;
    let entry = 0;
    const onEvent = (scannedEvent: ScannedEvent) => {
      if (unreadableEvents.has(eventIndex++)) return;
      if (diff.writeModes[entry]) writeEvent(entry, scannedEvent.parseEvent().event as CalendarEvent);
      entry++;
    };
    await scanFeed(feed, { onEvent }, () =>
      writer.inserter.isBatchDue ? writer.inserter.sendBatch() : undefined,
    );
    if (eventIndex !== scanResult.eventCount)
      throw new Error(
        `The second pass over the feed found ${eventIndex} events, expected ${scanResult.eventCount}.`,
      );
  }
  return writtenRows;
}
