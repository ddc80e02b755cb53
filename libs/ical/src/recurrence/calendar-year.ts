import { DAY_MS } from '../time/wall-time.ts';

/** The wall times of a range's first day and of the day after its last. */
export interface DayRange {
  start: number;
  end: number;
}

export interface CalendarMonth extends DayRange {
  /** The BYMONTH value: a number, or a string such as `5L` for a leap month. */
  code: number | string;
}

export interface CalendarYear extends DayRange {
  months: CalendarMonth[];
}

/** Returns the year that contains `wallTime` in the calendar with the CLDR identifier `calendarId`. */
export function computeCalendarYear(calendarId: string, wallTime: number): CalendarYear {
  const months = getTemporalMonths(calendarId, wallTime) ?? getIntlMonths(calendarId, wallTime);
  return { start: (months[0] as CalendarMonth).start, end: (months.at(-1) as CalendarMonth).end, months };
}

/** Returns undefined where Temporal rejects the calendar or is less accurate than Intl. */
function getTemporalMonths(calendarId: string, wallTime: number): CalendarMonth[] | undefined {
  if (calendarId === 'islamic' || calendarId === 'islamic-rgsa') return undefined;
  const date = Temporal.Instant.fromEpochMilliseconds(wallTime)
    .toZonedDateTimeISO('UTC')
    .toPlainDate()
    .withCalendar(calendarId);
  // Temporal matches the published almanacs from 1900 to 2100, where Intl is a day off in some years.
  // Outside that range Temporal only approximates the new moons, and Intl computes them astronomically.
  const isChineseOrDangi = calendarId === 'chinese' || calendarId === 'dangi';
  if (isChineseOrDangi && (date.year < 1900 || date.year > 2100)) return undefined;
  return Array.from({ length: date.monthsInYear }, (_, monthIndex) => {
    const firstDay = date.with({ month: monthIndex + 1, day: 1 });
    const start = firstDay.toZonedDateTime('UTC').epochMilliseconds;
    const monthNumber = Number.parseInt(firstDay.monthCode.slice(1), 10);
    const code = firstDay.monthCode.endsWith('L') ? `${monthNumber}L` : monthNumber;
    return { start, end: start + firstDay.daysInMonth * DAY_MS, code };
  });
}

/** Shorter than any year. */
const SEARCH_STEP_MS = 128 * DAY_MS;

const formatsByCalendarId = new Map<string, Intl.DateTimeFormat>();

/** Intl exposes the day of the month but not the month's length, so this iterates backwards from the year's end. */
function getIntlMonths(calendarId: string, wallTime: number): CalendarMonth[] {
  const { year } = getIntlDate(calendarId, wallTime);
  let dayInNextYear = wallTime;
  while (getIntlDate(calendarId, dayInNextYear).year === year) dayInNextYear += SEARCH_STEP_MS;
  const months: (DayRange & { monthNumber: number })[] = [];
  for (let end = dayInNextYear; ;) {
    const date = getIntlDate(calendarId, end - DAY_MS);
    const start = end - Math.max(1, date.day) * DAY_MS;
    if (date.year === year) months.unshift({ start, end, monthNumber: date.month });
    else if (start <= wallTime) break;
    end = start;
  }
  // A leap month repeats the number of the preceding month.
  const leapIndex = months.findIndex(
    ({ monthNumber }, index) => monthNumber === months[index - 1]?.monthNumber,
  );
  return months.map(({ start, end }, index) => ({
    start,
    end,
    code: index === leapIndex ? `${index}L` : leapIndex >= 0 && index > leapIndex ? index : index + 1,
  }));
}

function getIntlDate(calendarId: string, wallTime: number): { year: string; month: number; day: number } {
  const format = formatsByCalendarId.getOrInsertComputed(
    calendarId,
    (calendar) =>
      new Intl.DateTimeFormat('en', {
        calendar,
        timeZone: 'UTC',
        year: 'numeric',
        month: 'numeric',
        day: 'numeric',
      }),
  );
  const parts = Object.fromEntries(format.formatToParts(wallTime).map(({ type, value }) => [type, value]));
  return {
    year: `${parts.relatedYear ?? parts.year}`,
    month: Number.parseInt(`${parts.month}`, 10),
    day: Number(parts.day),
  };
}
