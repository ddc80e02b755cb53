import { DAY_MS, getStartOfDay } from '@calbus/ical';
import { toEpochDay } from '../event-rows.ts';
import type { PairingRule } from './pair-unambiguous.ts';
import { type SeriesSummary, shareFirstInstance } from './series-summary.ts';

/** Pairs a series that left the feed with the added series that replaces it. */
type ReplacementRule = PairingRule<SeriesSummary, SeriesSummary>;

export interface ReplacementContext {
  now: number;
  regeneratesUids: boolean;
  /** Whether an occurrence with these instants may have left a rolling window. */
  mayHaveAged(period: { start: number; end: number }): boolean;
}

const MAX_MOVE_MS = 7 * DAY_MS;

export const getTimeOfDay = (time: number): number => time - getStartOfDay(time);

function createRule(
  getKey: (series: SeriesSummary) => string,
  isAccepted: (before: SeriesSummary, after: SeriesSummary) => boolean = () => true,
): ReplacementRule {
  const getKindKey = (series: SeriesSummary) => `${series.pattern.kind} ${getKey(series)}`;
  return { getLeftKeys: (series) => [getKindKey(series)], getRightKey: getKindKey, isAccepted };
}

/** Equal for two series that differ only in their first and last instance. */
function getScheduleKey({ pattern, start, durationMs }: SeriesSummary): string {
  const { kind, firstTime, ruleKey } = pattern;
  return kind === 'single' ? `${start} ${durationMs}` : `${getTimeOfDay(firstTime)} ${durationMs} ${ruleKey}`;
}

const getWeekdayKey = ({ pattern }: SeriesSummary): number => toEpochDay(pattern.firstTime) % 7;

/** The same title and times, although early or late instances may be missing. */
export const SAME_CONTENT_RULES: ReplacementRule[] = [
  createRule((series) => `${series.titleHash} ${getScheduleKey(series)} ${series.start}`),
  createRule(
    (series) => `${series.titleHash} ${getScheduleKey(series)} ${getWeekdayKey(series)}`,
    shareFirstInstance,
  ),
  createRule((series) => `${series.titleHash} ${getScheduleKey(series)}`, shareFirstInstance),
];

const hasTitle = ({ titleHash }: SeriesSummary): boolean => titleHash !== 0;

/** The same title and start, with another duration or rule. */
export const SAME_START_RULE = createRule(({ titleHash, start }) => `${titleHash} ${start}`, hasTitle);

/** The same title at another time or, if UIDs carry no information, the same times with another title. */
export function createEditRules({
  now,
  regeneratesUids,
  mayHaveAged,
}: ReplacementContext): ReplacementRule[] {
  const hasUnstableUid = (series: SeriesSummary) => regeneratesUids || series.baseUidHash === null;

  function isPlausibleMove(before: SeriesSummary, after: SeriesSummary): boolean {
    if (!hasTitle(before)) return false;
    const [oldPattern, newPattern] = [before.pattern, after.pattern];
    const gapMs = Math.max(
      newPattern.firstTime - oldPattern.lastTime,
      oldPattern.firstTime - newPattern.lastTime,
    );
    if (gapMs <= DAY_MS) return true;
    const start = before.start + oldPattern.lastTime - oldPattern.firstTime;
    // A rolling window often drops one meeting and gains another with the same title.
    if (mayHaveAged({ start, end: start + before.durationMs }))
      return gapMs <= Math.min(MAX_MOVE_MS, (now - start) / 2);
    return gapMs <= MAX_MOVE_MS || (oldPattern.kind === 'single' && hasUnstableUid(before));
  }

  const isRetitled = (before: SeriesSummary, after: SeriesSummary) =>
    hasUnstableUid(before) && hasUnstableUid(after) && shareFirstInstance(before, after);

  return [
    createRule(({ titleHash, pattern }) => `${titleHash} ${toEpochDay(pattern.firstTime)}`, hasTitle),
    createRule(({ titleHash }) => `${titleHash}`, isPlausibleMove),
    createRule((series) => `${getScheduleKey(series)} ${getWeekdayKey(series)}`, isRetitled),
    createRule(getScheduleKey, isRetitled),
  ];
}
