import { DAY_MS, YEAR_MS } from '../time/wall-time.ts';
import { type CalendarMonth, type CalendarYear, computeCalendarYear } from './calendar-year.ts';

const SYNODIC_MONTH_MS = 29.530588 * DAY_MS;
/** Shorter than any year. */
const BUCKET_MS = 128 * DAY_MS;

/** These differ from the Gregorian calendar only in year numbering. */
const GREGORIAN_NAMES = /^(GREGORIAN|GREGORY|ISO8601|BUDDHIST|JAPANESE|ROC)$/;
const ALIASES = new Map([
  ['ISLAMICC', 'ISLAMIC-CIVIL'],
  ['ETHIOPIC-AMETE-ALEM', 'ETHIOAA'],
]);

/** Returns the canonical name of an RSCALE value, or undefined if Node does not support that calendar. */
export function normalizeRscale(rscale: string): string | undefined {
  if (GREGORIAN_NAMES.test(rscale)) return 'GREGORIAN';
  const name = ALIASES.get(rscale) ?? rscale;
  return Intl.supportedValuesOf('calendar').includes(name.toLowerCase()) ? name : undefined;
}

const calendarSystemsByName = new Map<string, CalendarSystem>();

export function getCalendarSystem(name = 'GREGORIAN'): CalendarSystem {
  return calendarSystemsByName.getOrInsertComputed(name, () => new CalendarSystem(name));
}

/** The years and months of an RFC 7529 calendar system, computed on demand and cached. */
export class CalendarSystem {
  readonly #calendarId: string;
  readonly #meanYearMs: number;
  /** Maps a bucket index to the year that contains the bucket's first day. */
  readonly #yearsByBucket = new Map<number, CalendarYear>();

  constructor(name: string) {
    this.#calendarId = name === 'GREGORIAN' ? 'iso8601' : name.toLowerCase();
    this.#meanYearMs = name.startsWith('ISLAMIC') ? 12 * SYNODIC_MONTH_MS : YEAR_MS;
  }

  getYearAt(wallTime: number): CalendarYear {
    const bucketIndex = Math.floor(wallTime / BUCKET_MS);
    const year = this.#getBucketYear(bucketIndex);
    return wallTime < year.end ? year : this.#getBucketYear(bucketIndex + 1);
  }

  getMonthAt(wallTime: number): CalendarMonth {
    return this.getYearAt(wallTime).months.find(({ end }) => wallTime < end) as CalendarMonth;
  }

  /** Returns the number of years that start in the wall time range (`from`, `to`]. */
  countYearsBetween(from: number, to: number): number {
    return Math.round((this.getYearAt(to).start - this.getYearAt(from).start) / this.#meanYearMs);
  }

  countMonthsBetween(from: number, to: number): number {
    if (/^(chinese|dangi|hebrew)$/.test(this.#calendarId))
      return Math.round((this.getMonthAt(to).start - this.getMonthAt(from).start) / SYNODIC_MONTH_MS);
    const getMonthNumber = (wallTime: number) => this.getMonthAt(wallTime).code as number;
    return (
      this.countYearsBetween(from, to) * this.getYearAt(from).months.length +
      getMonthNumber(to) -
      getMonthNumber(from)
    );
  }

  #getBucketYear(bucketIndex: number): CalendarYear {
    let year = this.#yearsByBucket.get(bucketIndex);
    if (!year) {
      year = computeCalendarYear(this.#calendarId, bucketIndex * BUCKET_MS);
      for (let index = Math.ceil(year.start / BUCKET_MS); index * BUCKET_MS < year.end; index++)
        this.#yearsByBucket.set(index, year);
    }
    return year;
  }
}
