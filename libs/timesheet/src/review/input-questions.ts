import type { StaleCalendar } from '@calbus/protocol';
import type { CalculationContext } from '../calculation-context.ts';

const STALE_REASON_TEXTS: Record<StaleCalendar['reason'], string> = {
  never_synced: 'has not been read yet',
  failing: 'could not be read',
  outdated: 'was last read before this period ended',
};

/** Adds the questions about inputs as a whole. They concern no particular time, so either decision accepts the totals. */
export function reviewInputs(
  staleCalendars: StaleCalendar[],
  { reviewList, settings, days, period }: CalculationContext,
): void {
  for (const { calendarId, name, reason, lastSuccessAt } of staleCalendars) {
    reviewList.addQuestion({
      // Accepting stale data for one period says nothing about a later one.
      id: reviewList.createId('stale', [calendarId, lastSuccessAt, period.to]),
      code: 'stale_calendar',
      client: null,
      isCounted: true,
      calendarId,
      detail: `The calendar "${name}" ${STALE_REASON_TEXTS[reason]}, so time may be missing or out of date.`,
    });
  }
  if (settings.timeZone && settings.timeZone !== days.timeZone) {
    reviewList.addQuestion({
      id: reviewList.createId('zone', [settings.timeZone, days.timeZone]),
      code: 'invalid_time_zone',
      client: null,
      isCounted: true,
      detail: `The time zone "${settings.timeZone}" is not an IANA name, so days are split in ${days.timeZone}. Choose a zone in the settings.`,
    });
  }
}
