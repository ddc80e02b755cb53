import { DAY_MS, formatDate, formatInstant, getIanaZone, type Zone } from '@calbus/ical';
import type { Period } from '@calbus/protocol';

export const addDays = (date: string, dayCount: number): string =>
  formatDate(Date.parse(date) + dayCount * DAY_MS);

/** Returns a month such as 2026-03. */
export const getMonth = (date: string): string => date.slice(0, 7);

export function addMonths(month: string, monthCount: number): string {
  const start = new Date(`${month}-01`);
  return getMonth(formatDate(start.setUTCMonth(start.getUTCMonth() + monthCount)));
}

/** Returns the months that the period touches. */
export function listMonths({ from, to }: Period): string[] {
  const months: string[] = [];
  for (let month = getMonth(from); `${month}-01` < to; month = addMonths(month, 1)) months.push(month);
  return months;
}

export const formatEpochSeconds = (epochSeconds: number): string => formatInstant(epochSeconds * 1000);

export const containsDate = ({ from, to }: Period, date: string): boolean => from <= date && date < to;

/** Returns the union of `periods` as disjoint periods in chronological order. */
export function mergePeriods(periods: Period[]): Period[] {
  const mergedPeriods: Period[] = [];
  for (const { from, to } of periods.toSorted((a, b) => Date.parse(a.from) - Date.parse(b.from))) {
    const lastPeriod = mergedPeriods.at(-1);
    if (!lastPeriod || lastPeriod.to < from) mergedPeriods.push({ from, to });
    else if (lastPeriod.to < to) lastPeriod.to = to;
  }
  return mergedPeriods;
}

export interface LocalDay {
  date: string;
  start: number;
  end: number;
}

/** The days of some disjoint, sorted `periods` in `timeZone`. A day is not always 24 hours long. */
export class LocalDays {
  readonly periods: Period[];
  readonly timeZone: string;
  readonly #zone: Zone;
  readonly #days: LocalDay[] = [];

  constructor(periods: Period[], timeZone: string) {
    this.periods = periods;
    this.timeZone = timeZone;
    this.#zone = getIanaZone(timeZone);
    for (const { from, to } of periods) {
      let start = this.parseInstant(from);
      for (let date = from; date < to;) {
        const nextDate = addDays(date, 1);
        const end = this.parseInstant(nextDate);
        // A zone that crosses the date line skips a day.
        if (end > start) this.#days.push({ date, start, end });
        [date, start] = [nextDate, end];
      }
    }
  }

  /** Returns the epoch seconds of a UTC timestamp, or of the local start of a date. */
  parseInstant(dateOrTimestamp: string): number {
    const timeMs = Date.parse(dateOrTimestamp);
    return (dateOrTimestamp.endsWith('Z') ? timeMs : this.#zone.toInstant(timeMs)) / 1000;
  }

  /** Returns the local date of a UTC timestamp, and a date unchanged. */
  toLocalDate(dateOrTimestamp: string): string {
    return dateOrTimestamp.endsWith('Z')
      ? formatDate(this.#zone.toWallTime(Date.parse(dateOrTimestamp)))
      : dateOrTimestamp;
  }

  /** A zero-length span overlaps the day that contains `start`. */
  getOverlappingDays(start: number, end: number): LocalDay[] {
    const lastSecond = Math.max(start, end - 1);
    const days: LocalDay[] = [];
    for (
      let index = this.#findDayIndex(start), day = this.#days[index];
      day && day.start <= lastSecond;
      day = this.#days[++index]
    )
      days.push(day);
    return days;
  }

  /** Returns the dates within `period` that the span overlaps. */
  getDatesInPeriod(start: number, end: number, period: Period): string[] {
    return this.getOverlappingDays(start, end).flatMap(({ date }) =>
      containsDate(period, date) ? date : [],
    );
  }

  /** Returns the index of the first day that ends after `instant`. */
  #findDayIndex(instant: number): number {
    let [low, high] = [0, this.#days.length];
    while (low < high) {
      const middle = (low + high) >>> 1;
      if ((this.#days[middle] as LocalDay).end <= instant) low = middle + 1;
      else high = middle;
    }
    return low;
  }
}
