import { createDatabase, type TestDatabase } from '@calbus/testkit';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { deleteHistory, loadFeedTimeZones, pruneHistory, setHistorySettings } from '../src/index.ts';
import { createFeed, createTestCalendar } from './calendar-fixture.ts';

let database: TestDatabase;
beforeAll(async () => {
  database = await createDatabase();
});
afterAll(() => database.drop());

/** `start` is MMDDTHH in New York, where an evening is on the next day in UTC. 4 May 2026 is a Monday. */
const formatTime = (start: string) => `TZID=America/New_York:2026${start}0000`;
const createEvent = (uid: string, start: string, title = 'A') =>
  `${uid && `UID:${uid}`}|DTSTART;${formatTime(start)}|DURATION:PT1H|SUMMARY:${title}`;
const createSeries = (uid: string, start: string, count: number, title = 'A', rule = 'WEEKLY') =>
  `${createEvent(uid, start, title)}|RRULE:FREQ=${rule};COUNT=${count}`;
const createOverride = (instance: string, start: string, range = '') =>
  `${createEvent('a', start)}|RECURRENCE-ID;${range}${formatTime(instance)}`;

const getOccurrenceIds = async (calendar) =>
  (await calendar.listBillingOccurrences()).map(({ occurrenceId }) => occurrenceId);

/** Returns, for each occurrence after the last feed, the index of its ID after the first feed, or `-` if it is new. */
async function traceOccurrenceIds([firstFeed, ...laterFeeds]: string[][], request = {}) {
  const calendar = await createTestCalendar(database.db);
  await calendar.syncFeed(createFeed(firstFeed), request);
  const firstIds = await getOccurrenceIds(calendar);
  for (const events of laterFeeds)
    await calendar.syncFeed(createFeed(events), { ...request, acceptEmpty: true });
  const lastIds = await getOccurrenceIds(calendar);
  for (const ids of [firstIds, lastIds]) expect([...new Set(ids)]).toEqual(ids);
  return lastIds.map((id) => (firstIds.includes(id) ? firstIds.indexOf(id) : '-')).join('');
}

const mondays = createSeries('a', '0504T09', 4);
const firstHalf = createSeries('a', '0504T09', 2);

// biome-ignore format: one case per line
test.each([
  ['one instance moves', [[mondays, createOverride('0511T09', '0520T15')]], '0213'],
  ['the time of day changes', [[createSeries('a', '0504T22', 4)]], '0123'],
  ['a THISANDFUTURE override moves the later instances', [[mondays, createOverride('0511T09', '0512T22', 'RANGE=THISANDFUTURE;')]], '0123'],
  ['it moves to Tuesday', [[createSeries('a', '0505T09', 4)]], '0123'],
  ['it moves to Friday, and then to Sunday', [[createSeries('a', '0508T09', 4)], [createSeries('a', '0503T09', 4)]], '0123'],
  ['it is postponed by a week', [[createSeries('a', '0511T09', 4)]], '0123'],
  ['it moves to Tuesday and back', [[createSeries('a', '0505T09', 4)], [mondays]], '0123'],
  ['it moves to Tuesday while the feed trims it', [[createSeries('a', '0519T09', 2)]], '0123'],
  ['the feed trims it, and it then moves to Tuesday', [[createSeries('a', '0518T09', 2)], [createSeries('a', '0519T09', 2)]], '0123'],
  ['the feed trims it, and then lists all of it on Tuesdays', [[createSeries('a', '0518T09', 2)], [createSeries('a', '0505T09', 4)]], '0123'],
  ['it gains a weekday', [[createSeries('a', '0501T09', 4, 'A', 'WEEKLY;BYDAY=MO,FR')]], '-0-1'],
  ['it gains a second instance on one day', [[`${mondays}|RDATE;${formatTime('0511T15')}`]], '01-23'],
  ['it moves, vanishes and returns', [[createSeries('a', '0505T09', 4)], [], [createSeries('a', '0506T09', 4)]], '0123'],

  ['Google splits it, with another title, time and weekday', [[firstHalf, createSeries('a_R20260518T130000', '0520T15', 2, 'B')]], '0123'],
  ['it is split under an unrelated UID', [[firstHalf, createSeries('b', '0518T10', 2)]], '0123'],
  ['it is split with another title and time', [[firstHalf, createSeries('b', '0518T10', 2, 'B')]], '0123'],
  ['it is split with another title and weekday', [[firstHalf, createSeries('b', '0515T09', 2, 'B')]], '0123'],
  ['it is split, and both parts get new UIDs', [[createSeries('b', '0504T09', 2), createSeries('c', '0519T09', 2)]], '0123'],
  ['it is split twice', [[firstHalf, createSeries('b', '0519T09', 2)], [firstHalf, createSeries('b', '0519T09', 1), createSeries('c', '0527T09', 1)]], '0123'],
  ['its last instance is split off as a single event', [[createSeries('a', '0504T09', 3), createEvent('b', '0525T10')]], '0123'],
  ['a split is undone', [[firstHalf, createSeries('b', '0519T09', 2)], [mondays]], '0123'],
  ['it ends, and an unrelated series starts', [[firstHalf, createSeries('b', '0520T15', 2, 'B')]], '01--'],
  ['it ends, and two series could continue it', [[firstHalf, createSeries('b', '0519T09', 1), createSeries('c', '0520T09', 1)]], '01--'],

  ['it gets a new UID and time', [[createSeries('b', '0505T10', 4)]], '0123'],
  ['it gets a new UID, and is edited later', [[createSeries('b', '0504T09', 4)], [createSeries('b', '0504T10', 4, 'B')]], '0123'],
  ['it is retitled in a feed that has regenerated UIDs', [[createSeries('b', '0504T09', 4)], [createSeries('c', '0504T09', 4, 'B')]], '0123'],
])('a series keeps its occurrence IDs when %s', async (_, laterFeeds, expected) => {
  expect(await traceOccurrenceIds([[mondays], ...laterFeeds])).toBe(expected);
});

