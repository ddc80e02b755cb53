import type { Period, TimesheetSettings } from '@calbus/protocol';
import type { TimesheetCalendar } from './calendars.ts';
import type { LocalDays } from './local-days.ts';
import type { NameNormalizer } from './name-normalizer.ts';
import type { ReviewList } from './review/review-list.ts';

export interface CalculationContext {
  period: Period;
  settings: TimesheetSettings;
  calendars: TimesheetCalendar[];
  /** The period and the locked periods, each with some preceding days. */
  days: LocalDays;
  nameNormalizer: NameNormalizer;
  reviewList: ReviewList;
  nowSeconds: number;
  /** True for a calendar that was deleted, or a sample beside a real calendar. */
  isCalendarAbsent(calendarId: string): boolean;
}
