import ICAL from 'ical.js';
import { afterEach, expect, test, vi } from 'vitest';
import {
  formatOccurrence,
  getEventSpan,
  getOccurrenceSortKey,
  groupSeries,
  mergeOccurrences,
  parseWindow,
  toStandaloneEvent,
  ZoneResolver,
} from '../src/index.ts';
import { unescapeText } from '../src/parse/unescape-text.ts';
import { CalendarSystemRule } from '../src/recurrence/calendar-system-rule.ts';
import { FixedCycleRule } from '../src/recurrence/fixed-cycle-rule.ts';
import { LibraryRule } from '../src/recurrence/library-rule.ts';
import { MonthlyRule } from '../src/recurrence/monthly-rule.ts';
import { Recurrence } from '../src/recurrence/recurrence.ts';
import { PERIOD_MS, parseRule, type Rule, WEEKDAYS } from '../src/recurrence/rule.ts';
import { buildCalendar, buildCentralEuropeZone, expandFeed, scanFeed } from './fixtures.ts';
import { checkMutant } from './mutation.ts';
import { RandomCalendarGenerator, ZONES } from './random-calendar-generator.ts';
import { expandWithOracle } from './rule-oracle.ts';

const WINDOW = { from: '2025-03-05', to: '2025-04-25' };
const RUN_COUNT = Number(process.env.PROPERTY_RUNS ?? 40);

function testProperty(
  name: string,
  checkProperty: (random: RandomCalendarGenerator) => unknown,
  runCount = RUN_COUNT,
) {
  test(name, async () => {
    for (let seed = 1; seed <= runCount; seed++) {
      try {
        await checkProperty(new RandomCalendarGenerator(seed));
      } catch (error) {
        error.message = `seed ${seed}: ${error.message}`;
        throw error;
      }
    }
  });
}

const serializeCalendar = (random, events = random.generateEvents()) =>
  buildCalendar(buildCentralEuropeZone('Custom'), ...events.map(random.serializeEvent));

/** Builds a SeriesSource from events that were round-tripped through JSON, as in storage. */
function createSeriesSource(text: string, id = '') {
  const { events, metadata } = scanFeed(text);
  const storedEvents = JSON.parse(
    JSON.stringify(events.map((scannedEvent) => scannedEvent.parseEvent().event)),
  );
  return { id, series: groupSeries(storedEvents), zones: new ZoneResolver(metadata.zones) };
}

const createRandomWindow = (random) => parseWindow({ ...WINDOW, tz: random.pick(ZONES) });
const serializeOccurrences = (occurrences) =>
  [...occurrences].map((occurrence) => JSON.stringify([occurrence.sourceId, formatOccurrence(occurrence)]));

afterEach(() => vi.unstubAllEnvs());

testProperty('scan results are independent of chunk boundaries', (random) => {
  const charset = random.pick(['utf-8', 'utf-16le']);
  const text = `\ufeff${serializeCalendar(random).replace(/\r\n/g, () => random.pick(['\r\n', '\r\n', '\n', '\r', '\r\n \r\n', '\r\njunk\r\n']))}`;
  const bytes = Buffer.from(text.replace(/^(.BEGIN:VCALENDAR)\r\njunk/, '$1'), charset);
  const summarizeScan = ({ events, ...rest }) => [
    rest,
    events.map((scannedEvent) => [
      scannedEvent.lineNumber,
      scannedEvent.fingerprint,
      scannedEvent.parseEvent(),
    ]),
  ];
  const expected = summarizeScan(scanFeed(bytes, undefined, charset));
  expect(summarizeScan(scanFeed(bytes, () => 1, charset))).toEqual(expected);
  expect(summarizeScan(scanFeed(bytes, () => 1 + random.nextInt(40), charset))).toEqual(expected);
});

testProperty('occurrences are independent of folding, line order and letter case', async (random) => {
  const events = random.generateEvents();
  const reordered = buildCalendar(
    ...random.shuffle([
      buildCentralEuropeZone('Custom'),
      ...events.map((lines) => random.serializeEvent(random.shuffle(lines))),
    ]),
  );
  const recased = reordered.replace(/^(BEGIN|END|RRULE):.*|^[A-Z-]+|;[A-Z]+=/gm, (name) =>
    random.nextInt(2) ? name.toLowerCase() : name,
  );
  const refolded = Buffer.from(recased)
    .toString('latin1')
    .replace(/[^\r\n]/g, (byte) => (random.nextInt(12) ? byte : `${byte}\r\n `));
  const { occurrences } = await expandFeed(serializeCalendar(random, events), WINDOW);
  expect((await expandFeed(Buffer.from(refolded, 'latin1'), WINDOW)).occurrences).toEqual(occurrences);
});

