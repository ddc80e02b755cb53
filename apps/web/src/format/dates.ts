import { getFirstWeekday } from '@calbus/protocol/first-weekday';
import { Temporal } from 'temporal-polyfill';

// Dates are ISO 8601 strings, such as 2026-03-01, which sort lexicographically and need no URL encoding.

export const getToday = (timeZone?: string): string => Temporal.Now.plainDateISO(timeZone).toString();

export const addToDate = (date: string, duration: Temporal.DurationLike): string =>
  Temporal.PlainDate.from(date).add(duration).toString();

export const getStartOfMonth = (date: string): string => `${date.slice(0, 8)}01`;

/** The ISO weekday on which weeks start in the browser's preferred locale, even if that is not an English one. */
export const FIRST_WEEKDAY = getFirstWeekday(navigator.language);

export const getStartOfWeek = (date: string): string =>
  addToDate(date, { days: -((Temporal.PlainDate.from(date).dayOfWeek - FIRST_WEEKDAY + 7) % 7) });

export const countDaysBetween = (from: string, to: string): number =>
  Temporal.PlainDate.from(from).until(to).days;

export const listDatesInRange = (from: string, to: string): string[] =>
  Array.from({ length: countDaysBetween(from, to) }, (_, days) => addToDate(from, { days }));

/** Validates a URL parameter. Returns `text` if it is a valid YYYY-MM-DD date, otherwise undefined. */
export function parseDateParam(text: string | undefined): string | undefined {
  return text && /^\d{4}-\d\d-\d\d$/.test(text) && new Date(text).toJSON()?.startsWith(text)
    ? text
    : undefined;
}
