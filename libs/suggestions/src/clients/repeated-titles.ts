import type { Attribution } from './attribution.ts';

/** Attributes a title whose earlier entries were all adjusted to one client, and that nothing else explains. */
export function addRepeatedTitleIdentifiers(attribution: Attribution): void {
  for (const [title, entries] of attribution.titleIndex.entriesByTitle) {
    const decidedCount = entries.findLastIndex(({ decision }) => decision) + 1;
    if (decidedCount < 2 || decidedCount === entries.length || title.text === '') continue;
    const isAdjusted = entries
      .slice(0, decidedCount)
      .every(({ decision }) => decision?.source === 'adjustment');
    const [client, otherClient] = attribution.listTitleOwners(title);
    if (!isAdjusted || !client || otherClient) continue;
    if (entries.some((entry) => attribution.listClaims(entry).length > 0)) continue;
    const match = { titleWords: title.text };
    attribution.addIdentifier({ client, source: 'earlier_decision', match, entries: new Set(entries) });
  }
}
