import { mergeOccurrences, type Occurrence, type SeriesSource, type TimeWindow } from '@calbus/ical';

const PROBE_SIZE = 16;

/** Lazily yields the occurrences of `source` that start in `window`, earliest first. */
export function expandForward(source: SeriesSource, window: TimeWindow): Generator<Occurrence, void> {
  return mergeOccurrences([source], window, [window.from, Number.NEGATIVE_INFINITY, '', '', 0]);
}

/** Like `expandForward`, but latest first. Rules expand only forward, so a dense `window` is bisected. */
export function* expandBackward(source: SeriesSource, window: TimeWindow): Generator<Occurrence, void> {
  const probe = expandForward(source, window).take(PROBE_SIZE).toArray();
  if (probe.length < PROBE_SIZE) return yield* probe.reverse();
  const from = (probe[0] as Occurrence).start;
  if (window.to - from <= 1) return yield* expandForward(source, window).toArray().reverse();
  const middle = Math.ceil((from + window.to) / 2);
  yield* expandBackward(source, { ...window, from: middle });
  yield* expandBackward(source, { ...window, from, to: middle });
}
