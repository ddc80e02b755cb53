import { hashText, type ZoneResolver } from '@calbus/ical';
import { ChangeList } from '../changes/change-list.ts';
import { addHashes, combineHashes, HashIndex } from './hashes.ts';
import { Field, type Manifest } from './manifest.ts';
import { type SelectedRevisions, selectRevisions } from './select-revisions.ts';

/** Whether and how the row of an entry of the new manifest is inserted. */
export const WriteMode = { none: 0, standalone: 1, linked: 2 } as const;

export interface ChangedSeries {
  seriesId: number;
  kind: 'added' | 'updated' | 'removed';
  /** The `Field.uidHash`. */
  uidHash: number;
  /** True for an update that can change an identity or drop instances, unlike the edit of a single event. */
  isComplexEdit: boolean;
}

/** Matches a feed's series with the stored series, and sets each new entry's `series`, `digest` and `identity`. */
export class FeedDiff {
  readonly changes = new ChangeList();
  /** A `WriteMode` per entry of the new manifest. */
  readonly writeModes: Uint8Array;
  /** The rank to store as SEQUENCE, by entry, for the few entries that need one. */
  readonly ranks = new Map<number, number>();
  /** Entries of the previous manifest whose rows this sync closes. */
  readonly supersededEntries: number[] = [];
  /** Empty on a first sync, which has nothing to compare them with. */
  readonly changedSeries: ChangedSeries[] = [];
  /** True if a series has unchanged content and a new UID. */
  hasRegeneratedUids = false;
  unchangedCount = 0;
  seriesCount = 0;
  lastSeriesId: number;

  readonly #previous: Manifest;
  readonly #next: Manifest;
  readonly #previousByUid: HashIndex;
  readonly #nextByUid: HashIndex;
  readonly #firstRetainedEntry: number;
  readonly #isFirstSync: boolean;
  /** A hash of the zone signatures of each shape, by shape index. */
  readonly #zoneHashes: number[];
  readonly #legacyContentHashes: number[] | undefined;

