import { DAY_MS } from '@calbus/ical';
import { WEEKDAYS } from '@calbus/protocol';
import type { CalculationContext } from './calculation-context.ts';
import { createTooManyEntriesError, MAX_ENTRIES } from './entry-limit.ts';
import { formatEpochSeconds } from './local-days.ts';
import { compareByOverlapPriority, type DaySegment, type WorkItem } from './work-item.ts';

/** Returns one segment per work item and local day, in `compareByOverlapPriority` order and then by date. */
export function splitAtMidnight(workItems: WorkItem[], { days, settings }: CalculationContext): DaySegment[] {
  const workingWeekdays = new Set(settings.workingDays.map((weekday) => WEEKDAYS.indexOf(weekday)));
  const isWorkingDay = (dateMs: number): boolean => workingWeekdays.has(new Date(dateMs).getUTCDay());
  const toDateMs = (instant: number): number => Date.parse(days.toLocalDate(formatEpochSeconds(instant)));

  /** An all-day event that covers no working day, such as a weekend workshop, counts all of its days. */
  function countsWorkingDaysOnly({ secondsPerDay, start, end }: WorkItem): boolean {
    if (secondsPerDay === null) return false;
    const startMs = toDateMs(start);
    const endMs = toDateMs(Math.min(end, start + 8 * 86_400));
    for (let dateMs = startMs; dateMs < endMs; dateMs += DAY_MS) if (isWorkingDay(dateMs)) return true;
    return false;
  }

  const segments: DaySegment[] = [];
  for (const workItem of workItems.toSorted(compareByOverlapPriority)) {
    const skipsDaysOff = countsWorkingDaysOnly(workItem);
    for (const day of days.getOverlappingDays(workItem.start, workItem.end)) {
      if (skipsDaysOff && !isWorkingDay(Date.parse(day.date))) continue;
      const start = Math.max(workItem.start, day.start);
      const end = Math.min(workItem.end, day.end);
      segments.push({
        id: `${day.date}/${workItem.key}`,
        workItem,
        date: day.date,
        start,
        end,
        durationSeconds: workItem.secondsPerDay ?? end - start,
        allocatedSeconds: 0,
        allocatedSpans: [],
        billedSeconds: 0,
        isAlreadyBilled: false,
      });
    }
    if (segments.length > MAX_ENTRIES)
      throw createTooManyEntriesError(segments.map((segment) => segment.workItem.occurrence));
  }
  return segments;
}