testProperty('two adjacent windows return the same occurrences as their union', (random) => {
  const sources = [createSeriesSource(serializeCalendar(random))];
  const window = createRandomWindow(random);
  const splitInstant = random.pick([
    window.from + random.nextInt(50 * 48) * 1_800_000,
    Date.UTC(2025, 2, 30, 1, 30),
    Date.UTC(2025, 3, 5, 15),
  ]);
  const firstWindowOccurrences = [...mergeOccurrences(sources, { ...window, to: splitInstant })];
  const secondWindowOccurrences = [...mergeOccurrences(sources, { ...window, from: splitInstant })];
  expect(
    serializeOccurrences([
      ...firstWindowOccurrences,
      ...secondWindowOccurrences.filter(({ start }) => start >= splitInstant),
    ]),
  ).toEqual(serializeOccurrences(mergeOccurrences(sources, window)));
  expect(serializeOccurrences(secondWindowOccurrences.filter(({ start }) => start < splitInstant))).toEqual(
    serializeOccurrences(firstWindowOccurrences.filter(({ end }) => end > splitInstant)),
  );
});

testProperty('concatenated pages equal the unpaginated result', (random) => {
  const text = serializeCalendar(random);
  const sources = [createSeriesSource(text + text, 'x'), createSeriesSource(text, 'y')];
  const window = createRandomWindow(random);
  const allOccurrences = [...mergeOccurrences(sources, window)];
  expect(allOccurrences.map(({ start }) => start)).toEqual(
    allOccurrences.map(({ start }) => start).sort((a, b) => a - b),
  );
  const pagedOccurrences = [];
  for (let hasMore = true; hasMore;) {
    const targetCount = pagedOccurrences.length + 1 + random.nextInt(allOccurrences.length / 4);
    const after = pagedOccurrences.length
      ? JSON.parse(JSON.stringify(getOccurrenceSortKey(pagedOccurrences.at(-1))))
      : null;
    const reordered = random
      .shuffle(sources)
      .map((seriesSource) => ({ ...seriesSource, series: random.shuffle(seriesSource.series) }));
    for (const occurrence of mergeOccurrences(reordered, window, after))
      if (pagedOccurrences.push(occurrence) === targetCount) break;
    hasMore = pagedOccurrences.length === targetCount;
  }
  expect(serializeOccurrences(pagedOccurrences)).toEqual(serializeOccurrences(allOccurrences));
});

testProperty(
  'each occurrence is within the span of its event and round-trips through toStandaloneEvent',
  (random) => {
    const window = createRandomWindow(random);
    const occurrences = [...mergeOccurrences([createSeriesSource(serializeCalendar(random))], window)];
    for (const occurrence of [...occurrences.slice(0, 15), ...occurrences.slice(-15)]) {
      const standaloneSource = {
        id: '',
        series: groupSeries([toStandaloneEvent(occurrence)]),
        zones: new ZoneResolver(),
      };
      expect(serializeOccurrences(mergeOccurrences([standaloneSource], window))).toEqual(
        serializeOccurrences([occurrence]),
      );
      const { start, end } = getEventSpan(occurrence.event);
      expect(occurrence.start).toBeGreaterThanOrEqual(start);
      expect(occurrence.end).toBeLessThanOrEqual(end ?? Number.POSITIVE_INFINITY);
    }
  },
);

testProperty(
  'occurrences are independent of the TZ environment variable',
  async (random) => {
    const bytes = Buffer.from(serializeCalendar(random));
    const expected = await expandFeed(bytes, WINDOW);
    vi.stubEnv('TZ', random.pick(ZONES));
    // Re-imports the module, so that its caches contain nothing computed under the previous TZ.
    vi.resetModules();
    const { expand } = await import('../src/public.ts');
    expect(await expand(bytes, WINDOW)).toEqual(expected);
  },
  8,
);

testProperty('parsed fields match ical.js', (random) => {
  const text = serializeCalendar(random);
  const expectedFields = new ICAL.Component(ICAL.parse(text)).getAllSubcomponents('vevent').map((vevent) => {
    const start = vevent.getFirstProperty('dtstart');
    return [
      ['uid', 'summary', 'description', 'location', 'status'].map((name) =>
        vevent.getFirstPropertyValue(name),
      ),
      [
        start.toJSON()[3].replace('Z', ''),
        start.getParameter('tzid') ?? (start.toJSON()[3].endsWith('Z') ? 'UTC' : undefined),
      ],
      vevent.getFirstProperty('categories')?.getValues(),
      vevent
        .getAllProperties('attendee')
        .map((attendee) => [
          attendee.getParameter('cn'),
          attendee.getParameter('partstat'),
          attendee.getFirstValue(),
        ]),
    ];
  });
  const actualFields = scanFeed(text).events.map((scannedEvent) => {
    const {
      uid,
      summary,
      description,
      location,
      status,
      start,
      categories,
      attendees = [],
    } = scannedEvent.parseEvent().event;
    return [
      [uid, summary, description, location, status].map((value) => value ?? null),
      [new Date(start.wall).toISOString().slice(0, start.date ? 10 : 19), start.zone],
      categories,
      attendees.map((attendee) => [attendee.name, attendee.status, `mailto:${attendee.email}`]),
    ];
  });
  expect(actualFields).toEqual(expectedFields);
});

