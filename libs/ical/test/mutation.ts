import { deepStrictEqual, ok } from 'node:assert';
import {
  FeedError,
  formatOccurrence,
  getEventSpan,
  getZoneWarnings,
  groupSeries,
  hashEventContent,
  mergeOccurrences,
  parseWindow,
  toStandaloneEvent,
  ZoneResolver,
} from '../src/index.ts';
import { buildCalendar, buildCentralEuropeZone, scanFeed } from './fixtures.ts';
import { RandomCalendarGenerator, ZONES } from './random-calendar-generator.ts';

const FRAGMENTS = [
  ...'\r\n \t:;,="\\^/-+0TZ\0\xff\xc3',
  ...`BEGIN:VEVENT END:VEVENT BEGIN:VCALENDAR END:VCALENDAR BEGIN:VTIMEZONE END:STANDARD BEGIN:VALARM ATTACH: RRULE:FREQ=SECONDLY
    EXRULE:FREQ=DAILY RDATE;VALUE=PERIOD:00010101T000000/P999999D DTEND:99991231T240000 DURATION:P3000000D X-WR-TIMEZONE:Custom
    RECURRENCE-ID;RANGE=THISANDFUTURE:20250310 DTSTART:99991231 DTSTART;TZID=Custom:00010101T000000 TZOFFSETTO:-2359
    SUMMARY;ENCODING=QUOTED-PRINTABLE:=00=C3= =B8= METHOD:CANCEL X-MICROSOFT-CDO-ALLDAYEVENT:TRUE EXDATE:20250310T000000`
    .split(/\s+/)
    .map((line) => `\r\n${line}\r\n`),
];
const RULE_PARTS =
  `FREQ=SECONDLY FREQ=MINUTELY FREQ=YEARLY FREQ=MONTHLY INTERVAL=999999999 COUNT=5000 COUNT=1 UNTIL=00010101 UNTIL=99991231T240000
  BYWEEKNO=53 BYWEEKNO=-1,1 BYYEARDAY=-366 BYMONTHDAY=30 BYMONTH=2 BYMONTH=5L BYMONTH=13 BYDAY=53MO BYDAY=-5FR,TU BYSETPOS=-366 BYSECOND=60
  RSCALE=HEBREW RSCALE=INDIAN RSCALE=CHINESE RSCALE=GREGORIAN SKIP=FORWARD SKIP=BACKWARD`.split(/\s+/);
const BOUNDARY_NUMBERS = [
  '0',
  '00010101',
  '99991231',
  '20240229',
  '235960',
  '240000',
  '999999999999999999999',
];

/** Returns a well-formed calendar with a few random mutations applied. */
export function createMutant(seed: number): Buffer {
  const random = new RandomCalendarGenerator(seed);
  const { nextInt, pick } = random;
  const originalText = buildCalendar(
    buildCentralEuropeZone('Custom'),
    ...random.generateEvents().map(random.serializeEvent),
  );
  let text = Buffer.from(originalText).toString('latin1');
  const replaceRandomMatch = (pattern: RegExp, getReplacement: (match: string) => string) => {
    const { index = 0, 0: match = '' } = pick([...text.matchAll(pattern)]) ?? {};
    return text.slice(0, index) + getReplacement(match) + text.slice(index + match.length);
  };
  const spliceText = (deleteCount: number, insertedText: string, index = nextInt(text.length)) =>
    text.slice(0, index) + insertedText + text.slice(index + deleteCount);
  const mutations = [
    () => spliceText(nextInt(2), pick(FRAGMENTS)),
    () => spliceText(1, String.fromCharCode(nextInt(256))),
    () => spliceText(nextInt(80), ''),
    () => spliceText(0, text.slice(nextInt(text.length)).slice(0, nextInt(400))),
    () => replaceRandomMatch(/^.*\r\n/gm, (line) => line.repeat(pick([0, 0, 2, 20]))),
    () => replaceRandomMatch(/\d+/g, () => pick(BOUNDARY_NUMBERS)),
    () =>
      replaceRandomMatch(/RULE:.*/g, (rule) =>
        [rule, ...random.generateList(() => pick(RULE_PARTS))].join(';'),
      ),
    () => text + text.replace('+0200', '+0300'),
  ];
  for (const mutate of random.generateList(() => pick(mutations), 6)) text = mutate();
  return Buffer.from(text, 'latin1');
}

/** Runs a mutated calendar through the steps of a sync and a query. Throws if an invariant is violated. */
export function checkMutant(seed: number): 'parsed' | 'rejected' {
  const bytes = createMutant(seed);
  const { nextInt, pick } = new RandomCalendarGenerator(-seed);
  const charset = pick(['utf-8', 'utf-8', 'windows-1252', 'shift_jis']);
  const scanMutant = (getChunkSize?) =>
    catchFeedError(() => {
      const { events, ...rest } = scanFeed(bytes, getChunkSize, charset);
      return {
        ...rest,
        parseResults: events.map((scannedEvent) => ({
          ...scannedEvent.parseEvent(),
          fingerprint: scannedEvent.fingerprint,
        })),
      };
    });
  const scanResult = scanMutant();
  deepStrictEqual(
    scanMutant(() => 1 + nextInt(50)),
    scanResult,
  );
  if (typeof scanResult === 'string') return 'rejected';

  const json = JSON.stringify(scanResult);
  // JSON would write NaN and Infinity as null.
  JSON.stringify(scanResult, (_key, value) => {
    ok(typeof value !== 'number' || Number.isFinite(value));
    return value;
  });
  ok(
    !/(?<!\\)\\u(0000|d[89a-f])/.test(json),
    'Postgres would reject this JSON: it contains NUL or a lone surrogate',
  );
  const events = scanResult.parseResults.flatMap(({ event }) => event ?? []);
  const zones = new ZoneResolver(scanResult.metadata.zones, scanResult.metadata.timeZone);
  for (const event of events) {
    const { start, end } = getEventSpan(event);
    ok(Number.isSafeInteger(hashEventContent(event)) && start <= (end ?? start));
    getZoneWarnings(event, zones);
  }

  const [from, to] = pick([
    ['2025-03-01', '2025-05-01'],
    ['2025-03-01', '2025-05-01'],
    ['0001-01-01', '2030-01-01'],
    ['9999-12-01', '9999-12-31T23:59'],
  ]);
  const window = parseWindow({ from, to, tz: pick(ZONES) });
  catchFeedError(() => {
    let occurrenceCount = 0;
    let previousStart = Number.NEGATIVE_INFINITY;
    for (const occurrence of mergeOccurrences([{ id: '', series: groupSeries(events), zones }], window)) {
      ok(
        previousStart <= occurrence.start &&
          occurrence.start <= occurrence.end &&
          occurrence.start < window.to,
      );
      previousStart = occurrence.start;
      formatOccurrence(occurrence);
      toStandaloneEvent(occurrence);
      if (++occurrenceCount === 300) break;
    }
  });
  return 'parsed';
}

function catchFeedError(operation) {
  try {
    return operation();
  } catch (error) {
    if (error instanceof FeedError) return error.message;
    throw error;
  }
}
