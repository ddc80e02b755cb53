import type { Rounding } from '@calbus/protocol';
import { type DaySegment, isBillable } from './work-item.ts';

const ROUNDING_FUNCTIONS = { up: Math.ceil, nearest: Math.round, down: Math.floor };

function roundSeconds(seconds: number, { minutes, mode }: Rounding): number {
  return ROUNDING_FUNCTIONS[mode](seconds / (minutes * 60)) * minutes * 60;
}

/** Bills each segment the increase in the rounded running total, so that no day depends on a later one. */
function roundOccurrence(segments: DaySegment[], rounding: Rounding): void {
  let totalSeconds = 0;
  for (const segment of segments) {
    segment.billedSeconds =
      roundSeconds(totalSeconds + segment.allocatedSeconds, rounding) - roundSeconds(totalSeconds, rounding);
    totalSeconds += segment.allocatedSeconds;
  }
}

/**
 * Adds the rounding difference to the last segment. If that is clamped at 0, the remainder carries to the
 * previous one.
 */
function roundDay(segments: DaySegment[], rounding: Rounding): void {
  const totalSeconds = segments.reduce((sum, { allocatedSeconds }) => sum + allocatedSeconds, 0);
  let differenceSeconds = roundSeconds(totalSeconds, rounding) - totalSeconds;
  for (const segment of segments.toReversed()) {
    segment.billedSeconds = Math.max(0, segment.allocatedSeconds + differenceSeconds);
    differenceSeconds -= segment.billedSeconds - segment.allocatedSeconds;
  }
}

/** Sets each segment's `billedSeconds`. */
export function applyRounding(
  segments: DaySegment[],
  roundingByClient: Map<string | null, Rounding | undefined>,
): void {
  for (const segment of segments)
    segment.billedSeconds = isBillable(segment.workItem) ? segment.allocatedSeconds : 0;
  const billedSegments = segments.filter(({ billedSeconds }) => billedSeconds > 0);
  for (const [client, clientSegments] of Map.groupBy(billedSegments, ({ workItem }) => workItem.client)) {
    const rounding = roundingByClient.get(client);
    if (rounding?.per === 'entry') {
      for (const group of Map.groupBy(clientSegments, ({ workItem }) => workItem).values())
        roundOccurrence(group, rounding);
    } else if (rounding) {
      for (const group of Map.groupBy(clientSegments, ({ date }) => date).values()) roundDay(group, rounding);
    }
  }
}
