import { LRUCache } from 'lru-cache';
import type { EventTime } from '../event.ts';
import { parseTime } from '../parse/values.ts';
import { DAY_MS, formatInstant, HOUR_MS, MINUTE_MS, SECOND_MS, WEEK_MS, YEAR_MS } from '../time/wall-time.ts';
import { quoteValue } from '../warnings.ts';
import { normalizeRscale } from './calendar-system.ts';

/** The period length of each frequency; the mean length for MONTHLY and YEARLY. */
export const PERIOD_MS = {
  SECONDLY: SECOND_MS,
  MINUTELY: MINUTE_MS,
  HOURLY: HOUR_MS,
  DAILY: DAY_MS,
  WEEKLY: WEEK_MS,
  MONTHLY: YEAR_MS / 12,
  YEARLY: YEAR_MS,
};

export const WEEKDAYS = ['MO', 'TU', 'WE', 'TH', 'FR', 'SA', 'SU'];

export interface Rule {
  freq: keyof typeof PERIOD_MS;
  interval: number;
  count?: number;
  until?: EventTime;
  bySecond?: number[];
  byMinute?: number[];
  byHour?: number[];
  byDay?: string[];
  byMonthDay?: number[];
  byYearDay?: number[];
  byWeekNo?: number[];
  /** An RFC 7529 leap month is a string, such as `5L`. */
  byMonth?: (number | string)[];
  bySetPos?: number[];
  wkst?: string;
  rscale?: string;
  skip?: 'OMIT' | 'BACKWARD' | 'FORWARD';
}

export const isGregorian = ({ rscale = 'GREGORIAN' }: Partial<Rule>): boolean => rscale === 'GREGORIAN';

export class RuleError extends Error {}

/** The Rule key, minimum and maximum of each numeric list. Zero is invalid where the minimum is negative. */
const NUMBER_LISTS = {
  BYSECOND: ['bySecond', 0, 60],
  BYMINUTE: ['byMinute', 0, 59],
  BYHOUR: ['byHour', 0, 23],
  BYMONTHDAY: ['byMonthDay', -31, 31],
  BYYEARDAY: ['byYearDay', -366, 366],
  BYWEEKNO: ['byWeekNo', -53, 53],
  BYSETPOS: ['bySetPos', -366, 366],
} as const;

/** Throws a RuleError. Calls `onIgnored` for each part that is dropped without invalidating the rule. */
function parseRuleParts(text: string, onIgnored: (message: string) => void): Rule {
  const rule: Partial<Rule> = { interval: 1 };
  const values = new Map<string, string | undefined>();
  for (const part of text
    .toUpperCase()
    .replace(/[\s\\]/g, '')
    .replace(/^RRULE:/, '')
    .split(';')) {
    const [name = '', value] = part.split('=', 2);
    if (!part || value === '' || name.startsWith('X-')) continue;
    if ((values.get(name) ?? value) !== value)
      onIgnored(`${quoteValue(name)} is repeated. The last value is used.`);
    values.set(name, value);
    if (value === undefined || !addPart(rule, name, value))
      onIgnored(`the part ${quoteValue(part)} was ignored.`);
  }
  if (!rule.freq) throw new RuleError('FREQ is missing.');
  if (rule.byMonth?.some((month) => typeof month === 'string' || month > 12) && isGregorian(rule))
    throw new RuleError('BYMONTH must be from 1 to 12 in the Gregorian calendar.');
  if (rule.skip && !rule.rscale) {
    onIgnored('SKIP was ignored, because it requires RSCALE.');
    delete rule.skip;
  }
  return rule as Rule;
}

