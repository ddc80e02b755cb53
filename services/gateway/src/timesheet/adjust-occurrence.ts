import { streamBillingOccurrences } from '@calbus/history';
import { DAY_MS, formatInstant, formatOccurrence, HOUR_MS } from '@calbus/ical';
import {
  type AdjustedOccurrence,
  createNotFoundError,
  getOccurrenceKey,
  type OccurrenceRef,
} from '@calbus/protocol';
import type { Database } from '@calbus/store';
import { selectTimeZone } from '@calbus/timesheet';
import { loadTimesheetCalendars } from './inputs.ts';
import { AdjustmentBatch } from './storage/adjustments.ts';
import { runTimesheetWrite } from './storage/revisions.ts';
import { readTimesheetSettings } from './storage/settings.ts';

const MAX_ZONE_OFFSET_MS = 14 * HOUR_MS;

const getLookupKey = (reference: Pick<OccurrenceRef, 'calendarId' | 'uid' | 'start' | 'summary'>): string =>
  `${reference.calendarId}/${getOccurrenceKey(reference)}`;

/** Returns a window that contains the start of each of `references`, in any zone. */
function getEnclosingWindow(references: OccurrenceRef[]): { from: string; to: string } {
  const boundsMs = references.flatMap(({ start }) => {
    const startMs = Date.parse(start);
    return start.endsWith('Z') ? [startMs, startMs + 1000] : [startMs - MAX_ZONE_OFFSET_MS, startMs + DAY_MS];
  });
  return { from: formatInstant(Math.min(...boundsMs)), to: formatInstant(Math.max(...boundsMs)) };
}

/** Maps each of `references` to a copy with the `id` and `end` of the occurrence at its `start`, if there is one. */
async function resolveReferences(
  db: Database,
  userId: string,
  references: OccurrenceRef[],
): Promise<Map<OccurrenceRef, OccurrenceRef>> {
  const resolved = new Map<OccurrenceRef, OccurrenceRef>();
  if (references.length === 0) return resolved;
  const calendars = await loadTimesheetCalendars(db, userId);
  const calendarIds = new Set(calendars.map(({ id }) => id));
  const resolvable = references.filter(({ calendarId }) => calendarIds.has(calendarId));
  if (resolvable.length === 0) return resolved;
  const query = {
    ...getEnclosingWindow(resolvable),
    // The start of a floating time depends on the timesheet's zone.
    tz: selectTimeZone((await readTimesheetSettings(db, userId)).timeZone, calendars),
    calendar: [...new Set(resolvable.map(({ calendarId }) => calendarId))],
  };
  const referencesByKey = Map.groupBy(resolvable, getLookupKey);
  const bestRanks = new Map<OccurrenceRef, number>();
  for await (const occurrence of streamBillingOccurrences(db, userId, query)) {
    const { uid, start, end, summary } = formatOccurrence(occurrence);
    const key = getLookupKey({ calendarId: occurrence.calendarId, uid, start, summary });
    for (const reference of referencesByKey.get(key) ?? []) {
      const rank = (occurrence.removal ? 2 : 0) + (reference.summary === summary ? 0 : 1);
      if (rank >= (bestRanks.get(reference) ?? Number.POSITIVE_INFINITY)) continue;
      bestRanks.set(reference, rank);
      resolved.set(reference, { ...reference, id: occurrence.occurrenceId, end });
    }
  }
  return resolved;
}

/** Applies `items` in order, in one transaction. The number of statements does not depend on their count. */
export async function adjustOccurrences(
  db: Database,
  userId: string,
  items: AdjustedOccurrence[],
): Promise<AdjustedOccurrence[]> {
  const references = items.map(({ occurrence }) => occurrence);
  const resolved = await resolveReferences(
    db,
    userId,
    references.filter(({ id }) => !id),
  );
  return runTimesheetWrite(db, userId, async (trx) => {
    const calendarRows = await trx
      .selectFrom('calendars')
      .select('id')
      .where('user_id', '=', userId)
      .execute();
    const calendarIds = new Set(calendarRows.map(({ id }) => id));
    const batch = await AdjustmentBatch.load(
      trx,
      userId,
      references.map((reference) => resolved.get(reference) ?? reference),
    );
    const savedItems = items.map(({ occurrence: reference, adjustment }) => {
      const resolvedReference = reference.id ? reference : resolved.get(reference);
      const storedReference = batch
        .findRows(resolvedReference ?? reference)
        .map(({ adjusted }) => adjusted.occurrence)
        .find(({ calendarId }) => calendarId === reference.calendarId);
      // A stored adjustment outlives its calendar.
      if (!storedReference && !calendarIds.has(reference.calendarId)) throw createNotFoundError('calendar');
      // If the occurrence has moved since it was adjusted, only the stored reference has its `id`.
      const adjusted = { occurrence: resolvedReference ?? { ...storedReference, ...reference }, adjustment };
      batch.replaceAdjustment(adjusted);
      return adjusted;
    });
    await batch.saveChanges();
    return savedItems;
  });
}

export async function adjustOccurrence(
  db: Database,
  userId: string,
  item: AdjustedOccurrence,
): Promise<AdjustedOccurrence> {
  const [adjusted] = await adjustOccurrences(db, userId, [item]);
  return adjusted as AdjustedOccurrence;
}
