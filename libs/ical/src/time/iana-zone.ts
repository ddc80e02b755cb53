import { loadIntlOffsets } from './intl-offsets.ts';
import { DAY_MS } from './wall-time.ts';
import { type OffsetBlock, type OffsetTransition, UTC, Zone } from './zone.ts';

const BLOCK_MS = 360 * DAY_MS;

/** The three-letter names of the tz database. ICU also accepts Java's abbreviations, in which BST is Bangladesh. */
const THREE_LETTER_NAMES = /^(CET|EET|EST|GMT|HST|MET|MST|PRC|ROC|ROK|UCT|WET)$/;

const zonesByUpperCaseName = new Map<string, Zone>([['UTC', UTC]]);

/** Returns the tz database zone with this case-insensitive `name`, or undefined if there is none. */
export function findIanaZone(name: string): Zone | undefined {
  const key = name.toUpperCase();
  const cachedZone = zonesByUpperCaseName.get(key);
  if (cachedZone) return cachedZone;
  if (!/^[A-Z][\w+/-]{1,40}$/.test(key) || (key.length === 3 && !THREE_LETTER_NAMES.test(key)))
    return undefined;
  let canonicalName: string;
  try {
    // The canonical name is stored as the zone signature. Intl resolves aliases to it; Temporal does not.
    canonicalName = new Intl.DateTimeFormat('en-US', { timeZone: name }).resolvedOptions().timeZone;
  } catch {
    return undefined;
  }
  // Java-based producers can emit ICU's SystemV zones, which Temporal rejects.
  const loadOffsets = canonicalName.startsWith('SystemV/') ? loadIntlOffsets : loadTemporalOffsets;
  const zone = new Zone(canonicalName, BLOCK_MS, (from, to) => loadOffsets(canonicalName, from, to));
  zonesByUpperCaseName.set(key, zone);
  return zone;
}

/** Like `findIanaZone`, for user input. Throws a RangeError that contains `name` if there is no such zone. */
export function getIanaZone(name: string): Zone {
  const zone = findIanaZone(name);
  if (!zone) throw new RangeError(`"${name}" is not an IANA time zone, such as Europe/Copenhagen.`);
  return zone;
}

const getOffsetMs = (time: Temporal.ZonedDateTime): number => time.offsetNanoseconds / 1e6;

function loadTemporalOffsets(zoneName: string, from: number, to: number): OffsetBlock {
  const start = Temporal.Instant.fromEpochMilliseconds(from - 1).toZonedDateTimeISO(zoneName);
  const initialOffsetMs = getOffsetMs(start);
  const transitions: OffsetTransition[] = [];
  let offsetBeforeMs = initialOffsetMs;
  let transition = start.getTimeZoneTransition('next');
  while (transition && transition.epochMilliseconds < to) {
    const offsetAfterMs = getOffsetMs(transition);
    transitions.push({ atInstant: transition.epochMilliseconds, offsetBeforeMs, offsetAfterMs });
    offsetBeforeMs = offsetAfterMs;
    transition = transition.getTimeZoneTransition('next');
  }
  return { initialOffsetMs, transitions };
}
