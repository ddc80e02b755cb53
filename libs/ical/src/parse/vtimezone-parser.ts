import type { EventTime } from '../event.ts';
import { normalizeRule, parseRule, RuleError } from '../recurrence/rule.ts';
import { isZoneRule, type Observance, type ZoneDefinition } from '../time/defined-zone.ts';
import { MAX_TIME, YEAR_MS } from '../time/wall-time.ts';
import type { CharsetDecoder } from './charset-decoder.ts';
import { type Component, parseProperties, type WarningHandler, warnInvalidValue } from './component.ts';
import { unescapeText } from './unescape-text.ts';
import { parseTime, parseUtcOffset } from './values.ts';

// These limits bound the CPU time per zone. They are several times what the longest real zone history needs.
const MAX_RULES = 400;
const MAX_RULE_YEARS = 70_000;
const MAX_DATES = 5000;

/** Parses one VTIMEZONE incrementally, one subcomponent at a time. */
export class VtimezoneParser {
  readonly definition: ZoneDefinition = { tzid: '', observances: [] };
  readonly #decoder: CharsetDecoder;
  readonly #warn: WarningHandler;
  #ruleCount = 0;
  #ruleYearCount = 0;
  #dateCount = 0;

  constructor(decoder: CharsetDecoder, warn: WarningHandler) {
    this.#decoder = decoder;
    this.#warn = warn;
  }

  addProperties(component: Component): void {
    parseProperties(component, this.#decoder, this.#warn, ({ name, value }) => {
      if (name === 'TZID')
        this.definition.tzid ||= unescapeText(value)
          .replace(/^"(.*)"$/, '$1')
          .trim();
    });
  }

  addObservance(component: Component): void {
    let start: number | undefined;
    let offsetBeforeMs: number | undefined;
    let offsetAfterMs: number | undefined;
    const rules: [text: string, lineNumber: number][] = [];
    const dates: EventTime[] = [];
    parseProperties(component, this.#decoder, this.#warn, ({ name, value }, lineNumber) => {
      if (name === 'DTSTART') start = parseTime(value)?.wall;
      else if (name === 'TZOFFSETFROM') offsetBeforeMs = parseUtcOffset(value);
      else if (name === 'TZOFFSETTO') offsetAfterMs = parseUtcOffset(value);
      else if (name === 'RRULE') rules.push([value, lineNumber]);
      else if (name === 'RDATE')
        for (const item of value.split(',')) {
          const time = parseTime(item.split('/', 1)[0] as string);
          if (time) dates.push(time);
          else warnInvalidValue(this.#warn, name, item, lineNumber);
        }
    });
    const warnSkipped = (cause: string) =>
      this.#warn('bad_zone', `A STANDARD or DAYLIGHT component was skipped: ${cause}.`, component.lineNumber);
    // A fixed-offset zone often omits DTSTART.
    if (!rules.length && (offsetBeforeMs ?? offsetAfterMs) === offsetAfterMs) start ??= 0;
    this.#dateCount += dates.length + 1;
    if (start === undefined || offsetAfterMs === undefined)
      warnSkipped('its DTSTART or TZOFFSETTO is missing or invalid');
    else if (this.#dateCount > MAX_DATES)
      warnSkipped(`the zone exceeds the limit of ${MAX_DATES} DTSTART and RDATE values`);
    else {
      const observance: Observance = {
        start,
        before: offsetBeforeMs ?? offsetAfterMs,
        after: offsetAfterMs,
        rules: [],
        dates: [],
      };
      observance.dates = dates.map(({ wall, zone }) => (zone ? wall + observance.before : wall));
      for (const [text, lineNumber] of rules) this.#addRule(observance, text, lineNumber);
      this.definition.observances.push(observance);
    }
  }

  #addRule(observance: Observance, ruleText: string, lineNumber: number): void {
    try {
      const normalizedRule = normalizeRule(ruleText, (message) =>
        this.#warn('bad_zone', `RRULE: ${message}`, lineNumber),
      );
      const rule = parseRule(normalizedRule);
      if (!isZoneRule(rule)) throw new RuleError('It must select one day per year.');
      this.#ruleYearCount += Math.max(0, (rule.until?.wall ?? MAX_TIME) - observance.start) / YEAR_MS;
      if (++this.#ruleCount > MAX_RULES || this.#ruleYearCount > MAX_RULE_YEARS)
        throw new RuleError(
          `The zone exceeds the limit of ${MAX_RULES} rules or ${MAX_RULE_YEARS} years summed over its rules.`,
        );
      observance.rules.push(normalizedRule);
    } catch (error) {
      if (!(error instanceof RuleError)) throw error;
      this.#warn('bad_zone', `The RRULE of a VTIMEZONE was skipped. ${error.message}`, lineNumber);
    }
  }
}
