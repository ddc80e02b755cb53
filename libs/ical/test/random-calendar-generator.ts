import { createSeededRandom } from '../../testkit/src/seeded-random.ts';
import { buildComponent, buildEvent } from './fixtures.ts';

const WEEKDAYS = ['MO', 'TU', 'WE', 'TH', 'FR', 'SA', 'SU'];
export const ZONES = [
  'Europe/Berlin',
  'America/New_York',
  'Australia/Lord_Howe',
  'Pacific/Kiritimati',
  'America/Santiago',
  'Pacific/Pago_Pago',
];
const WORDS = ['Plan', 'größe', '会議', '🙂', '\\n', '\\,', '\\;', '\\\\', 'a:b', '"q"', 'END:VEVENT'];

/**
 * Generates well-formed rules and events from a seed. Times cluster around the DST transitions of March and
 * April 2025.
 */
export class RandomCalendarGenerator {
  nextInt: (limit: number) => number;

  constructor(seed: number) {
    this.nextInt = createSeededRandom(seed).nextInt;
  }

  pick = (items) => items[this.nextInt(items.length)];
  generateList = (generateItem, maxLength = 3) =>
    Array.from({ length: 1 + this.nextInt(maxLength) }, generateItem);
  generateOptional = (inverseProbability: number, generateItem) =>
    this.nextInt(inverseProbability) ? [] : [generateItem()].flat();
  shuffle = (items) =>
    items
      .map((item) => [this.nextInt(1e6), item])
      .sort((a, b) => a[0] - b[0])
      .map(([, item]) => item);

  generateRule(frequencies = ['YEARLY', 'MONTHLY', 'WEEKLY', 'WEEKLY', 'DAILY', 'DAILY', 'HOURLY']): string {
    const { nextInt, pick, generateList, generateOptional } = this;
    const freq = pick(frequencies);
    const generateOrdinal = /YEAR|MONTH/.test(freq) && nextInt(2) ? () => pick([1, 2, -1, 5]) : () => '';
    const parts = [
      ...generateOptional(5, () => `BYMONTH=${generateList(() => pick([2, 3, 4, 12]))}`),
      ...(freq === 'WEEKLY'
        ? []
        : generateOptional(5, () => `BYMONTHDAY=${generateList(() => pick([1, 13, 29, 31, -1, -30]))}`)),
      ...(freq === 'YEARLY'
        ? generateOptional(6, () => `BYYEARDAY=${generateList(() => pick([1, 60, 100, 366, -1]))}`)
        : []),
      ...generateOptional(2, () => `BYDAY=${generateList(() => generateOrdinal() + pick(WEEKDAYS))}`),
      ...generateOptional(6, () => `BYHOUR=${generateList(() => nextInt(24))}`),
      ...generateOptional(9, () => `BYMINUTE=${generateList(() => nextInt(60))}`),
    ];
    return [
      `FREQ=${freq}`,
      ...parts,
      ...(parts.length ? generateOptional(6, () => `BYSETPOS=${generateList(() => pick([1, 2, -1]))}`) : []),
      ...generateOptional(2, () => `INTERVAL=${pick([2, 3, 5, 7])}`),
      ...generateOptional(4, () => `WKST=${pick(WEEKDAYS)}`),
    ].join(';');
  }

  generateText = () => this.generateList(() => this.pick(WORDS), 8).join(' ');

  /** Returns the content lines of a master and of each of its overrides. */
  generateSeries(uid: string): string[][] {
    const { nextInt, pick, generateList, generateOptional } = this;
    const timeFormat = pick(['date', 'utc', 'floating', 'zoned', 'zoned', 'zoned']);
    const tzid = pick([...ZONES, 'Custom']);
    const start = Date.UTC(2025, 2, 1 + nextInt(40), pick([0, 2, 9, 23]), pick([0, 30]));
    const formatTimeProperty = (name: string, dayOffset: number, hourOffset = 0) => {
      const text = new Date(start + (dayOffset * 24 + hourOffset) * 3_600_000)
        .toISOString()
        .replace(/[-:]|\.000Z/g, '');
      if (timeFormat === 'date') return `${name};VALUE=DATE:${text.slice(0, 8)}`;
      return timeFormat === 'zoned'
        ? `${name};TZID=${tzid}:${text}`
        : `${name}:${text}${timeFormat === 'utc' ? 'Z' : ''}`;
    };
    const generateProperties = (dayOffset: number, hourOffset = 0) => [
      ...(uid ? [`UID:${uid}`] : []),
      formatTimeProperty('DTSTART', dayOffset, hourOffset),
      ...generateOptional(1, () =>
        pick([
          [],
          formatTimeProperty('DTEND', dayOffset + nextInt(3), hourOffset + 1),
          `DURATION:${pick(['PT1H', 'P1D', 'P2DT3H'])}`,
        ]),
      ),
      `SUMMARY:${this.generateText()}`,
      ...generateOptional(2, () => `DESCRIPTION:${this.generateText()}`),
      ...generateOptional(3, () => `LOCATION;LANGUAGE=en:${this.generateText()}`),
      ...generateOptional(3, () => `CATEGORIES:${pick(['A', 'A,B', 'R\\,D,C'])}`),
      ...generateOptional(
        3,
        () =>
          `ATTENDEE;CN="Room: ${nextInt(9)}; east";PARTSTAT=${pick(['ACCEPTED', 'DECLINED'])}:mailto:r@example.com`,
      ),
      ...generateOptional(4, () => 'ORGANIZER;CN=Desk:mailto:desk@example.com'),
      ...generateOptional(4, () => `STATUS:${pick(['CONFIRMED', 'TENTATIVE', 'CANCELLED'])}`),
      ...generateOptional(4, () => 'TRANSP:TRANSPARENT'),
      ...generateOptional(4, () => `SEQUENCE:${nextInt(2)}`),
      ...generateOptional(4, () => `ATTACH;ENCODING=BASE64;VALUE=BINARY:${'QUJD'.repeat(nextInt(100))}`),
      'DTSTAMP:20250101T000000Z',
    ];
    if (!nextInt(3)) return [generateProperties(0)];
    const master = [
      ...generateProperties(0),
      `RRULE:${this.generateRule()}${pick(['', `;COUNT=${1 + nextInt(40)}`, ';UNTIL=20250406T020000Z', ';UNTIL=20250420'])}`,
      ...generateOptional(8, () => `EXRULE:${this.generateRule()}`),
      ...generateOptional(3, () => generateList(() => formatTimeProperty('EXDATE', nextInt(15)))),
      ...generateOptional(4, () => generateList(() => formatTimeProperty('RDATE', nextInt(40) - 10))),
    ];
    const generateOverride = () => [
      ...generateProperties(nextInt(20), nextInt(3)),
      formatTimeProperty(pick(['RECURRENCE-ID', 'RECURRENCE-ID;RANGE=THISANDFUTURE']), nextInt(15)),
    ];
    return [master, ...generateOptional(2, () => generateList(generateOverride))];
  }

  /** Returns the content lines of each event of a calendar. Some events share a UID, and some have none. */
  generateEvents = (): string[][] =>
    this.generateList(() => this.generateSeries(this.pick(['', 'a', 'b', 'c', 'd', 'e', 'f'])), 6).flat();

  serializeEvent = (lines: string[]) =>
    buildEvent(
      ...lines,
      ...this.generateOptional(5, () => buildComponent('VALARM', 'TRIGGER:-PT5M | SUMMARY:Ring')),
    );
}
