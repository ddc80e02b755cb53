import { hashText } from '@calbus/ical';
import type { UnreadableEvent } from './feed-scan-result.ts';
import { Field, type Manifest } from './manifest.ts';

/** Copies from `previous` to `next` the entries of stored events that are still in the feed but unreadable. */
export function retainUnreadableEvents(
  previous: Manifest,
  next: Manifest,
  unreadableEvents: Iterable<UnreadableEvent>,
): void {
  const instanceKeysByUid = new Map<number | null, (string | null)[]>();
  for (const { uidHash, instanceKey } of unreadableEvents)
    instanceKeysByUid.getOrInsert(uidHash, []).push(instanceKey);
  if (!instanceKeysByUid.size) return;
  const previousByUid = previous.createIndex(Field.uidHash);
  const nextByUid = next.createIndex(Field.uidHash);

  function findEntriesWithUid(uidHash: number, instanceKeys: (string | null)[]): number[] {
    const storedEntries = previousByUid
      .findAll(uidHash)
      .filter((entry) => previous.get(entry, Field.identity));
    const readableEntries = nextByUid.findAll(uidHash);
    const readableInstanceHashes = new Set(
      readableEntries.map((entry) => next.get(entry, Field.instanceHash)),
    );
    const unreadableInstanceHashes = new Set(instanceKeys.map((key) => key && hashText(key)));
    // A rescheduled master also changes its instance hash, but then the master count is unchanged.
    const isMasterUnreadable =
      unreadableInstanceHashes.has('') &&
      countMasters(previous, storedEntries) > countMasters(next, readableEntries);
    return storedEntries.filter((entry) => {
      const instanceHash = previous.get(entry, Field.instanceHash);
      if (readableInstanceHashes.has(instanceHash)) return false;
      if (previous.getShape(entry).kind !== 'override') return isMasterUnreadable;
      return unreadableInstanceHashes.has(instanceHash) || unreadableInstanceHashes.has(null);
    });
  }

  /** Events without a UID cannot be matched. Returns all missing ones, or none if they exceed `unreadableCount`. */
  function findEntriesWithoutUid(unreadableCount: number): number[] {
    const missingEntries: number[] = [];
    for (let entry = 0; entry < previous.size; entry++)
      if (
        !previous.getShape(entry).hasUid &&
        nextByUid.findFirst(previous.get(entry, Field.uidHash)) === undefined
      )
        missingEntries.push(entry);
    return missingEntries.length <= unreadableCount ? missingEntries : [];
  }

  for (const [uidHash, instanceKeys] of instanceKeysByUid)
    for (const entry of uidHash === null
      ? findEntriesWithoutUid(instanceKeys.length)
      : findEntriesWithUid(uidHash, instanceKeys))
      next.set(
        next.addCopy(previous, entry, next.internShape(previous.getShape(entry))),
        Field.fingerprint,
        0,
      );
}

function countMasters(manifest: Manifest, entries: number[]): number {
  return entries.filter((entry) => manifest.getShape(entry).kind !== 'override').length;
}
