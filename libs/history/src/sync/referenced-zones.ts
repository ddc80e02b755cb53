import { type FeedMetadata, ZoneResolver } from '@calbus/ical';
import type { StoredZones } from '../stored-zones.ts';
import type { Manifest } from './manifest.ts';

/**
 * Returns the zones to store with a version. Entries from `firstRetainedEntry` on may reference a definition that
 * is only in `storedZones`.
 */
export function selectReferencedZones(
  manifest: Manifest,
  firstRetainedEntry: number,
  metadata: FeedMetadata,
  storedZones: StoredZones,
  setting: string | null,
): StoredZones {
  const indexByTzid = (zones: FeedMetadata['zones']) =>
    new Map(zones.map((zone) => [zone.tzid.toLowerCase(), zone]));
  const definitions = indexByTzid(metadata.zones);
  const storedDefinitions = indexByTzid(storedZones.definitions);
  for (let entry = firstRetainedEntry; entry < manifest.size; entry++)
    for (const tzid of manifest.getShape(entry).tzids) {
      const definition = storedDefinitions.get(tzid.toLowerCase());
      if (definition && !definitions.has(tzid.toLowerCase())) definitions.set(tzid.toLowerCase(), definition);
    }

  const referencedTzids = new Set(
    manifest.shapes.flatMap(({ tzids }) => tzids.map((tzid) => tzid.toLowerCase())),
  );
  if (metadata.timeZone) referencedTzids.add(metadata.timeZone.toLowerCase());
  const [feedResolver, builtInResolver] = [new ZoneResolver([...definitions.values()]), new ZoneResolver()];
  return {
    definitions: [...referencedTzids]
      .sort()
      .flatMap((tzid) => definitions.get(tzid) ?? [])
      .filter(({ tzid }) => feedResolver.getZoneSignature(tzid) !== builtInResolver.getZoneSignature(tzid)),
    feedZone: metadata.timeZone,
    setting,
  };
}
