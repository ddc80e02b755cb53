import { DAY_MS, getStartOfDay } from '@calbus/ical';
import { toEpochDay } from '../event-rows.ts';
import type { PairingRule } from './pair-unambiguous.ts';
import { getTimeOfDay } from './replacement-rules.ts';
import type { SeriesSummary } from './series-summary.ts';

/** A series that lost its later instances to UNTIL or COUNT in this sync. */
export interface Truncation {
  before: SeriesSummary;
  /** The first instance time of `before` that was lost. */
  lostTime: number;
}

/** Pairs a truncated series with the added series that continues it. */
type SplitRule = PairingRule<Truncation, SeriesSummary>;

export function findTruncation(before: SeriesSummary, after: SeriesSummary): Truncation | undefined {
  if (before.pattern.kind !== 'recurring' || after.pattern.lastTime === Infinity) return undefined;
  const shiftMs = (after.identity.dayOffset - before.identity.dayOffset) * DAY_MS;
  const [lostTime] = before.pattern.listTimes(getStartOfDay(after.pattern.lastTime) - shiftMs + DAY_MS, 1);
  return lostTime === undefined ? undefined : { before, lostTime };
}

/** The added series must have the same key, and start within `maxDays` of the first lost instance. */
function createRule(maxDays: number, getKey: (series: SeriesSummary) => string): SplitRule {
  return {
    getLeftKeys({ before, lostTime }) {
      const [key, firstDay] = [getKey(before), toEpochDay(lostTime) - maxDays];
      return Array.from({ length: 2 * maxDays + 1 }, (_, index) => `${firstDay + index} ${key}`);
    },
    getRightKey: (series) => `${toEpochDay(series.pattern.firstTime)} ${getKey(series)}`,
  };
}

const WEEKDAY_CHANGE_DAYS = 6;

const getTitleKey = ({ titleHash, uidHash }: SeriesSummary) => `${titleHash || uidHash}`;
const getKindKey = ({ pattern }: SeriesSummary) => pattern.kind;
const getTimeKey = ({ pattern }: SeriesSummary) => `${pattern.kind} ${getTimeOfDay(pattern.firstTime)}`;
const getUidKey = ({ baseUidHash, uidHash }: SeriesSummary) => `${baseUidHash ?? uidHash}`;

/** The parts have a common UID prefix or title. A split at the last instance can leave a single event. */
export const SAME_NAME_SPLIT_RULES: SplitRule[] = [
  createRule(WEEKDAY_CHANGE_DAYS, getUidKey),
  { getLeftKeys: ({ before }) => [getUidKey(before)], getRightKey: getUidKey },
  createRule(0, (series) => `${getTimeKey(series)} ${getTitleKey(series)}`),
  createRule(WEEKDAY_CHANGE_DAYS, (series) => `${getKindKey(series)} ${getTitleKey(series)}`),
  createRule(0, getTitleKey),
];

/** The title changed, so the date or the time of day must be unchanged. */
export const RETITLED_SPLIT_RULES: SplitRule[] = [
  createRule(0, getTimeKey),
  createRule(0, (series) => `${series.durationMs} ${series.pattern.ruleKey} ${getKindKey(series)}`),
  createRule(WEEKDAY_CHANGE_DAYS, (series) => `${series.durationMs} ${getTimeKey(series)}`),
];
