import { Timesheet } from '@calbus/protocol';
import * as fc from 'fast-check';
import { expect, it } from 'vitest';
import { addDays } from '../src/index.ts';
import { buildTestTimesheet, createLock, createOccurrence } from './fixtures.ts';

// The period contains DST transitions: Europe's on 29 March, and Chile's at the midnight before 5 April.
const PERIOD = { from: '2026-03-27', to: '2026-04-07' };
const ORIGIN_MS = Date.parse('2026-03-22');
const MINUTE_MS = 60_000;

const formatTimeAtOffset = (offsetMinutes: number) =>
  new Date(ORIGIN_MS + offsetMinutes * MINUTE_MS).toISOString().slice(5, 16);
const formatDateAtOffset = (offsetMinutes: number) => formatTimeAtOffset(offsetMinutes).slice(0, 5);

const eventArbitrary = fc.record({
  client: fc.constantFrom('A', 'B', 'C', null),
  startMinute: fc.oneof(
    fc.nat(18 * 1440),
    fc.nat(40).map((step) => 7 * 1440 + step * 30),
  ),
  durationMinutes: fc.oneof(
    fc.nat(200),
    fc.nat(8).map((step) => step * 30),
    fc.nat(9000),
  ),
  allDay: fc.constantFrom(false, false, false, true),
  minutes: fc.option(fc.nat(1440), { freq: 2, nil: undefined }),
});

const createClientArbitrary = (name: string) =>
  fc.record({
    name: fc.constant(name),
    currency: fc.constantFrom('EUR', 'JPY', 'KWD'),
    rates: fc.constantFrom([], [{ hourly: '99.99' }, { from: '2026-04-01', hourly: '133.337' }]),
    rounding: fc.record({
      minutes: fc.constantFrom(1, 6, 15, 50),
      mode: fc.constantFrom('up', 'nearest', 'down'),
      per: fc.constantFrom('entry', 'day'),
    }),
  });

const testCaseArbitrary = fc
  .record({
    eventSpecs: fc.array(eventArbitrary, { maxLength: 25, size: 'max' }),
    settings: fc.record({
      timeZone: fc.constantFrom('UTC', 'Europe/Copenhagen', 'America/Santiago', 'Australia/Lord_Howe'),
      allDayHours: fc.constantFrom(0, 7.5),
      clients: fc.tuple(createClientArbitrary('A'), createClientArbitrary('B'), createClientArbitrary('C')),
    }),
    splitDate: fc.integer({ min: 1, max: 10 }).map((dayCount) => addDays(PERIOD.from, dayCount)),
  })
  .map(({ eventSpecs, settings, splitDate }) => {
    const occurrences = eventSpecs.map(({ client, startMinute, durationMinutes, allDay }, index) => {
      const title = client ? `[${client}] ${index}` : `${index}`;
      if (allDay)
        return createOccurrence(
          title,
          formatDateAtOffset(startMinute),
          formatDateAtOffset(startMinute + durationMinutes + 1440),
        );
      return createOccurrence(
        title,
        formatTimeAtOffset(startMinute),
        formatTimeAtOffset(startMinute + durationMinutes),
      );
    });
    const adjustments = eventSpecs.flatMap(({ minutes }, index) =>
      minutes === undefined
        ? []
        : [{ occurrence: { calendarId: 'work', ...occurrences[index] }, adjustment: { minutes } }],
    );
    return { occurrences, settings, splitDate, request: { ...PERIOD, adjustments } };
  });

type TestCase = typeof testCaseArbitrary extends fc.Arbitrary<infer Value> ? Value : never;

const createPropertyTest = (assertProperty: (testCase: TestCase) => Promise<void>) => () =>
  fc.assert(fc.asyncProperty(testCaseArbitrary, assertProperty), { seed: 6, numRuns: 120 });

