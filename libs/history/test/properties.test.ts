import { DAY_MS, expand, formatOccurrence } from '@calbus/ical';
import { createDatabase, type TestDatabase } from '@calbus/testkit';
import * as fc from 'fast-check';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { createFeed, createFixedZone, createTestCalendar, DEFAULT_WINDOW } from './calendar-fixture.ts';

let database: TestDatabase;
beforeAll(async () => {
  database = await createDatabase();
});
afterAll(() => database.drop());

const numRuns = Number(process.env.PROPERTY_RUNS ?? 60);

// Few values of each kind, so that events collide: in UID, instance, start and content.
const dayArbitrary = fc.constantFrom('20260302', '20260309', '20260316', '20260329', '20260420');
const timeArbitrary = fc
  .tuple(dayArbitrary, fc.constantFrom('Z', 'date', 'floating', 'Custom', 'Europe/Berlin', 'Nowhere'))
  .map(([date, kind]) => {
    if (kind === 'date') return `;VALUE=DATE:${date}`;
    if (kind === 'Z') return `:${date}T220000Z`;
    return `${kind === 'floating' ? '' : `;TZID=${kind}`}:${date}T230000`;
  });
const makeOptional = (line: fc.Arbitrary<string>) => fc.oneof(fc.constant(''), fc.constant(''), line);
const eventArbitrary = fc
  .tuple(
    fc.constantFrom('UID:a', 'UID:a ', 'UID:b', 'UID:c', ''),
    timeArbitrary.map((value) => `DTSTART${value}`),
    fc.constantFrom('', 'DURATION:PT1H', 'DURATION:P2D', 'DURATION:P40D'),
    fc.constantFrom('SUMMARY:One', 'SUMMARY:Two'),
    makeOptional(fc.constantFrom('SEQUENCE:1', 'SEQUENCE:2')),
    makeOptional(fc.constantFrom('RRULE:FREQ=WEEKLY', 'RRULE:FREQ=WEEKLY;COUNT=3', 'RDATE:20260105T100000Z')),
    makeOptional(
      fc
        .tuple(fc.constantFrom('', '', ';RANGE=THISANDFUTURE'), timeArbitrary)
        .map((parts) => `RECURRENCE-ID${parts.join('')}`),
    ),
    makeOptional(
      makeOptional(
        fc.oneof(
          fc.constant('STATUS:CANCELLED'),
          timeArbitrary.map((value) => `EXDATE${value}`),
        ),
      ),
    ),
  )
  .map((lines) => lines.filter(Boolean).join('|'));

/** All feeds sample one pool of events, so consecutive feeds share most of them. */
const feedsArbitrary = fc.array(eventArbitrary, { minLength: 10, maxLength: 10 }).chain((pool) =>
  fc.array(
    fc.record({
      events: fc.shuffledSubarray([...pool, ...pool.slice(0, 2)]),
      offset: fc.constantFrom('+0100', '+0100', '-1100'),
      zone: fc.constantFrom('', '', 'X-WR-TIMEZONE:Asia/Tokyo'),
    }),
    { minLength: 2, maxLength: 5 },
  ),
);
const windowArbitrary = fc
  .tuple(
    fc.integer({ min: -5, max: 90 }),
    fc.integer({ min: 1, max: 60 }),
    fc.constantFrom('UTC', 'Pacific/Kiritimati', 'Pacific/Pago_Pago'),
  )
  .map(([firstDay, dayCount, tz]) => {
    const toIsoTime = (dayOffset: number) => new Date(Date.UTC(2026, 2, 1 + dayOffset)).toISOString();
    return { from: toIsoTime(firstDay), to: toIsoTime(firstDay + dayCount), tz };
  });

const toFeedText = ({ events, offset, zone }) => createFeed(events, createFixedZone('Custom', offset), zone);

/** Omits UIDs, since a series with unchanged content retains its stored UID. */
const toComparableStrings = (occurrences) =>
  occurrences
    .map(({ start, end, recurrenceId, summary }) => `${start} ${end} ${recurrenceId} ${summary}`)
    .sort();

test('after any sequence of feeds, the calendar equals the last feed, and asOf returns each earlier feed', async () => {
  const property = fc.asyncProperty(feedsArbitrary, windowArbitrary, async (feeds, query) => {
    const calendar = await createTestCalendar(database.db, { keep_past: false });
    const versions = [];
    for (const feed of feeds) {
      const { version } = await calendar.syncFeed(toFeedText(feed), { acceptEmpty: true });
      const expected = toComparableStrings((await expand(Buffer.from(toFeedText(feed)), query)).occurrences);
      expect(toComparableStrings(await calendar.listAllOccurrences({ ...query, limit: 7 }))).toEqual(
        expected,
      );
      versions.push({ asOf: version, expected });
    }
    for (const { asOf, expected } of versions)
      expect(toComparableStrings(await calendar.listAllOccurrences({ ...query, asOf }))).toEqual(expected);
  });
  await fc.assert(property, { seed: 4, numRuns });
});

