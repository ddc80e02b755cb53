import { type Timesheet, type TimesheetEntry, type TimesheetSettings, WEEKDAYS } from '@calbus/protocol';
import { sumBy } from '@calbus/timesheet';

const WORKING_HOUR_COUNT = 10;
const HOURS = Array.from({ length: 24 }, (_, hour) => hour);

/**
 * Returns a predicate that is true on a day off, and outside the consecutive hours in which most entries start.
 * Those hours are measured, because `timeZone` defaults to UTC.
 */
export function createOffHoursPredicate(
  { entries, timeZone }: Timesheet,
  { workingDays }: TimesheetSettings,
): (entry: Pick<TimesheetEntry, 'date' | 'start'>) => boolean {
  const hourFormat = new Intl.DateTimeFormat('en', { timeZone, hour: 'numeric', hourCycle: 'h23' });
  const hoursByStart = new Map<string, number>();
  const getHour = (start: string): number =>
    hoursByStart.getOrInsertComputed(start, () => Number(hourFormat.format(Date.parse(start))));
  const workingWeekdays = new Set(workingDays.map((weekday) => WEEKDAYS.indexOf(weekday)));
  const isWorkingDay = (date: string): boolean => workingWeekdays.has(new Date(date).getUTCDay());
  const isInWindow = (hour: number, firstHour: number): boolean =>
    (hour - firstHour + 24) % 24 < WORKING_HOUR_COUNT;

  const startsByHour = Map.groupBy(
    entries.flatMap(({ date, start }) => (start && isWorkingDay(date) ? start : [])),
    getHour,
  );
  const startCounts = HOURS.map((firstHour) =>
    sumBy(startsByHour, ([hour, starts]) => (isInWindow(hour, firstHour) ? starts.length : 0)),
  );
  const firstHour = startCounts.indexOf(Math.max(...startCounts));
  return ({ date, start }) =>
    !isWorkingDay(date) || (start?.endsWith('Z') === true && !isInWindow(getHour(start), firstHour));
}
