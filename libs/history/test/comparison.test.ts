import { CalendarChange } from '@calbus/protocol';
import { createDatabase, type TestDatabase } from '@calbus/testkit';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { listCalendarChanges } from '../src/index.ts';
import { createFeed, createTestCalendar } from './calendar-fixture.ts';

let database: TestDatabase;
beforeAll(async () => {
  database = await createDatabase();
});
afterAll(() => database.drop());

async function listComparedChanges(before: string[], after: string[], settings = { keep_past: false }) {
  const { id: calendarId, userId, syncFeed } = await createTestCalendar(database.db, settings);
  for (const events of [before, after]) await syncFeed(createFeed(events));
  const query = { calendarId, version: 2, limit: 100, tz: 'Europe/Berlin', compare: true };
  return (await listCalendarChanges(database.db, userId, query)).items.map((item) =>
    CalendarChange.parse(item),
  );
}

/** Formats an effect as its type, its count and the starts of its first occurrence, without the year. */
function formatEffect({ type, count, occurrences: [{ before, after }], fields }): string {
  const starts = new Set([before, after].flatMap((span) => span?.start.slice(5, 16) ?? []));
  return [type, count ?? 'endless', ...starts, ...Object.keys(fields?.after ?? {})].join(' ');
}

/** `time` is `MMDDThhmm` in 2026, in Berlin, where September is two hours ahead of UTC. */
const toTimeValue = (time: string) => `;TZID=Europe/Berlin:2026${time}00`;
const createEvent = (time: string, ...lines: string[]) =>
  ['UID:s', `DTSTART${toTimeValue(time)}`, 'DURATION:PT1H', ...lines].join('|');
const createWeekly = (time: string, ruleParts = '', ...lines: string[]) =>
  createEvent(time, `RRULE:FREQ=WEEKLY${ruleParts}`, ...lines);
const createOverride = (originalTime: string, time: string, ...lines: string[]) =>
  createEvent(time, `RECURRENCE-ID${toTimeValue(originalTime)}`, ...lines);
const createExdate = (time: string) => `EXDATE${toTimeValue(time)}`;
const withUid = (uid: string, event: string) => event.replace('UID:s', `UID:${uid}`);

const TEN_MONDAYS = createWeekly('0907T1100', ';COUNT=10', 'SUMMARY:Sync');
const ALL_MONDAYS = createWeekly('0907T1100', '', 'SUMMARY:Sync');
const TWO_MONDAYS = createWeekly('0907T1100', ';UNTIL=20260921T085959Z', 'SUMMARY:Sync');
const MOVED_OVERRIDE = createOverride('0914T1100', '0915T1100', 'SUMMARY:Sync');