function addPart(rule: Partial<Rule>, name: string, value: string): boolean {
  const throwInvalidValue = (): never => {
    throw new RuleError(`${name} cannot be ${quoteValue(value)}.`);
  };
  const requireMatch = (pattern: RegExp, item = value) => (pattern.test(item) ? item : throwInvalidValue());
  const parseList = <Item>(parseItem: (item: string) => Item) => {
    const items = [...new Set(value.split(',').filter(Boolean).map(parseItem))];
    return items.length ? items : throwInvalidValue();
  };

  if (name === 'FREQ')
    rule.freq = Object.hasOwn(PERIOD_MS, value) ? (value as Rule['freq']) : throwInvalidValue();
  // Some producers write 0 for an unset interval.
  else if (name === 'INTERVAL') rule.interval = Number(requireMatch(/^\+?\d{1,9}$/)) || 1;
  else if (name === 'COUNT') {
    // Some producers write 0 or -1 for a rule without a count.
    if (Number(requireMatch(/^[+-]?\d{1,15}$/)) <= 0) return false;
    rule.count = Number(value);
  } else if (name === 'UNTIL') rule.until = parseTime(value) ?? throwInvalidValue();
  else if (name === 'WKST') rule.wkst = WEEKDAYS.includes(value) ? value : throwInvalidValue();
  else if (name === 'RSCALE') rule.rscale = normalizeRscale(value) ?? throwInvalidValue();
  else if (name === 'SKIP') rule.skip = requireMatch(/^(OMIT|BACKWARD|FORWARD)$/) as 'OMIT';
  else if (name === 'BYDAY')
    rule.byDay = parseList((item) =>
      requireMatch(/^([+-]?(0?[1-9]|[1-4]\d|5[0-3]))?(MO|TU|WE|TH|FR|SA|SU)$/, item).replace(
        /^\+?0?|(?<=-)0/g,
        '',
      ),
    ).sort();
  else if (name === 'BYMONTH')
    rule.byMonth = parseList((item) => {
      const month = Number.parseInt(requireMatch(/^(0?[1-9]|1[0-3])L?$/, item), 10);
      return item.endsWith('L') ? `${month}L` : month;
    }).sort((a, b) => Number.parseInt(`${a}`, 10) - Number.parseInt(`${b}`, 10));
  else if (Object.hasOwn(NUMBER_LISTS, name)) {
    const [key, min, max] = NUMBER_LISTS[name as keyof typeof NUMBER_LISTS];
    rule[key] = parseList((item) => {
      const number = Number(requireMatch(/^[+-]?\d+$/, item));
      return number < min || number > max || (number === 0 && min < 0) ? throwInvalidValue() : number;
    }).sort((a, b) => a - b);
  } else return false;
  return true;
}

function formatRule({ freq, interval, until, wkst, ...parts }: Rule): string {
  const formattedParts = Object.entries(parts).map(([key, value]) => `${key.toUpperCase()}=${value}`);
  if (interval !== 1) formattedParts.push(`INTERVAL=${interval}`);
  if (wkst && wkst !== 'MO') formattedParts.push(`WKST=${wkst}`);
  if (until)
    formattedParts.push(
      `UNTIL=${formatInstant(until.wall)
        .replace(/[-:]/g, '')
        .slice(0, until.date ? 8 : until.zone ? 16 : 15)}`,
    );
  return [`FREQ=${freq}`, ...formattedParts.sort()].join(';');
}

const ruleCache = new LRUCache<string, { rule: Rule; text: string }>({
  max: 2000,
  maxEntrySize: 300,
  maxSize: 600_000,
  sizeCalculation: (_, ruleText) => ruleText.length,
});

/**
 * Cached, because feeds repeat a few rules and every query parses them again. Rules with ignored parts are
 * not cached.
 */
function getOrParseRule(
  ruleText: string,
  onIgnored?: (message: string) => void,
): { rule: Rule; text: string } {
  let entry = ruleCache.get(ruleText);
  if (entry) return entry;
  let hasIgnoredParts = false;
  const rule = parseRuleParts(ruleText, (message) => {
    hasIgnoredParts = true;
    onIgnored?.(message);
  });
  entry = { rule, text: formatRule(rule) };
  // Copies the key, because a sliced string would retain the event's whole text.
  if (!hasIgnoredParts) ruleCache.set(Buffer.from(ruleText).toString(), entry);
  return entry;
}

/** Throws a RuleError. The result is shared and must not be mutated. */
export const parseRule = (text: string): Rule => getOrParseRule(text).rule;

/**
 * Returns the canonical form of a rule, so that equivalent forms have the same content hash. Throws a
 * RuleError.
 */
export function normalizeRule(text: string, onIgnored: (message: string) => void): string {
  return getOrParseRule(text, onIgnored).text;
}