  /** Manifest entries of `next` at index `firstRetainedEntry` or above represent unreadable events, which retain their stored rows. */
  constructor(
    previous: Manifest,
    next: Manifest,
    firstRetainedEntry: number,
    zones: ZoneResolver,
    lastSeriesId: number,
    legacyContentHashes?: number[],
  ) {
    this.#legacyContentHashes = legacyContentHashes;
    this.#previous = previous;
    this.#next = next;
    this.#previousByUid = previous.createIndex(Field.uidHash);
    this.#nextByUid = next.createIndex(Field.uidHash);
    this.#firstRetainedEntry = firstRetainedEntry;
    this.#zoneHashes = next.shapes.map(({ tzids, floating }) =>
      hashText(
        [...tzids, ...(floating ? [null] : [])].map((tzid) => zones.getZoneSignature(tzid)).join('\0'),
      ),
    );
    this.writeModes = new Uint8Array(next.size);
    this.lastSeriesId = lastSeriesId;
    this.#isFirstSync = lastSeriesId === 0;
    this.#matchByContent(this.#matchByUid());
  }

  /** Returns the hashes of the UIDs that have no stored rows. */
  #matchByUid(): number[] {
    const newUidHashes: number[] = [];
    for (let entryIndex = 0; entryIndex < this.#next.size; entryIndex++) {
      const uidHash = this.#next.get(entryIndex, Field.uidHash);
      if (this.#nextByUid.findFirst(uidHash) !== entryIndex) continue;
      this.seriesCount++;
      const storedEntries = this.#getStoredEntries(uidHash);
      if (!storedEntries.length) {
        newUidHashes.push(uidHash);
        continue;
      }
      const revisions = this.#selectAndDigestRevisions(uidHash);
      this.#recordMatch(revisions, storedEntries);
    }
    return newUidHashes;
  }

  /** Some feeds generate new UIDs on every fetch, so a new UID may be a stored series whose UID is now missing. */
  #matchByContent(newUidHashes: number[]): void {
    const missingUidHashes: number[] = [];
    for (let entryIndex = 0; entryIndex < this.#previous.size; entryIndex++) {
      const uidHash = this.#previous.get(entryIndex, Field.uidHash);
      if (
        this.#nextByUid.findFirst(uidHash) === undefined &&
        this.#previousByUid.findFirst(uidHash) === entryIndex
      )
        missingUidHashes.push(uidHash);
    }
    const digests = missingUidHashes.map((uidHash) =>
      sumDigests(this.#previous, this.#getStoredEntries(uidHash)),
    );
    const digestIndex = new HashIndex(missingUidHashes.length, (index) => digests[index] as number);
    const isMatched = new Uint8Array(missingUidHashes.length);
    for (const uidHash of newUidHashes) {
      const revisions = this.#selectAndDigestRevisions(uidHash);
      const matchIndex = digestIndex.removeFirst(this.#sumComparableDigests(revisions));
      if (matchIndex === undefined) this.#recordChange('added', ++this.lastSeriesId, revisions, []);
      else {
        isMatched[matchIndex] = 1;
        this.hasRegeneratedUids ||= this.#next.getShape(revisions.entries[0] as number).hasUid;
        this.#recordMatch(revisions, this.#getStoredEntries(missingUidHashes[matchIndex] as number));
      }
    }
    missingUidHashes.forEach((uidHash, index) => {
      if (isMatched[index]) return;
      const storedEntries = this.#getStoredEntries(uidHash);
      const seriesId = this.#previous.get(storedEntries[0] as number, Field.series);
      this.changes.add(seriesId, 'removed');
      this.changedSeries.push({ seriesId, kind: 'removed', uidHash, isComplexEdit: false });
      for (const entryIndex of storedEntries) this.supersededEntries.push(entryIndex);
    });
  }

  #getStoredEntries(uidHash: number): number[] {
    return this.#previousByUid
      .findAll(uidHash)
      .filter((entryIndex) => this.#previous.get(entryIndex, Field.identity) !== 0);
  }

  /** Selects the revisions of a UID and sets their digests. Resets the derived fields of its other entries. */
  #selectAndDigestRevisions(uidHash: number): SelectedRevisions {
    const next = this.#next;
    const uidEntries = this.#nextByUid.findAll(uidHash);
    const revisions = selectRevisions(next, uidEntries, this.#firstRetainedEntry);
    for (const entryIndex of uidEntries) {
      if (entryIndex >= this.#firstRetainedEntry) continue;
      next.set(entryIndex, Field.series, 0);
      next.set(entryIndex, Field.digest, 0);
      next.set(entryIndex, Field.identity, 0);
    }
    for (const entryIndex of revisions.entries)
      if (entryIndex < this.#firstRetainedEntry)
        next.set(
          entryIndex,
          Field.digest,
          this.#computeDigest(entryIndex, next.get(entryIndex, Field.contentHash), revisions),
        );
    return revisions;
  }

  #computeDigest(entryIndex: number, contentHash: number, { ranks, linked }: SelectedRevisions): number {
    const zoneHash = this.#zoneHashes[this.#next.get(entryIndex, Field.shapeIndex)] as number;
    const rankAndLinkedBits = 2 * (ranks?.get(entryIndex) ?? 0) + Number(linked);
    return combineHashes(combineHashes(contentHash, zoneHash), rankAndLinkedBits);
  }

  /** Returns the digest of a series over the fields that the previous manifest covers. */
  #sumComparableDigests(revisions: SelectedRevisions): number {
    let sum = 0;
    for (const entryIndex of revisions.entries) {
      const legacyHash = this.#legacyContentHashes?.[entryIndex];
      const digest =
        legacyHash === undefined
          ? this.#next.get(entryIndex, Field.digest)
          : this.#computeDigest(entryIndex, legacyHash, revisions);
      sum = addHashes(sum, digest);
    }
    return sum;
  }

  /** Records `revisions` as the next state of the series that has `storedEntries`. */
  #recordMatch(revisions: SelectedRevisions, storedEntries: number[]): void {
    const series = this.#previous.get(storedEntries[0] as number, Field.series);
    const storedDigest = sumDigests(this.#previous, storedEntries);
    if (sumDigests(this.#next, revisions.entries) === storedDigest)
      this.#recordUnchanged(revisions, storedEntries);
    else if (
      this.#sumComparableDigests(revisions) === storedDigest &&
      this.#keepsStoredUid(revisions, storedEntries)
    ) {
      // Only added fields differ, so the rows are replaced and no change is listed.
      this.unchangedCount++;
      this.#replaceRows(series, revisions, storedEntries);
    } else this.#recordChange('updated', series, revisions, storedEntries);
  }

  #recordUnchanged({ entries }: SelectedRevisions, storedEntries: number[]): void {
    const [previous, next] = [this.#previous, this.#next];
    this.unchangedCount++;
    if (storedEntries.length > 1) {
      entries.sort((a, b) => next.get(a, Field.digest) - next.get(b, Field.digest));
      storedEntries.sort((a, b) => previous.get(a, Field.digest) - previous.get(b, Field.digest));
    }
    entries.forEach((entryIndex, index) => {
      next.set(entryIndex, Field.series, previous.get(storedEntries[index] as number, Field.series));
      next.set(entryIndex, Field.identity, previous.get(storedEntries[index] as number, Field.identity));
    });
  }

  #recordChange(
    kind: 'added' | 'updated',
    series: number,
    revisions: SelectedRevisions,
    storedEntries: number[],
  ): void {
    this.changes.add(series, kind);
    const closedRowCount = this.#replaceRows(series, revisions, storedEntries);
    if (this.#isFirstSync) return;
    const isComplexEdit =
      closedRowCount > 0 &&
      !(this.#isSingleEvent(storedEntries) && this.#keepsStoredUid(revisions, storedEntries));
    const uidHash = this.#next.get(revisions.entries[0] as number, Field.uidHash);
    this.changedSeries.push({ seriesId: series, kind, uidHash, isComplexEdit });
  }

  /** Marks the rows to insert and to close, and returns the number to close. */
  #replaceRows(
    series: number,
    { entries, linked, ranks }: SelectedRevisions,
    storedEntries: number[],
  ): number {
    const next = this.#next;
    const unmatchedByIdentity = storedEntries.length
      ? new Map(
          storedEntries.map((entryIndex) => [this.#previous.get(entryIndex, Field.identity), entryIndex]),
        )
      : undefined;
    for (const entryIndex of entries) {
      if (entryIndex < this.#firstRetainedEntry) {
        next.set(entryIndex, Field.series, series);
        next.set(entryIndex, Field.identity, computeRowIdentity(next, entryIndex));
      }
      if (unmatchedByIdentity?.delete(next.get(entryIndex, Field.identity))) continue;
      this.writeModes[entryIndex] = linked ? WriteMode.linked : WriteMode.standalone;
      const rank = ranks?.get(entryIndex);
      if (rank) this.ranks.set(entryIndex, rank);
    }
    for (const entryIndex of unmatchedByIdentity?.values() ?? []) this.supersededEntries.push(entryIndex);
    return unmatchedByIdentity?.size ?? 0;
  }

  #isSingleEvent(storedEntries: number[]): boolean {
    return (
      storedEntries.length === 1 && this.#previous.getShape(storedEntries[0] as number).kind === 'single'
    );
  }

  /**
   * Whether new rows for `revisions` have the UID of the stored rows. The row of a series that was matched by
   * content keeps its first UID, and the identity that was computed from it.
   */
  #keepsStoredUid({ entries }: SelectedRevisions, storedEntries: number[]): boolean {
    const [previous, next, entryIndex] = [this.#previous, this.#next, entries[0] as number];
    if (!next.getShape(entryIndex).hasUid)
      return storedEntries.every((storedEntry) => !previous.getShape(storedEntry).hasUid);
    return storedEntries.every(
      (storedEntry) =>
        previous.get(storedEntry, Field.uidHash) === next.get(entryIndex, Field.uidHash) &&
        previous.get(storedEntry, Field.identity) === computeRowIdentity(previous, storedEntry),
    );
  }
}

function computeRowIdentity(manifest: Manifest, entryIndex: number): number {
  const contentAndUid = combineHashes(
    manifest.get(entryIndex, Field.digest),
    manifest.get(entryIndex, Field.uidHash),
  );
  return combineHashes(contentAndUid, manifest.get(entryIndex, Field.series));
}

function sumDigests(manifest: Manifest, entries: number[]): number {
  let digest = 0;
  for (const entryIndex of entries) digest = addHashes(digest, manifest.get(entryIndex, Field.digest));
  return digest;
}
