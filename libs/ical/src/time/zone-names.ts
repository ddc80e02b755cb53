import { createRequire } from 'node:module';
import { findIanaZone } from './iana-zone.ts';
import { HOUR_MS, MINUTE_MS } from './wall-time.ts';
import { createFixedZone, type Zone } from './zone.ts';

interface CldrWindowsZones {
  supplemental: {
    windowsZones: { mapTimezones: { mapZone: { _other: string; _type: string; _territory: string } }[] };
  };
}

let ianaNamesByWindowsName: Map<string, string> | undefined;

function findWindowsZone(name: string): Zone | undefined {
  if (!ianaNamesByWindowsName) {
    const cldr: CldrWindowsZones = createRequire(import.meta.url)('cldr-core/supplemental/windowsZones.json');
    ianaNamesByWindowsName = new Map(
      cldr.supplemental.windowsZones.mapTimezones
        .filter(({ mapZone }) => mapZone._territory === '001')
        .map(({ mapZone }) => [mapZone._other.toLowerCase(), mapZone._type]),
    );
  }
  const ianaName = ianaNamesByWindowsName.get(name.toLowerCase());
  return ianaName === undefined ? undefined : findIanaZone(ianaName);
}

/** Returns the zone whose IANA or Windows name is `name`. */
export function findNamedZone(name: string): Zone | undefined {
  return findIanaZone(name) ?? findWindowsZone(name);
}

/** Infers the zone of an undefined `tzid` from a path suffix, a Windows name variant or a display name. */
export function inferZone(tzid: string): Zone | undefined {
  if (tzid.length > 200) return undefined;
  return (
    findZoneBySuffix(tzid) ??
    findIanaZone(OBSOLETE_WINDOWS_ZONES.get(tzid.toLowerCase()) ?? '') ??
    findWindowsZone(tzid.replace(/ (Daylight|Summer) Time/i, ' Standard Time').replace(/ \d+$/, '')) ??
    findZoneByDisplayName(tzid)
  );
}

/** Windows zone names that CLDR has removed but old events still reference. */
const OBSOLETE_WINDOWS_ZONES = new Map([
  ['armenian standard time', 'Asia/Yerevan'],
  ['kamchatka standard time', 'Asia/Kamchatka'],
  ['mexico standard time', 'America/Mexico_City'],
  ['mexico standard time 2', 'America/Mazatlan'],
  ['mid-atlantic standard time', 'Atlantic/South_Georgia'],
]);

/** Resolves a TZID that ends in a zone name, such as `/mozilla.org/20050126_1/Europe/Madrid`. */
function findZoneBySuffix(tzid: string): Zone | undefined {
  const suffixPattern =
    /(Africa|America|Antarctica|Arctic|Asia|Atlantic|Australia|Europe|Indian|Pacific|Etc|US|Canada|Brazil|Mexico|Chile)\/.+/i;
  const suffix = suffixPattern.exec(tzid)?.[0].replaceAll(' ', '_');
  return (suffix ? findIanaZone(suffix) : undefined) ?? findNamedZone(tzid.slice(tzid.lastIndexOf('/') + 1));
}

const IANA_AREAS = [
  'Europe',
  'America',
  'Asia',
  'Australia',
  'Africa',
  'Pacific',
  'Atlantic',
  'Indian',
  'US',
  'Canada',
];

/** Locations in Windows display names that match no IANA name, or match a zone with different offsets. */
const ZONES_BY_LOCATION = new Map([
  ['abu dhabi', 'Asia/Dubai'],
  ['astana', 'Asia/Almaty'],
  ['baja california', 'America/Tijuana'],
  ['brasilia', 'America/Sao_Paulo'],
  ['cabo verde', 'Atlantic/Cape_Verde'],
  ['chihuahua', 'America/Mazatlan'],
  ['chokurdakh', 'Asia/Srednekolymsk'],
  ['coordinated universal time', 'UTC'],
  ['indiana', 'America/Indianapolis'],
  ['international date line west', 'Etc/GMT+12'],
  ['mid-atlantic', 'Atlantic/South_Georgia'],
  ['new caledonia', 'Pacific/Noumea'],
  ['new delhi', 'Asia/Kolkata'],
  ["nuku'alofa", 'Pacific/Tongatapu'],
  ['port louis', 'Indian/Mauritius'],
  ['saint pierre and miquelon', 'America/Miquelon'],
  ['salvador', 'America/Bahia'],
  ['samoa', 'Pacific/Apia'],
  ['sri jayawardenepura', 'Asia/Colombo'],
  ['west central africa', 'Africa/Lagos'],
]);

