import { Field, type Manifest } from './manifest.ts';

/** The entries of one UID that are stored as rows. SEQUENCE ties are all stored, and resolved at read time. */
export interface SelectedRevisions {
  entries: number[];
  /** True if the events depend on each other and must be expanded together. */
  linked: boolean;
  /** The rank to store as SEQUENCE, by entry. Undefined if SEQUENCE cannot affect expansion. */
  ranks?: Map<number, number> | undefined;
}

/**
 * Selects the entries with the highest SEQUENCE per instance. Entries from `firstRetainedEntry` on represent
 * unreadable events, whose SEQUENCE is unknown, so they are always selected.
 */
export function selectRevisions(
  manifest: Manifest,
  uidEntries: number[],
  firstRetainedEntry: number,
): SelectedRevisions {
  const getKind = (entryIndex: number) => manifest.getShape(entryIndex).kind;
  if (uidEntries.length === 1)
    return { entries: uidEntries, linked: getKind(uidEntries[0] as number) !== 'single' };

  const getSequence = (entryIndex: number) => manifest.get(entryIndex, Field.sequence);
  const getInstanceGroup = (entryIndex: number) =>
    getKind(entryIndex) === 'override' ? manifest.get(entryIndex, Field.instanceHash) : 0;
  const maxSequences = new Map<number, number>();
  for (const entryIndex of uidEntries)
    maxSequences.set(
      getInstanceGroup(entryIndex),
      Math.max(getSequence(entryIndex), maxSequences.get(getInstanceGroup(entryIndex)) ?? -Infinity),
    );

  const entriesByContent = new Map<number, number>();
  for (const entryIndex of uidEntries)
    if (
      entryIndex >= firstRetainedEntry ||
      getSequence(entryIndex) === maxSequences.get(getInstanceGroup(entryIndex))
    )
      entriesByContent.set(manifest.get(entryIndex, Field.contentHash), entryIndex);
  const entries = [...entriesByContent.values()];
  const instanceHashes = new Set(entries.map((entryIndex) => manifest.get(entryIndex, Field.instanceHash)));
  const overrides = entries.filter((entryIndex) => getKind(entryIndex) === 'override');
  return {
    entries,
    linked:
      instanceHashes.size < entries.length || entries.some((entryIndex) => getKind(entryIndex) !== 'single'),
    ranks: rankOverrides(manifest, overrides),
  };
}

/**
 * Overrides can identify the same instance in different zones, which only expansion detects. Their ranks are then
 * stored instead of their SEQUENCEs, which may all increase without a content change.
 */
function rankOverrides(manifest: Manifest, overrides: number[]): Map<number, number> | undefined {
  if (new Set(overrides.map((entryIndex) => manifest.getShape(entryIndex).spelling)).size < 2)
    return undefined;
  const getSequence = (entryIndex: number) => manifest.get(entryIndex, Field.sequence);
  const sortedSequences = [...new Set(overrides.map(getSequence))].sort((a, b) => a - b);
  const ranksBySequence = new Map(sortedSequences.map((sequence, rank) => [sequence, rank]));
  return new Map(
    overrides.map((entryIndex) => [entryIndex, ranksBySequence.get(getSequence(entryIndex)) as number]),
  );
}