test('after any sequence of feeds, a billing read is the last feed plus past occurrences', async () => {
  const property = fc.asyncProperty(feedsArbitrary, async (feeds) => {
    const calendar = await createTestCalendar(database.db);
    const now = new Date('2026-03-20');
    for (const feed of feeds) await calendar.syncFeed(toFeedText(feed), { acceptEmpty: true, now });
    const { occurrences } = await expand(Buffer.from(toFeedText(feeds.at(-1))), DEFAULT_WINDOW);
    const { retained = [], current = [] } = Object.groupBy(
      await calendar.listBillingOccurrences(),
      ({ archived }) => (archived ? 'retained' : 'current'),
    );
    expect(toComparableStrings(current.map(formatOccurrence))).toEqual(toComparableStrings(occurrences));
    expect(retained.filter(({ end }) => end > now.getTime() + DAY_MS)).toEqual([]);
  });
  await fc.assert(property, { seed: 7, numRuns });
});

test('new DTSTAMPs, a new event order and new UIDs never create a version', async () => {
  const property = fc.asyncProperty(
    fc.array(eventArbitrary, { minLength: 1, maxLength: 10 }),
    async (events) => {
      const calendar = await createTestCalendar(database.db);
      const firstSummary = await calendar.syncFeed(createFeed(events));
      const before = await calendar.listAllOccurrences();
      const restampedEvents = events.map(
        (lines) => `${lines.replace('UID:', 'UID:new-')}|DTSTAMP:20260601T000000Z`,
      );
      const secondSummary = await calendar.syncFeed(createFeed(restampedEvents.reverse()));
      expect(secondSummary).toMatchObject({
        changed: false,
        version: 1,
        result: { unchanged: firstSummary.result.added },
      });
      expect(await calendar.listAllOccurrences()).toEqual(before);
    },
  );
  await fc.assert(property, { seed: 5, numRuns });
});

test('a sliding-window feed neither loses nor duplicates past occurrences, nor changes their IDs', async () => {
  const toIcalTime = (dayOffset: number) =>
    new Date(Date.UTC(2026, 0, 1 + dayOffset, 9)).toISOString().replace(/[-:]|\.000/g, '');
  const seriesArbitrary = fc.record({ firstDay: fc.nat(40), count: fc.integer({ min: 1, max: 6 }) });
  const fetchesArbitrary = fc.array(fc.record({ sinceDay: fc.nat(60), hasNewUids: fc.boolean() }), {
    maxLength: 5,
  });
  const property = fc.asyncProperty(
    fc.array(seriesArbitrary, { minLength: 1, maxLength: 6 }),
    fetchesArbitrary,
    async (seriesList, fetches) => {
      const createFeedSince = (sinceDay: number, uidPrefix: string) =>
        createFeed(
          seriesList.flatMap(({ firstDay, count }, index) => {
            const agedOutCount = Math.max(0, Math.ceil((sinceDay - firstDay) / 7));
            const rule = count > 1 ? `RRULE:FREQ=WEEKLY;COUNT=${count - agedOutCount}` : '';
            return agedOutCount < count
              ? `UID:${uidPrefix}${index}|DTSTART:${toIcalTime(firstDay + 7 * agedOutCount)}|DURATION:PT1H|SUMMARY:${index}|${rule}`
              : [];
          }),
        );
      const calendar = await createTestCalendar(database.db);
      await calendar.syncFeed(createFeedSince(0, ''));
      const expected = toComparableStrings(await calendar.listAllOccurrences());
      const getOccurrenceIds = async () =>
        (await calendar.listBillingOccurrences()).map(({ occurrenceId }) => occurrenceId).sort();
      const expectedIds = await getOccurrenceIds();
      for (const [index, { sinceDay, hasNewUids }] of fetches.entries()) {
        await calendar.syncFeed(createFeedSince(sinceDay, hasNewUids ? `${index}-` : ''), {
          acceptEmpty: true,
        });
        expect(toComparableStrings(await calendar.listAllOccurrences())).toEqual(expected);
        expect(await getOccurrenceIds()).toEqual(expectedIds);
      }
    },
  );
  await fc.assert(property, { seed: 6, numRuns });
});