const OFFSET_PREFIX =
  /^\(?(?:UTC|GMT|Z$|(?=[+-]\d\d?(?::?\d\d)?$)) ?(?:([+−-]) ?(\d\d?)[:.]?([0-5]\d)?)?\)?(?: |$)/i;

/** Splits a TZID such as `(UTC+10:00) Canberra`. `offsetMs` is undefined if it states no valid offset. */
export function parseDisplayName(tzid: string): { offsetMs: number | undefined; locations: string } {
  const [prefix, sign = '+', hours = 0, minutes = 0] = OFFSET_PREFIX.exec(tzid) ?? [];
  const magnitudeMs = Number(hours) * HOUR_MS + Number(minutes) * MINUTE_MS;
  if (!prefix || magnitudeMs > 14 * HOUR_MS) return { offsetMs: undefined, locations: tzid };
  return { offsetMs: sign === '+' ? magnitudeMs : 0 - magnitudeMs, locations: tzid.slice(prefix.length) };
}

/** Matches Windows' fixed zones in any language: `(UTC) NAME` without a list of cities, and `(UTC-11:00) NAME-11`. */
const UNIVERSAL_TIME_NAME = /^\(UTC\) [^,，、،]+$|^\(UTC([+-]\d\d):00\) .*\1$/i;

/**
 * Resolves a TZID such as `(UTC+10:00) Canberra, Melbourne, Sydney` to the first listed location that has
 * used that offset, and one that names no location to its offset.
 */
function findZoneByDisplayName(tzid: string): Zone | undefined {
  const { offsetMs, locations } = parseDisplayName(tzid);
  // Without an offset to verify, only a name such as "Eastern Time (US & Canada)" is unambiguous.
  if (offsetMs === undefined && !/ Time \(|,|^(Eastern|Central|Mountain|Pacific) Time$/i.test(locations))
    return undefined;
  for (const location of locations.split(/[,;:/(]/, 6)) {
    const name = location.trim();
    const zone =
      findZoneByLocation(name) ?? findZoneByLocation(name.replace(/^City of | Is(\.|lands?)$/i, ''));
    if (zone && (offsetMs === undefined || hasUsedOffset(zone, offsetMs))) return zone;
  }
  const isFixed = !locations || UNIVERSAL_TIME_NAME.test(tzid);
  return offsetMs !== undefined && isFixed ? createFixedZone(tzid, offsetMs) : undefined;
}

function findZoneByLocation(location: string): Zone | undefined {
  const ianaName = ZONES_BY_LOCATION.get(location.toLowerCase());
  if (ianaName) return findIanaZone(ianaName);
  for (const area of IANA_AREAS) {
    const zone = findIanaZone(`${area}/${location.replaceAll(' ', '_')}`);
    if (zone) return zone;
  }
  return findWindowsZone(`${location.replace(/( Standard)? Time$/i, '')} Standard Time`);
}

function hasUsedOffset(zone: Zone, offsetMs: number): boolean {
  return [2024, 2012, 2005].some((year) =>
    [0, 6].some((month) => zone.getOffsetAt(Date.UTC(year, month)) === offsetMs),
  );
}

/** Returns the offset of `zone` outside daylight saving time, which is what a display name states. */
export function getStandardOffsetMs(zone: Zone): number {
  return Math.min(zone.getOffsetAt(Date.UTC(2024, 0)), zone.getOffsetAt(Date.UTC(2024, 6)));
}
