import { type ZoneDefinition, ZoneResolver } from '@calbus/ical';

/** The data that resolves a version's TZIDs and floating times. Stored as JSON, so the keys must not change. */
export interface StoredZones {
  /** Only the definitions that the version's events reference. */
  definitions: ZoneDefinition[];
  /** X-WR-TIMEZONE. */
  feedZone: string | null;
  /** The calendar's `timeZone`. */
  setting: string | null;
}

/** `json` is null for a calendar that has no version. */
export function parseStoredZones(json: string | null): StoredZones {
  return json === null ? { definitions: [], feedZone: null, setting: null } : JSON.parse(json);
}

export function createZoneResolver({ definitions, feedZone, setting }: StoredZones): ZoneResolver {
  return new ZoneResolver(definitions, feedZone, setting);
}
