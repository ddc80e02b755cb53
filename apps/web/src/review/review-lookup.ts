import type { OccurrenceRef, ReviewItem } from '@calbus/protocol';

interface ReviewSubject {
  occurrence: OccurrenceRef | null;
  manualEntryId?: string | null;
}

/** Returns the keys in order of precedence. An older locked line has no `id`, and a manual entry has no `occurrence`. */
function getSubjectKeys({ occurrence, manualEntryId }: ReviewSubject): string[] {
  if (!occurrence) return manualEntryId ? [manualEntryId] : [];
  const { id, calendarId, uid, recurrenceId, start, summary } = occurrence;
  const instanceKey = uid === null ? `${start}\n${summary}` : `${uid}\n${recurrenceId}`;
  return [...(id ? [id] : []), instanceKey].map((key) => `${calendarId}\n${key}`);
}

/** Returns a function that finds those of `items` that concern the same occurrence or manual entry as its argument. */
export function createReviewLookup(items: ReviewItem[]): (subject: ReviewSubject) => ReviewItem[] {
  const itemsByKey = new Map<string, ReviewItem[]>();
  for (const item of items)
    for (const key of getSubjectKeys(item)) itemsByKey.set(key, [...(itemsByKey.get(key) ?? []), item]);
  return (subject) =>
    getSubjectKeys(subject)
      .map((key) => itemsByKey.get(key))
      .find(Boolean) ?? [];
}
