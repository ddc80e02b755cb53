import { Recurrence } from '../recurrence/recurrence.ts';
import { parseRule, type Rule } from '../recurrence/rule.ts';
import { DAY_MS, MAX_TIME, YEAR_MS } from './wall-time.ts';
import { type OffsetBlock, type OffsetTransition, Zone } from './zone.ts';

/**
 * A STANDARD or DAYLIGHT component, as stored. `before` and `after` are UTC offsets in ms; `start` and
 * `dates` are wall times at offset `before`.
 */
export interface Observance {
  start: number;
  before: number;
  after: number;
  rules: string[];
  dates: number[];
}

/** A VTIMEZONE as plain JSON. It has at least one observance. */
export interface ZoneDefinition {
  tzid: string;
  observances: Observance[];
  /** Set if this definition takes precedence over the IANA or Windows zone named `tzid`. */
  overridesName?: true;
}

const BLOCK_MS = 16 * 365 * DAY_MS;

/**
 * Whether `rule` yields at most one transition a year, as in real zones. Denser rules are rejected to bound
 * CPU time.
 */
export function isZoneRule(rule: Rule): boolean {
  const maxTimeValueCount = Math.max(
    rule.byHour?.length ?? 1,
    rule.byMinute?.length ?? 1,
    rule.bySecond?.length ?? 1,
  );
  const hasPlainWeekday = rule.byDay?.some((day) => day.length === 2) && !rule.bySetPos;
  const dayCount = hasPlainWeekday ? (rule.byMonthDay ?? rule.byYearDay)?.length : (rule.byDay?.length ?? 1);
  const isYearly =
    rule.freq === 'YEARLY' ? rule.interval === 1 : rule.freq === 'MONTHLY' && rule.interval === 12;
  return (
    isYearly &&
    maxTimeValueCount === 1 &&
    dayCount !== undefined &&
    dayCount <= 7 &&
    (rule.byMonth?.length ?? 1) === 1 &&
    !rule.rscale
  );
}

/**
 * Returns a key that is equal for equivalent definitions, regardless of TZID and order. It is stored as the
 * zone signature.
 */
export function getDefinitionKey({ observances }: ZoneDefinition): string {
  return observances
    .map(({ start, before, after, rules, dates }) =>
      [start, before, after, rules.toSorted(), dates.toSorted()].join(' '),
    )
    .sort()
    .join('\n');
}

export function createDefinedZone({ tzid, observances }: ZoneDefinition): Zone {
  const explicitTransitions = observances
    .flatMap(({ start, dates, before, after }) =>
      [start, ...dates].map((wallTime) => ({
        atInstant: wallTime - before,
        offsetBeforeMs: before,
        offsetAfterMs: after,
      })),
    )
    .sort(compareTransitions);
  const transitionRules = observances.flatMap(({ start, rules, before, after }) =>
    rules.flatMap((text) => {
      const rule = parseRule(text);
      const until = rule.until
        ? rule.until.wall + (rule.until.zone ? before : rule.until.date ? DAY_MS : 0)
        : MAX_TIME;
      const recurrence = new Recurrence(rule, start, null);
      // A yearly rule with no instance in 40 years has none at all, and would be searched again for every
      // block.
      const [firstTime] = recurrence.getTimesBetween(start, start + 40 * YEAR_MS);
      // Some producers write UNTIL in local time with a Z suffix, so it has a tolerance of one day.
      return firstTime === undefined
        ? []
        : {
            recurrence,
            endWallTime: Math.min(until, recurrence.getLastTime() ?? until) + DAY_MS,
            before,
            after,
          };
    }),
  );

  function listTransitions(from: number, to: number): OffsetTransition[] {
    const transitions = explicitTransitions.filter(({ atInstant }) => atInstant >= from && atInstant < to);
    for (const { recurrence, endWallTime, before, after } of transitionRules)
      for (const wallTime of recurrence.getTimesBetween(from + before, Math.min(to + before, endWallTime)))
        transitions.push({ atInstant: wallTime - before, offsetBeforeMs: before, offsetAfterMs: after });
    return transitions.sort(compareTransitions);
  }

  function getOffsetBefore(instant: number): number {
    const firstTransition = explicitTransitions[0] as OffsetTransition;
    for (
      let to = instant, lookbackMs = YEAR_MS;
      to > firstTransition.atInstant;
      to -= lookbackMs, lookbackMs *= 8
    ) {
      const latestTransition = listTransitions(to - lookbackMs, to).at(-1);
      if (latestTransition) return latestTransition.offsetAfterMs;
    }
    return firstTransition.offsetBeforeMs;
  }

  return new Zone(tzid, BLOCK_MS, (from, to): OffsetBlock => {
    const initialOffsetMs = getOffsetBefore(from);
    const transitions: OffsetTransition[] = [];
    for (const { atInstant, offsetAfterMs } of listTransitions(from, to)) {
      const offsetBeforeMs = transitions.at(-1)?.offsetAfterMs ?? initialOffsetMs;
      if (offsetAfterMs !== offsetBeforeMs) transitions.push({ atInstant, offsetBeforeMs, offsetAfterMs });
    }
    return { initialOffsetMs, transitions };
  });
}

/**
 * Outlook starts both observances at one instant in 1601; the smaller offset, standard time, then sorts last.
 */
function compareTransitions(a: OffsetTransition, b: OffsetTransition): number {
  return a.atInstant - b.atInstant || b.offsetAfterMs - a.offsetAfterMs;
}
