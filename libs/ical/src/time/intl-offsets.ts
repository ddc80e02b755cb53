import { DAY_MS, HOUR_MS, MINUTE_MS, SECOND_MS } from './wall-time.ts';
import type { OffsetBlock, OffsetTransition } from './zone.ts';

/** Shorter than the interval between any two transitions of a zone. */
const PROBE_STEP_MS = 6 * DAY_MS;

/** Loads the offsets of a zone that Temporal rejects. Intl exposes no transitions, so each is found by bisection. */
export function loadIntlOffsets(zoneName: string, from: number, to: number): OffsetBlock {
  const format = new Intl.DateTimeFormat('en-US', {
    timeZone: zoneName,
    timeZoneName: 'longOffset',
    hour: 'numeric',
  });
  const initialOffsetMs = getOffsetMs(format, from - SECOND_MS);
  const transitions: OffsetTransition[] = [];
  let offsetBeforeMs = initialOffsetMs;
  for (let low = from - SECOND_MS; low < to - SECOND_MS;) {
    let high = Math.min(low + PROBE_STEP_MS, to - SECOND_MS);
    if (getOffsetMs(format, high) !== offsetBeforeMs) {
      while (high - low > SECOND_MS) {
        const middle = low + Math.floor((high - low) / 2 / SECOND_MS) * SECOND_MS;
        if (getOffsetMs(format, middle) === offsetBeforeMs) low = middle;
        else high = middle;
      }
      const offsetAfterMs = getOffsetMs(format, high);
      transitions.push({ atInstant: high, offsetBeforeMs, offsetAfterMs });
      offsetBeforeMs = offsetAfterMs;
    }
    low = high;
  }
  return { initialOffsetMs, transitions };
}

function getOffsetMs(format: Intl.DateTimeFormat, instant: number): number {
  const [, sign, hours, minutes, seconds = 0] =
    /GMT(.)(\d\d):(\d\d)(?::(\d\d))?/.exec(format.format(instant)) ?? [];
  if (!sign) return 0;
  const magnitudeMs = Number(hours) * HOUR_MS + Number(minutes) * MINUTE_MS + Number(seconds) * SECOND_MS;
  return sign === '+' ? magnitudeMs : -magnitudeMs;
}
