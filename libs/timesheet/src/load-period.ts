import type { LockWithLineItems, Period } from '@calbus/protocol';
import type { CalculationContext } from './calculation-context.ts';
import { omitSampleCalendars, selectTimeZone } from './calendars.ts';
import { type LoadedWorkItems, loadWorkItems } from './load-work-items.ts';
import { addDays, formatEpochSeconds, LocalDays, mergePeriods } from './local-days.ts';
import { NameNormalizer } from './name-normalizer.ts';
import type { OccurrenceReader } from './occurrence-reader.ts';
import { ReviewList } from './review/review-list.ts';
import { findContractPeriods } from './terms/contracts.ts';
import type { TimesheetRequest } from './timesheet-request.ts';
import { isBillable, type Span, type WorkItem } from './work-item.ts';

/** An adjustment can extend an occurrence to 24 hours, which spans three dates if the second is a 23-hour day. */
const ADJUSTMENT_LOOKBACK_DAYS = 2;
const MAX_LOOKBACK_DAYS = 366;

function createContext(
  request: TimesheetRequest,
  requiredPeriods: Period[],
  lookbackDays: number,
): CalculationContext {
  const { from, to, settings, userId = '', decisions = new Map(), now = new Date() } = request;
  const calendars = omitSampleCalendars(request.calendars ?? []);
  const calendarIds = new Set(calendars.map(({ id }) => id));
  const periods = requiredPeriods.map((period) => ({
    from: addDays(period.from, -lookbackDays - ADJUSTMENT_LOOKBACK_DAYS),
    to: period.to,
  }));
  return {
    period: { from, to },
    settings,
    calendars,
    days: new LocalDays(mergePeriods(periods), selectTimeZone(settings.timeZone, calendars)),
    nameNormalizer: new NameNormalizer(settings),
    reviewList: new ReviewList(userId, decisions),
    nowSeconds: now.getTime() / 1000,
    isCalendarAbsent: (calendarId) => request.calendars !== undefined && !calendarIds.has(calendarId),
  };
}

/** Returns the current days of the billed occurrences that are now partly or entirely outside the loaded `days`. */
async function findMovedPeriods(
  locks: LockWithLineItems[],
  { workItems, meetingIndex }: LoadedWorkItems,
  days: LocalDays,
): Promise<Period[]> {
  if (locks.length === 0) return [];
  const loadedSpans = days.periods.map(
    ({ from, to }): Span => [days.parseInstant(from), days.parseInstant(to)],
  );
  const toDate = (instant: number): string => days.toLocalDate(formatEpochSeconds(instant));
  const workItemsByKey = new Map(workItems.map((item) => [item.key, item]));

  function getUnloadedPeriod({ start, end }: WorkItem): Period | undefined {
    const lastSecond = Math.max(start, end - 1);
    const isLoaded = loadedSpans.some(([from, to]) => from <= start && lastSecond < to);
    if (isLoaded || end - start > MAX_LOOKBACK_DAYS * 86_400) return undefined;
    return { from: toDate(start), to: addDays(toDate(lastSecond), 1) };
  }

  const periods: Period[] = [];
  for (const { entry } of locks.flatMap(({ lines }) => lines)) {
    const { occurrence, billedMinutes } = entry;
    if (!occurrence || billedMinutes === 0) continue;
    const match = await meetingIndex.findMeeting(occurrence);
    const workItem = match && workItemsByKey.get(match.meeting[0].key);
    const period = match
      ? workItem && getUnloadedPeriod(workItem)
      : await meetingIndex.findPeriodElsewhere(occurrence);
    if (period) periods.push(period);
  }
  return periods;
}

/** Returns the current days of the billed manual entries whose `date` has changed. */
function findMovedManualPeriods({ locks = [], manualEntries = [] }: TimesheetRequest): Period[] {
  const datesById = new Map<string | null, string>(manualEntries.map(({ id, date }) => [id, date]));
  return locks
    .flatMap(({ lines }) => lines)
    .flatMap(({ entry }) => {
      const date = datesById.get(entry.manualEntryId);
      return date && date !== entry.date ? { from: date, to: addDays(date, 1) } : [];
    });
}

/**
 * Loads the work items of the period, of the locked periods, of the retainers' months, of the days to which billed
 * occurrences have moved, and of the days before each. Rounding and credits apply to an occurrence as a whole, so its
 * time in a period can depend on the time allocated to it earlier.
 */
export async function loadPeriod(
  request: TimesheetRequest,
  readOccurrences: OccurrenceReader,
): Promise<LoadedWorkItems & { context: CalculationContext }> {
  const { locks = [], settings } = request;
  const requiredPeriods: Period[] = [
    request,
    ...locks.map(({ lock }) => lock),
    ...findContractPeriods(request),
    ...findMovedManualPeriods(request),
  ];

  async function loadWithLookback(lookbackDays: number) {
    const context = createContext(request, requiredPeriods, lookbackDays);
    return { context, ...(await loadWorkItems(request, readOccurrences, context)) };
  }

  let initialResult = await loadWithLookback(1);
  const movedPeriods = await findMovedPeriods(locks, initialResult, initialResult.context.days);
  if (movedPeriods.length > 0) {
    requiredPeriods.push(...mergePeriods(movedPeriods));
    initialResult = await loadWithLookback(1);
  }
  const { context, workItems } = initialResult;
  const clientsRoundedPerEntry = new Set(
    settings.clients.filter(({ rounding }) => rounding?.per === 'entry').map(({ name }) => name),
  );
  const dependentItems = workItems.filter(
    (item) => isBillable(item) && (locks.length > 0 || clientsRoundedPerEntry.has(item.client)),
  );
  let lookbackSeconds = 0;
  for (const { from } of mergePeriods(requiredPeriods)) {
    const periodStart = context.days.parseInstant(from);
    for (const { start, end } of dependentItems)
      if (end > periodStart) lookbackSeconds = Math.max(lookbackSeconds, periodStart - start);
  }
  // The shortest day has 23 hours.
  if (lookbackSeconds <= 23 * 3600) return initialResult;
  return loadWithLookback(Math.min(Math.ceil(lookbackSeconds / 86_400) + 1, MAX_LOOKBACK_DAYS));
}
