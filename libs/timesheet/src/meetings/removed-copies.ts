import type { CalculationContext } from '../calculation-context.ts';
import type { Removal } from '../occurrence-reader.ts';
import type { MeetingCopy } from './meeting-copies.ts';

const getAgeingIdPrefix = (calendarId: string): string => `vanished_${calendarId}`;

/** Returns undefined until `keepPast` is set or a question about the calendar has been answered. */
function isRollingFeed(
  calendarId: string,
  { calendars, reviewList }: CalculationContext,
): boolean | undefined {
  const keepPast = calendars.find(({ id }) => id === calendarId)?.keepPast;
  if (typeof keepPast === 'boolean') return keepPast;
  const prefix = `${getAgeingIdPrefix(calendarId)}-`;
  const answers = [...reviewList.decisions].filter(([id]) => id.startsWith(prefix));
  // A feed that dropped one old event is rolling, even if the user deleted another.
  return answers.length === 0 ? undefined : answers.some(([, decision]) => decision === 'count');
}

/** Returns undefined if the time counts without a question, because the feed is known to be a rolling window. */
export type RemovalQuestionFactory = (calendarId: string, removal: Removal) => MeetingCopy['question'];

export function createRemovalQuestionFactory(context: CalculationContext): RemovalQuestionFactory {
  const { reviewList } = context;
  const isRollingByCalendar = new Map<string, boolean | undefined>();
  return (calendarId, removal) => {
    const isDeleted = removal.cause === 'deleted';
    const id = reviewList.createId(isDeleted ? 'removed' : getAgeingIdPrefix(calendarId), [
      calendarId,
      removal.id,
    ]);
    const isRolling =
      !isDeleted &&
      isRollingByCalendar.getOrInsertComputed(calendarId, () => isRollingFeed(calendarId, context));
    const isDecided = reviewList.decisions.has(id);
    if ((isRolling || removal.cause === 'aged') && !isDecided) return undefined;
    return {
      id,
      code: isDeleted || (isRolling === false && !isDecided) ? 'removed_time' : 'vanished_time',
      isCounted: reviewList.isCounted(id, isRolling === undefined && removal.cause === 'likely_aged'),
    };
  };
}
