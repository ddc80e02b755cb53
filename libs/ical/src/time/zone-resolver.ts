import { LRUCache } from 'lru-cache';
import { decodeDefaultTzid } from './default-tzid.ts';
import { createDefinedZone, getDefinitionKey, type ZoneDefinition } from './defined-zone.ts';
import { createFixedZone, type Zone } from './zone.ts';
import { findNamedZone, getStandardOffsetMs, inferZone, parseDisplayName } from './zone-names.ts';

/** Many feeds contain the same definitions, and every query would otherwise expand their rules again. */
const definedZoneCache = new LRUCache<string, Zone>({
  max: 500,
  maxSize: 5_000_000,
  sizeCalculation: (_zone, signature) => signature.length,
});

interface ZoneResolution {
  zone: Zone | undefined;
  signature: string;
  /** True if the TZID's rules are unknown. `zone` is then undefined, or has only the offset that the TZID states. */
  isUnknown?: boolean;
}

const UNKNOWN_RESOLUTION: ZoneResolution = { zone: undefined, signature: '', isUnknown: true };

/**
 * Resolves the TZIDs and floating times of one calendar. It is independent of any query, so it can be cached.
 */
export class ZoneResolver {
  readonly #definitions: Map<string, ZoneDefinition>;
  readonly floatingZoneName: string | null;
  readonly #configuredZoneName: string | null;
  readonly #resolutions = new Map<string, ZoneResolution>();

  /**
   * Floating times use `configuredZoneName` (the calendar's `timeZone`), else `feedZoneName` (X-WR-TIMEZONE),
   * else the query's `tz`.
   */
  constructor(
    definitions: readonly ZoneDefinition[] = [],
    feedZoneName: string | null = null,
    configuredZoneName: string | null = null,
  ) {
    this.#definitions = new Map(definitions.map((definition) => [definition.tzid.toLowerCase(), definition]));
    this.floatingZoneName = configuredZoneName ?? feedZoneName;
    this.#configuredZoneName = configuredZoneName;
  }

  /** The calendar's zone for floating times, if it has one. */
  get floatingZone(): Zone | undefined {
    return this.floatingZoneName === null ? undefined : this.findZone(this.floatingZoneName);
  }

  findZone(tzid: string): Zone | undefined {
    return this.#getResolution(tzid).zone;
  }

  /**
   * Returns a string that changes if and only if `tzid` resolves differently. Pass `null` for floating times.
   */
  getZoneSignature(tzid: string | null): string {
    const signature = tzid === null ? '' : this.#getResolution(tzid).signature;
    return (
      signature ||
      (this.floatingZoneName === null ? '' : this.#getResolution(this.floatingZoneName).signature)
    );
  }

  /** Returns the `tzids` whose rules are unknown. */
  getUnresolvedTzids(tzids: Iterable<string>): string[] {
    return [...tzids].filter(
      (tzid) => decodeDefaultTzid(tzid) === undefined && this.#getResolution(tzid).isUnknown,
    );
  }

  #getResolution(tzid: string): ZoneResolution {
    let resolution = this.#resolutions.get(tzid);
    if (!resolution) {
      // Ends the recursion if the calendar's zone is itself unknown.
      this.#resolutions.set(tzid, UNKNOWN_RESOLUTION);
      const defaultTzid = decodeDefaultTzid(tzid);
      resolution = this.#resolveTzid(
        defaultTzid === undefined ? tzid : (this.#configuredZoneName ?? defaultTzid),
      );
      this.#resolutions.set(tzid, resolution);
    }
    return resolution;
  }

  #resolveTzid(tzid: string): ZoneResolution {
    const definition = this.#definitions.get(tzid.toLowerCase());
    const namedZone = definition?.overridesName ? undefined : findNamedZone(tzid);
    if (namedZone || !definition) {
      const zone = namedZone ?? inferZone(tzid);
      return zone ? { zone, signature: zone.name } : this.#resolveUnknownTzid(tzid);
    }
    const signature = getDefinitionKey(definition);
    const zone = definedZoneCache.get(signature) ?? createDefinedZone(definition);
    definedZoneCache.set(signature, zone);
    return { zone, signature };
  }

  /** If the calendar's zone has the offset that `tzid` states, its daylight saving rules are the best estimate. */
  #resolveUnknownTzid(tzid: string): ZoneResolution {
    const { offsetMs } = parseDisplayName(tzid);
    if (offsetMs === undefined) return UNKNOWN_RESOLUTION;
    const { floatingZone } = this;
    if (floatingZone && getStandardOffsetMs(floatingZone) === offsetMs) return UNKNOWN_RESOLUTION;
    return { zone: createFixedZone(tzid, offsetMs), signature: tzid, isUnknown: true };
  }
}
