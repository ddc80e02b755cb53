import { expandLazily, FeedScanner, formatOccurrence, isPrivateEvent, type Warning } from '@calbus/ical';
import type { Timesheet } from '@calbus/protocol';
import type { OccurrenceWindow } from './occurrence-reader.ts';
import { buildTimesheet } from './timesheet.ts';
import type { TimesheetRequest } from './timesheet-request.ts';

export interface FileTimesheetRequest extends Pick<TimesheetRequest, 'from' | 'to' | 'client' | 'settings'> {
  charset?: string | undefined;
}

/** Returns the timesheet that a server would return if `bytes` were the user's only calendar. */
export async function buildTimesheetFromFile(
  bytes: Uint8Array,
  { charset, ...request }: FileTimesheetRequest,
): Promise<{ timesheet: Timesheet; warnings: Warning[] }> {
  // An override is private if its series is, even without a CLASS of its own.
  const privateSeriesUids = new Set<string | null>();
  const scanner = new FeedScanner({
    charset,
    onEvent(scannedEvent) {
      const { event } = scannedEvent.parseEvent();
      if (event?.uid && !event.recurrenceId && isPrivateEvent(event)) privateSeriesUids.add(event.uid);
    },
  });
  scanner.push(bytes);
  const { name: feedName, productId, timeZone } = scanner.end();
  const now = new Date();
  const calendars = [
    {
      id: '',
      name: feedName ?? '',
      feedName,
      productId,
      timeZone,
      lastSuccessAt: now.toISOString(),
      failing: false,
    },
  ];
  let warnings: Warning[] = [];

  async function* readOccurrences(window: OccurrenceWindow) {
    const expansion = await expandLazily(bytes, { ...window, charset });
    warnings = expansion.warnings;
    for (const occurrence of expansion.occurrences) {
      const isPrivate = isPrivateEvent(occurrence.event) || privateSeriesUids.has(occurrence.event.uid);
      yield Object.assign(formatOccurrence(occurrence), { isPrivate });
    }
  }

  return { timesheet: await buildTimesheet({ ...request, calendars, now }, readOccurrences), warnings };
}