test.each<[string, string[], string[], string[]]>([
  [
    'a series with a skipped week moves by an hour',
    [createWeekly('0907T1100', ';COUNT=10', createExdate('0914T1100'))],
    [createWeekly('0907T1200', ';COUNT=10', createExdate('0914T1200'))],
    ['moved 9 09-07T09:00 09-07T10:00'],
  ],
  [
    'a series moves, and its EXDATE does not',
    [createWeekly('0907T1100', ';COUNT=10', createExdate('0914T1100'))],
    [createWeekly('0907T1200', ';COUNT=10', createExdate('0914T1100'))],
    ['moved 9 09-07T09:00 09-07T10:00', 'restored 1 09-14T10:00'],
  ],
  [
    'an endless series moves to another weekday with its exceptions',
    [createWeekly('0907T1100', '', createExdate('0921T1100')), createOverride('0914T1100', '0917T1500')],
    [createWeekly('0908T1100', '', createExdate('0922T1100')), createOverride('0915T1100', '0917T1500')],
    ['moved endless 09-07T09:00 09-08T09:00'],
  ],
  [
    'a monthly series moves to another weekday',
    [createEvent('0907T1100', 'RRULE:FREQ=MONTHLY;BYDAY=1MO')],
    [createEvent('0901T1100', 'RRULE:FREQ=MONTHLY;BYDAY=1TU')],
    ['moved endless 09-07T09:00 09-01T09:00'],
  ],
  [
    'a series is postponed by a week',
    [createWeekly('0907T1100', ';COUNT=4')],
    [createWeekly('0914T1100', ';COUNT=4')],
    ['moved 4 09-07T09:00 09-14T09:00'],
  ],
  [
    'a floating event moves',
    ['UID:s|DTSTART:20260907T120000'],
    ['UID:s|DTSTART:20260907T140000'],
    ['moved 1 09-07T10:00 09-07T12:00'],
  ],
  [
    'an event moves to another month',
    [createEvent('0907T1100')],
    [createEvent('1007T1100')],
    ['moved 1 09-07T09:00 10-07T09:00'],
  ],
  [
    'an event becomes all-day',
    [createEvent('0907T1100')],
    ['UID:s|DTSTART;VALUE=DATE:20260907'],
    ['moved 1 09-07T09:00 09-07'],
  ],
  [
    'an event is cancelled',
    [createEvent('0907T1100')],
    [createEvent('0907T1100', 'STATUS:CANCELLED')],
    ['cancelled 1 09-07T09:00'],
  ],
  [
    'a series is restored',
    [`${ALL_MONDAYS}|STATUS:CANCELLED`],
    [ALL_MONDAYS],
    ['restored endless 09-07T09:00'],
  ],
  [
    'a moved instance is cancelled',
    [TEN_MONDAYS, MOVED_OVERRIDE],
    [TEN_MONDAYS, `${MOVED_OVERRIDE}|STATUS:CANCELLED`],
    ['cancelled 1 09-15T09:00'],
  ],
  [
    'a moved instance is replaced by an EXDATE',
    [TEN_MONDAYS, MOVED_OVERRIDE],
    [`${TEN_MONDAYS}|${createExdate('0914T1100')}`],
    ['cancelled 1 09-15T09:00'],
  ],
  [
    'an instance moves back',
    [TEN_MONDAYS, MOVED_OVERRIDE],
    [TEN_MONDAYS],
    ['moved 1 09-15T09:00 09-14T09:00'],
  ],
  [
    'an override with an Outlook midnight RECURRENCE-ID is added',
    [ALL_MONDAYS],
    [ALL_MONDAYS, createOverride('0914T0000', '0914T1100', 'SUMMARY:Sync', 'LOCATION:Room 2')],
    ['edited 1 09-14T09:00 location'],
  ],
  ['COUNT is reduced', [TEN_MONDAYS], [TEN_MONDAYS.replace('=10', '=3')], ['removed 7 09-28T09:00']],
  ['an endless series gets an UNTIL', [ALL_MONDAYS], [TWO_MONDAYS], ['removed endless 09-21T09:00']],
  ['UNTIL is replaced by a larger COUNT', [TWO_MONDAYS], [TEN_MONDAYS], ['added 8 09-21T09:00']],
  ['UNTIL is replaced by an equal COUNT', [TWO_MONDAYS], [TEN_MONDAYS.replace('=10', '=2')], []],
  [
    'an event starts to repeat',
    [createEvent('0907T1100', 'SUMMARY:Sync')],
    [TEN_MONDAYS],
    ['added 9 09-14T09:00'],
  ],
  [
    'INTERVAL changes',
    [createWeekly('0907T1100')],
    [createWeekly('0907T1100', ';INTERVAL=2')],
    ['removed endless 09-14T09:00'],
  ],
  [
    'a day of an old all-day series is cancelled',
    ['UID:s|DTSTART;VALUE=DATE:20100101|RRULE:FREQ=DAILY'],
    ['UID:s|DTSTART;VALUE=DATE:20100101|RRULE:FREQ=DAILY|EXDATE;VALUE=DATE:20260907,20260908'],
    ['cancelled 2 09-07'],
  ],
  [
    'the zone changes, and the local time stays',
    [TEN_MONDAYS],
    [TEN_MONDAYS.replace('Berlin', 'London')],
    ['moved 10 09-07T09:00 09-07T10:00'],
  ],
  [
    'the zone changes to UTC, which moves only the winter occurrences',
    [createWeekly('0907T1100', ';COUNT=10')],
    ['UID:s|DTSTART:20260907T090000Z|DURATION:PT1H|RRULE:FREQ=WEEKLY;COUNT=10'],
    ['moved 3 10-26T10:00 10-26T09:00'],
  ],
  [
    'a series and its override are renamed',
    [TEN_MONDAYS, MOVED_OVERRIDE],
    [TEN_MONDAYS, MOVED_OVERRIDE].map((event) => event.replace('Sync', 'Review')),
    ['edited 10 09-07T09:00 summary'],
  ],
  [
    'Google splits a series',
    [ALL_MONDAYS],
    [TWO_MONDAYS, withUid('s_R20260921T090000', createWeekly('0922T1400', '', 'SUMMARY:Sync'))],
    ['moved endless 09-21T09:00 09-22T12:00'],
  ],
  [
    'a split with a new UID renames the later occurrences',
    [TEN_MONDAYS],
    [TWO_MONDAYS, withUid('new', createWeekly('0921T1100', ';COUNT=8', 'SUMMARY:Review'))],
    ['edited 8 09-21T09:00 summary'],
  ],
  [
    'a THISANDFUTURE override moves the later occurrences',
    [TEN_MONDAYS],
    [
      TEN_MONDAYS,
      createOverride('0921T1100', '0921T1200', 'SUMMARY:Sync').replace('-ID', '-ID;RANGE=THISANDFUTURE'),
    ],
    ['moved 8 09-21T09:00 09-21T10:00'],
  ],
])('%s', async (_name, before, after, expectedEffects) => {
  const changes = await listComparedChanges(before, after);
  expect(changes.flatMap(({ comparison }) => comparison.effects.map(formatEffect))).toEqual(expectedEffects);
  expect(changes.map(({ type, comparison }) => [comparison.complete, comparison.splitFrom ?? type])).toEqual(
    changes.map(({ type }) => [true, type === 'added' ? 's' : 'updated']),
  );
});

test('`tz` applies to the floating times of `before` and `after`', async () => {
  const [change] = await listComparedChanges(
    ['UID:s|DTSTART:20260907T120000'],
    ['UID:s|DTSTART:20260907T140000'],
  );
  expect([change.before.start, change.after.start]).toEqual(['2026-09-07T10:00:00Z', '2026-09-07T12:00:00Z']);
});

test('archived occurrences are not reported as removed', async () => {
  const changes = await listComparedChanges([createWeekly('0504T1100')], [createWeekly('0518T1100')], {
    keep_past: true,
  });
  expect(changes).toMatchObject([{ type: 'updated', comparison: { effects: [] } }, { type: 'archived' }]);
});

test('the comparison of a secondly series is bounded', async () => {
  const secondlySeries = createEvent('0907T1100', 'RRULE:FREQ=SECONDLY');
  const [{ comparison }] = await listComparedChanges([secondlySeries], [`${secondlySeries}|SUMMARY:Tick`]);
  expect([comparison.complete, comparison.effects.map(formatEffect)]).toEqual([
    false,
    ['edited endless 09-07T09:00 summary'],
  ]);
});
