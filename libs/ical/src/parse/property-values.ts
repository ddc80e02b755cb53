import type { Conference, EventPeriod, EventTime, Person } from '../event.ts';
import { isMidnight } from '../time/wall-time.ts';
import type { ContentLine } from './content-line.ts';
import type { PropertyParameters } from './line-header.ts';
import { unescapeText } from './unescape-text.ts';
import { parseDuration, parseTime } from './values.ts';

export const normalizeKeyword = (value: string) => value.trim().toUpperCase();

/** Converts a midnight DATE-TIME with VALUE=DATE to a date. */
export function applyValueType(time: EventTime, { VALUE }: PropertyParameters): EventTime {
  const isDate = !time.date && VALUE?.toUpperCase() === 'DATE' && isMidnight(time.wall);
  return isDate ? { wall: time.wall, date: true } : time;
}

export function parseTimeProperty(property: ContentLine): EventTime | undefined {
  const { value, parameters } = property;
  const time = parseTime(value, parameters.TZID);
  if (time) return applyValueType(time, parameters);
  const repairedProperty = repairUnquotedTzid(property);
  return repairedProperty && parseTimeProperty(repairedProperty);
}

/**
 * Exchange does not quote a TZID such as "(UTC+01:00) Amsterdam", so its colon is parsed as the value
 * separator. Returns the line with the full TZID, or undefined if it has no such TZID.
 */
export function repairUnquotedTzid({ name, value, parameters }: ContentLine): ContentLine | undefined {
  const colonIndex = value.lastIndexOf(':');
  if (!parameters.TZID || colonIndex < 0 || /^\s*\d{4}-?\d\d-?\d\d/.test(value)) return undefined;
  const TZID = `${parameters.TZID}:${unescapeText(value.slice(0, colonIndex))}`;
  return { name, value: value.slice(colonIndex + 1), parameters: { ...parameters, TZID } };
}

export function parsePeriod(text: string, tzid: string | undefined): EventPeriod | undefined {
  const [startText = '', endText] = text.split('/', 2);
  const start = parseTime(startText, tzid);
  if (!start || endText === undefined) return start && { start };
  const end = parseTime(endText, tzid);
  if (end) return { start, end };
  const duration = parseDuration(endText);
  return duration && { start, duration };
}

export function parsePerson({ value, parameters }: ContentLine): Person {
  const address = value.trim();
  const email = /^mailto:/i.test(address) ? address.slice(7).trim() : /^[^:]+@/.test(address) ? address : '';
  return { email: email || parameters.EMAIL || null, name: parameters.CN || null };
}

/** A URI has no escapes, but some producers escape it as they do text. */
export const parseUri = (value: string): string => unescapeText(value).trim();

/** Returns one conference for each URL, since a vendor property can repeat CONFERENCE without its label. */
export function mergeConferences(conferences: Conference[]): Conference[] {
  const conferencesByUrl = new Map<string, Conference>();
  for (const conference of conferences)
    if (!conferencesByUrl.get(conference.url)?.label) conferencesByUrl.set(conference.url, conference);
  return [...conferencesByUrl.values()];
}