testProperty('a mutated file is either parsed or rejected with a FeedError', (random) =>
  checkMutant(random.nextInt(1e9)),
);

testProperty(
  'unescapeText matches a reference regex at any text length',
  ({ nextInt, pick }) => {
    const characters = [...'\\\\\\nN,;:] é', pick(['a', '€'])];
    const text = Array.from({ length: nextInt(300) }, () => pick(characters)).join('');
    expect(unescapeText(text)).toBe(
      text.replace(/\\([nN,;\\])/g, (_, code) => (/n/i.test(code) ? '\n' : code)),
    );
  },
  10 * RUN_COUNT,
);

function generateRuleCase(random, frequencies?) {
  const rule = parseRule(random.generateRule(frequencies));
  const start = Date.UTC(2020, 0, 1 + random.nextInt(1500), random.nextInt(24), 30);
  const spanMs = Math.ceil(PERIOD_MS[rule.freq] * (rule.freq === 'YEARLY' ? 12 : 100));
  return { rule, start, from: start + 1 + random.pick([0, random.nextInt(spanMs)]), to: start + spanMs };
}

testProperty(
  'Recurrence matches the RFC 5545 oracle',
  (random) => {
    const { rule, start, from, to } = generateRuleCase(random);
    const count = random.pick([undefined, 1 + random.nextInt(30)]);
    const expected = expandWithOracle(rule, start, to)
      .slice(0, count && count - 1)
      .filter((time) => time >= from);
    expect([...new Recurrence({ ...rule, count }, start, null).getTimesBetween(from, to)]).toEqual(expected);
  },
  5 * RUN_COUNT,
);

testProperty(
  'CalendarSystemRule matches the oracle in the Gregorian calendar',
  (random) => {
    const { rule, start, from, to } = generateRuleCase(random);
    const expected = expandWithOracle(rule, start, to).filter((time) => time >= from);
    expect([...new CalendarSystemRule(rule, start, null).getTimesBetween(from, to)]).toEqual(expected);
  },
  5 * RUN_COUNT,
);

testProperty(
  'FixedCycleRule matches rrule-temporal',
  (random) => {
    let ruleCase = generateRuleCase(random);
    while (!FixedCycleRule.tryCreate(ruleCase.rule, ruleCase.start))
      ruleCase = generateRuleCase(random, ['WEEKLY', 'DAILY', 'HOURLY', 'SECONDLY']);
    const { rule, start, from, to } = ruleCase;
    expect([...new Recurrence(rule, start, null).getTimesBetween(from, to)]).toEqual([
      ...new LibraryRule(rule, start, null).getTimesBetween(from, to),
    ]);
  },
  5 * RUN_COUNT,
);

testProperty(
  'MonthlyRule matches rrule-temporal and the oracle',
  (random) => {
    let rule: Rule;
    let start: number;
    do {
      const nth = random.pick([1, 2, 4, 5, -1, -4, -5]);
      const weekday = random.pick(WEEKDAYS);
      const parts = [
        random.pick(['FREQ=MONTHLY', 'FREQ=YEARLY']),
        `INTERVAL=${random.pick([1, 1, 2, 5, 13])}`,
        random.pick(['', '', `BYMONTH=${1 + random.nextInt(12)}`, 'BYMONTH=2', 'BYMONTH=3,9']),
        random.pick(['', `BYDAY=${nth}${weekday}`, `BYDAY=${weekday}`, `BYDAY=1${weekday},3${weekday}`, '']),
        random.pick(['', '', `BYMONTHDAY=${random.pick([1, 15, 28, 29, 30, 31, -1, -28, -29, -31])}`]),
        random.pick(['', '', `BYSETPOS=${nth}`]),
      ];
      rule = parseRule(parts.join(';'));
      start = Date.UTC(
        1895 + random.nextInt(210),
        random.nextInt(12),
        random.pick([1, 9, 28, 29, 31]),
        random.nextInt(24),
      );
    } while (!MonthlyRule.tryCreate(rule, start));
    const to = start + 15 * PERIOD_MS.YEARLY;
    const expectedTimes = expandWithOracle(rule, start, to);
    const from =
      random.pick([start + 1, expectedTimes[1], expectedTimes[1] + 1, start + 3 * PERIOD_MS.YEARLY]) ||
      start + 1;
    const times = [...new Recurrence(rule, start, null).getTimesBetween(from, to)];
    expect(times).toEqual(expectedTimes.filter((time) => time >= from));
    expect(times).toEqual([...new LibraryRule(rule, start, null).getTimesBetween(from, to)]);
    expect([...new Recurrence({ ...rule, count: 3 }, start, null).getTimesBetween(start, to)]).toEqual(
      expectedTimes.slice(0, 2),
    );
  },
  5 * RUN_COUNT,
);