it(
  'allocates each minute to one entry: the assigned one with the latest start',
  createPropertyTest(async ({ occurrences, settings }) => {
    const timedOccurrences = occurrences.filter(({ allDay }) => !allDay);
    const { entries } = await buildTestTimesheet(timedOccurrences, settings, {
      from: '2026-03-20',
      to: '2026-04-20',
    });
    const spans = timedOccurrences.map(({ uid, summary, start, end }) => ({
      uid,
      priority: Number(summary?.startsWith('[')),
      start: (Date.parse(start) - ORIGIN_MS) / MINUTE_MS,
      end: (Date.parse(end) - ORIGIN_MS) / MINUTE_MS,
    }));
    spans.sort(
      (a, b) =>
        a.priority - b.priority || a.start - b.start || b.end - a.end || (`${a.uid}` < `${b.uid}` ? -1 : 1),
    );
    const uidByMinute = new Array(30 * 1440);
    for (const { uid, start, end } of spans) uidByMinute.fill(uid, start, end);
    for (const { uid } of spans) {
      const occurrenceEntries = entries.filter(({ occurrence }) => occurrence?.uid === uid);
      expect(occurrenceEntries.reduce((sum, { minutes }) => sum + minutes, 0)).toBe(
        uidByMinute.filter((allocatedUid) => allocatedUid === uid).length,
      );
    }
  }),
);

it(
  'returns totals that equal the sum of their entries',
  createPropertyTest(async ({ occurrences, settings, request }) => {
    const { entries, totals } = Timesheet.parse(await buildTestTimesheet(occurrences, settings, request));
    const sumMinorUnits = (lines: { amount: string | null }[]) =>
      lines.reduce((sum, { amount }) => sum + BigInt(amount?.replace('.', '') ?? 0), 0n);
    expect(new Set(entries.map(({ id }) => id)).size).toBe(entries.length);
    for (const total of totals) {
      const lines = entries.filter(({ client }) => client === total.client);
      expect([sumMinorUnits(lines), sumMinorUnits(total.projects)]).toEqual([
        sumMinorUnits([total]),
        sumMinorUnits([total]),
      ]);
      expect(lines.reduce((sum, { billedMinutes }) => sum + billedMinutes, 0)).toBe(total.billedMinutes);
      expect(lines.every(({ minutes, billedMinutes }) => minutes >= 0 && billedMinutes >= 0)).toBe(true);
    }
  }),
);

it(
  'returns the same entries and conflicts when the period is split in two',
  createPropertyTest(async ({ occurrences, settings, request, splitDate }) => {
    const fullTimesheet = await buildTestTimesheet(occurrences, settings, request);
    const firstTimesheet = await buildTestTimesheet(occurrences, settings, { ...request, to: splitDate });
    const secondTimesheet = await buildTestTimesheet(occurrences, settings, { ...request, from: splitDate });
    // Each period rounds its own amounts.
    const omitAmounts = (entries) => entries.map(({ amount: _amount, ...entry }) => entry);
    expect(omitAmounts([...firstTimesheet.entries, ...secondTimesheet.entries])).toEqual(
      omitAmounts(fullTimesheet.entries),
    );
    expect([...firstTimesheet.conflicts, ...secondTimesheet.conflicts]).toEqual(fullTimesheet.conflicts);
  }),
);

it(
  'is independent of occurrence order, duplicates and the `client` filter',
  createPropertyTest(async ({ occurrences, settings, request }) => {
    const { entries, totals } = await buildTestTimesheet(occurrences, settings, request);
    const copies = occurrences.map((occurrence) => ({ ...occurrence, calendarId: 'z' }));
    expect(
      (await buildTestTimesheet([...copies, ...occurrences.toReversed()], settings, request)).entries,
    ).toEqual(entries);
    expect((await buildTestTimesheet(occurrences, settings, { ...request, client: 'B' })).totals).toEqual(
      totals.filter(({ client }) => client === 'B'),
    );
  }),
);

it(
  'preserves totals on locking, and locked totals after the calendar and rates are removed',
  createPropertyTest(async ({ occurrences, settings, request, splitDate }) => {
    const { totals } = await buildTestTimesheet(occurrences, settings, request);
    const locks = [await createLock('A', occurrences, settings, { ...request, to: splitDate })];
    locks.push(await createLock('B', occurrences, settings, { ...request, locks }));
    expect(await buildTestTimesheet(occurrences, settings, { ...request, locks })).toMatchObject({
      totals,
      differences: [],
    });
    const laterTimesheet = await buildTestTimesheet([], {}, { ...request, locks, client: 'B' });
    expect(laterTimesheet.totals).toEqual(totals.filter(({ client }) => client === 'B'));
  }),
);
