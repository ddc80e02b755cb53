import type { CalendarEvent, EventPeriod } from './event.ts';
import { FeedError } from './feed-error.ts';
import { Recurrence } from './recurrence/recurrence.ts';
import { parseRule } from './recurrence/rule.ts';
import { DAY_MS, MAX_TIME, MIN_TIME } from './time/wall-time.ts';

/** Instants, both inclusive. `end` is null if the span is unbounded. */
export interface TimeSpan {
  start: number;
  end: number | null;
}

/**
 * Returns a span that contains every occurrence of `event`, however its TZIDs resolve.
 * An override or a higher SEQUENCE outside a window still affects the occurrences inside it, so if the span
 * of any event of a UID overlaps the window, expand all events of that UID.
 */
export function getEventSpan(event: CalendarEvent): TimeSpan {
  const { start, recurrenceId, rules, rdates } = event;
  const durationMs = getMaxDurationMs(event);
  let minWallTime = Math.min(start.wall, recurrenceId?.wall ?? start.wall);
  let maxWallTime = Math.max(start.wall, recurrenceId?.wall ?? start.wall) + durationMs;
  for (const period of rdates ?? []) {
    minWallTime = Math.min(minWallTime, period.start.wall - DAY_MS);
    maxWallTime = Math.max(
      maxWallTime,
      period.start.wall + 2 * DAY_MS + Math.max(durationMs, getMaxDurationMs(period)),
    );
  }
  for (const rule of rules ?? [])
    maxWallTime = Math.max(maxWallTime, getLastStartBound(event, rule) + durationMs);
  const marginMs = start.zone === 'UTC' && !recurrenceId ? 0 : DAY_MS;
  const isUnbounded = event.thisAndFuture || maxWallTime + marginMs > MAX_TIME;
  return {
    start: Math.min(MAX_TIME, Math.max(MIN_TIME, minWallTime - marginMs)),
    end: isUnbounded ? null : maxWallTime + marginMs,
  };
}

/** Returns an upper bound on the duration of the period in any zone. */
function getMaxDurationMs({ start, end, duration }: EventPeriod): number {
  const wallDurationMs = end ? end.wall - start.wall : duration ? duration.days * DAY_MS + duration.ms : 0;
  if (start.date) return Math.max(1, Math.ceil(wallDurationMs / DAY_MS)) * DAY_MS;
  return Math.max(0, wallDurationMs + (end?.zone && end.zone !== start.zone ? 2 * DAY_MS : 0));
}

function getLastStartBound({ start, uid }: CalendarEvent, ruleText: string): number {
  const rule = parseRule(ruleText);
  if (rule.until) return rule.until.wall + DAY_MS;
  try {
    return (
      new Recurrence(rule, start.wall, uid, { isAllDay: !!start.date }).getLastTime() ??
      Number.POSITIVE_INFINITY
    );
  } catch (error) {
    if (error instanceof FeedError) return Number.POSITIVE_INFINITY;
    throw error;
  }
}