// biome-ignore format: one case per line
test.each([
  ['an event moves', [[createEvent('a', '0504T09')], [createEvent('a', '0704T10', 'B')]], '0'],
  ['an event gets a new UID, and is edited later', [[createEvent('a', '0504T09')], [createEvent('b', '0504T09')], [createEvent('b', '0505T09', 'B')]], '0'],
  ['an event without a UID moves', [[createEvent('', '0504T09')], [createEvent('', '0604T09')]], '0'],
  ['an event without a UID is retitled', [[createEvent('', '0504T09')], [createEvent('', '0504T09', 'B')]], '0'],
  ['another event takes the time of one with a stable UID', [[createEvent('a', '0504T09')], [createEvent('b', '0504T09', 'B')]], '-'],
  ['a distant event has the title of one with a stable UID', [[createEvent('a', '0504T09')], [createEvent('b', '0604T09')]], '-'],
  ['two events could replace one', [[createEvent('a', '0504T09')], [createEvent('b', '0505T09'), createEvent('c', '0506T09')]], '--'],
  ['an event returns beside its replacement', [[createEvent('a', '0504T09')], [createEvent('b', '0505T09')], [createEvent('a', '0504T09'), createEvent('b', '0505T09')]], '-0'],
  ['a daily series moves across midnight', [[`${createEvent('a', '0504T23')}|RRULE:FREQ=DAILY;UNTIL=20260507T120000Z`], [`${createEvent('a', '0505T01')}|RRULE:FREQ=DAILY;UNTIL=20260507T120000Z`]], '012'],
  ['a rule has several instances a day', [[createSeries('a', '0504T09', 3, 'A', 'HOURLY')], [createSeries('a', '0504T10', 3, 'B', 'HOURLY')]], '12-'],
  ['one UID has several masters', [[createEvent('a', '0504T09'), createEvent('a', '0504T11')], [createEvent('a', '0504T11'), createEvent('a', '0504T13')]], '1-'],
])('in an upload, when %s', async (_, feeds, expected) => {
  expect(await traceOccurrenceIds(feeds, { isUpload: true })).toBe(expected);
});

test('copies in two calendars have the same IDs in any query zone, unless they have no UID', async () => {
  const feed = createFeed([
    createEvent('', '0501T09'),
    mondays,
    'UID:f|DTSTART:20260601T230000|RRULE:FREQ=DAILY;COUNT=2',
  ]);
  const [firstIds, secondIds] = await Promise.all(
    ['Asia/Tokyo', 'America/Lima'].map(async (tz) => {
      const calendar = await createTestCalendar(database.db);
      await calendar.syncFeed(feed);
      return (await calendar.listBillingOccurrences({ tz })).map(({ occurrenceId }) => occurrenceId);
    }),
  );
  expect(firstIds.slice(1)).toEqual(secondIds.slice(1));
  expect(firstIds[0]).not.toBe(secondIds[0]);
  // Adjustments and locks store these values.
  expect(firstIds[1]).toMatchInlineSnapshot(`"14cqxi3t2g5"`);
});

test('an identity survives absence and pruning, and is deleted with the calendar', async () => {
  const { db } = database;
  const calendar = await createTestCalendar(db);
  const upload = (events: string[]) =>
    calendar.syncFeed(createFeed(events), { isUpload: true, acceptEmpty: true });
  const loadIdentityRows = () =>
    db.selectFrom('series_identities').selectAll().where('calendar_id', '=', calendar.id).execute();
  await upload([mondays]);
  const expectedIds = await getOccurrenceIds(calendar);
  await upload([createSeries('a', '0504T10', 4)]);
  expect(await loadIdentityRows()).toEqual([]);
  await upload([createSeries('a', '0505T09', 4)]);
  await upload([]);
  await setHistorySettings(db, calendar.userId, { retentionDays: 1 });
  await pruneHistory(db, { now: new Date('2030-01-01') });
  await upload([createSeries('a', '0505T09', 4)]);
  expect(await getOccurrenceIds(calendar)).toEqual(expectedIds);
  await deleteHistory(db, [calendar.id]);
  expect(await loadIdentityRows()).toEqual([]);
});

test('an override is private if its master is, also once it is retained', async () => {
  const calendar = await createTestCalendar(database.db);
  const publicEvent = createEvent('p', '0701T09');
  for (const events of [[`${firstHalf}|CLASS:PRIVATE`, createOverride('0511T09', '0512T09')], []]) {
    await calendar.syncFeed(createFeed([...events, publicEvent]));
    expect((await calendar.listBillingOccurrences()).map(({ isPrivate }) => isPrivate)).toEqual([
      true,
      true,
      false,
    ]);
  }
});

test("loadFeedTimeZones returns each feed's X-WR-TIMEZONE, or null", async () => {
  const [syncedCalendar, emptyCalendar] = [
    await createTestCalendar(database.db),
    await createTestCalendar(database.db),
  ];
  await syncedCalendar.syncFeed(createFeed([mondays], 'X-WR-TIMEZONE:Asia/Tokyo'));
  expect(await loadFeedTimeZones(database.db, [syncedCalendar.id, emptyCalendar.id])).toEqual(
    new Map([
      [syncedCalendar.id, 'Asia/Tokyo'],
      [emptyCalendar.id, null],
    ]),
  );
});
