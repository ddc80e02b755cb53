import { ApiError, type OccurrenceRef } from '@calbus/protocol';

export const MAX_ENTRIES = 250_000;

export function createTooManyEntriesError(occurrences: (OccurrenceRef | null)[]): ApiError {
  const occurrencesByUid = Map.groupBy(occurrences, (occurrence) => occurrence?.uid);
  const [largestSeries] = occurrencesByUid.values().reduce((a, b) => (b.length > a.length ? b : a));
  const message = `A timesheet is limited to ${MAX_ENTRIES} entries. Choose a shorter period, or check the series "${largestSeries?.summary}" (${largestSeries?.uid}), which has the most entries.`;
  return new ApiError(422, 'too_many_occurrences', message, {
    uid: largestSeries?.uid,
    calendarId: largestSeries?.calendarId,
  });
}
