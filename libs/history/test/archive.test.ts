import { createDatabase, type TestDatabase } from '@calbus/testkit';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { discardArchivedOccurrences, listCalendarChanges, syncFeeds } from '../src/index.ts';
import { createFeed, createFixedZone, createTestCalendar, NOW } from './calendar-fixture.ts';

let database: TestDatabase;
beforeAll(async () => {
  database = await createDatabase();
});
afterAll(() => database.drop());

// Syncs run with `now` set to 1 June 2026.
const createEventOn = (day: string, extraLines = '') =>
  `UID:${day}|DTSTART:2026${day}T090000Z|DURATION:PT1H|SUMMARY:${day}${extraLines}`;
const createWeeklySeries = (day: string, uid = 'w', until = '0525') =>
  `UID:${uid}|DTSTART:2026${day}T090000Z|DURATION:PT1H|RRULE:FREQ=WEEKLY;UNTIL=2026${until}T230000Z|SUMMARY:W`;

const formatDay = (time) => new Date(time).toISOString().slice(5, 10).replace('-', '');
const CAUSE_SUFFIXES = { likely_aged: ':likely', possibly_aged: ':possibly', deleted: ':deleted' };

/** Returns the MMDD of each occurrence in an ordinary read, with `*` appended if it is archived. */
const getOccurrenceDays = async (calendar, query = {}) =>
  (await calendar.listAllOccurrences(query))
    .map(({ start, archived }) => formatDay(start) + (archived ? '*' : ''))
    .join(' ');

/** Returns the MMDD of each occurrence in a billing read, with its removal's cause, or else `*` if it is archived. */
const getBillingDays = async (calendar, query = {}) =>
  (await calendar.listBillingOccurrences(query))
    .map(
      ({ start, archived, removal }) =>
        formatDay(start) + (CAUSE_SUFFIXES[removal?.cause] ?? (archived ? '*' : '')),
    )
    .join(' ');

/** Checks the billing read, and that an ordinary read omits exactly the hidden occurrences. */
async function expectDays(calendar, expected: string) {
  expect(await getBillingDays(calendar)).toBe(expected);
  const visibleDays = expected.split(' ').filter((day) => !/possibly|deleted/.test(day));
  expect(await getOccurrenceDays(calendar)).toBe(visibleDays.join(' ').replaceAll(':likely', '*'));
}

async function createSyncedCalendar(feeds: string[][], settings = {}, ...extraLines: string[]) {
  const calendar = await createTestCalendar(database.db, settings);
  for (const events of feeds)
    await calendar.syncFeed(createFeed(events, ...extraLines), { acceptEmpty: true });
  return calendar;
}

const getVersionChanges = async ({ id, userId }, version = 2) =>
  (await listCalendarChanges(database.db, userId, { calendarId: id, version, limit: 100 })).items;

const earlyOverride = 'UID:w|RECURRENCE-ID:20260511T090000Z|DTSTART:20260512T090000Z|SUMMARY:W';

const [march1, march2, april1, may1] = ['0301', '0302', '0401', '0501'].map((day) => createEventOn(day));
const outlier = 'UID:outlier|DTSTART:20190301T090000Z|DURATION:PT1H';
const may4Series = createWeeklySeries('0504');
const ongoingSeries = createWeeklySeries('0518', 'w', '0609');
const atTenOClock = (event: string) => event.replace('T090000Z|DUR', 'T100000Z|DUR');

// biome-ignore format: one case per line
test.each([
  ['the oldest events vanish', [[march1, march2, april1], [april1]], '0301:likely 0302:likely 0401'],
  ['an event in the middle vanishes', [[march1, march2, april1], [march1, april1]], '0301 0302:deleted 0401'],
  ['a future event vanishes', [[createEventOn('0701'), april1], [april1]], '0401'],
  ['an event vanishes on the day it ended', [[createEventOn('0531'), createEventOn('0701')], [createEventOn('0701')]], '0531:possibly 0701'],
  ['only a far older event remains', [[outlier, march1, april1], [outlier, april1]], '0301:possibly 0401'],
  ['a long event vanishes before a short one inside it', [[march1.replace('PT1H', 'P5D'), march2], [march2]], '0301:likely 0302'],
  ['a short event vanishes before a long one around it', [[march1.replace('PT1H', 'P5D'), march2], [march1.replace('PT1H', 'P5D')]], '0301 0302:likely'],
  ['a cancelled event vanishes', [[`${march1}|STATUS:CANCELLED`, april1], [april1]], '0401'],
  ['a series older than every single event vanishes', [[createWeeklySeries('0302', 'w', '0309'), april1], [april1]], '0302:likely 0309:likely 0401'],
  ['an ongoing series vanishes', [[ongoingSeries], []], '0518:deleted 0525:deleted'],
  ['a vanished series has an instance that was moved to the future', [[may4Series, earlyOverride.replace('0512', '0612')], []], '0504:deleted 0518:deleted 0525:deleted'],
  ['a vanished series has an instance that was moved to the past', [[ongoingSeries, 'UID:w|RECURRENCE-ID:20260608T090000Z|DTSTART:20260401T090000Z'], []], '0401:deleted 0518:deleted 0525:deleted'],
  ['a rolling feed drops one meeting and gains another with its title', [[`${march1}x`, april1], [april1, createEventOn('0520').replace('SUMMARY:0520', 'SUMMARY:0301x')]], '0301:likely 0401 0520'],

  ['the oldest event is rescheduled', [[march1, april1], [march1.replace('20260301', '20260501'), april1]], '0401 0501'],
  ['the oldest event gets a new UID and description', [[march1], [`${march1.replace('UID:', 'UID:x')}|DESCRIPTION:New`]], '0301'],
  ['a series moves by half an hour', [[may4Series], [may4Series.replace('T0900', 'T0930')]], '0504 0511 0518 0525'],
  ['a series moves from Monday to Tuesday', [[may4Series], [createWeeklySeries('0505', 'w', '0526')]], '0505 0512 0519 0526'],
  ['a series of a rolling feed moves from Monday to Friday', [[march1, may4Series], [may4Series], [createWeeklySeries('0508', 'w', '0529')]], '0301:likely 0508 0515 0522 0529'],
  ['a series moves to Tuesday under a new UID', [[may4Series], [createWeeklySeries('0505', 'x', '0526')]], '0505 0512 0519 0526'],
  ['a series starts later at another time of day', [[may4Series], [atTenOClock(createWeeklySeries('0518'))]], '0504:likely 0511:likely 0518 0525'],
  ['only the last instance of a series remains, on another weekday', [[march1, may4Series], [may4Series], [createWeeklySeries('0526', 'w', '0526')]], '0301:likely 0504:likely 0511:likely 0518:likely 0526'],
  ['a series starts later on another weekday', [[may4Series], [createWeeklySeries('0519', 'w', '0526')]], '0504:likely 0511:likely 0519 0526'],
  ['an early instance is excluded', [[may4Series], [`${may4Series}|EXDATE:20260504T090000Z`]], '0511 0518 0525'],
  ['a series is replaced by its single events', [[createWeeklySeries('0518')], ['0518', '0525'].map((day) => createEventOn(day).replace(/SUMMARY.*/, 'SUMMARY:W'))], '0518 0525'],

  ['a series starts later', [[may4Series], [createWeeklySeries('0518')]], '0504:likely 0511:likely 0518 0525'],
  ['a series starts later under a new UID', [[may4Series], [createWeeklySeries('0518', 'x')]], '0504:likely 0511:likely 0518 0525'],
  ['a series starts later, and then moves to Tuesday', [[may4Series], [createWeeklySeries('0518')], [createWeeklySeries('0519', 'w', '0526')]], '0504:likely 0511:likely 0519 0526'],
  ['a series starts later, and then earlier again', [[may4Series], [createWeeklySeries('0525')], [createWeeklySeries('0511')]], '0504:likely 0511 0518 0525'],
  ['a series starts later, although an older event remains', [[may4Series, may1], [createWeeklySeries('0518'), may1]], '0501 0504:deleted 0511:deleted 0518 0525'],
  ['an override vanishes with its instance', [[may4Series, earlyOverride], [createWeeklySeries('0518')]], '0504:likely 0512:likely 0518 0525'],
  ['an override outlasts its instance', [[may4Series, earlyOverride], [createWeeklySeries('0518'), earlyOverride]], '0504:likely 0512 0518 0525'],
  ['the oldest of several masters of one UID vanishes', [[march1, march2, april1], [march2, april1]].map((events) => events.map((event) => event.replace(/UID:\d+/, 'UID:m'))), '0301:likely 0302 0401'],
  ['the oldest override of a series without a master vanishes', [[earlyOverride, earlyOverride.replaceAll('051', '052')], [earlyOverride.replaceAll('051', '052')]], '0512:likely 0522'],

  ['an event returns', [[march1, april1], [april1], [march1, april1]], '0301 0401'],
  ['an event returns under a new UID', [[march1, april1], [april1], [march1.replace('UID:', 'UID:x'), april1]], '0301 0401'],
  ['an event returns at a future time', [[march1, april1], [april1], [march1.replace('20260301', '20261201'), april1]], '0401 1201'],
  ['a deleted event returns', [[march1, march2], [march1], [march1, atTenOClock(march2)]], '0301 0302'],
  ['a series returns on another weekday', [[may4Series], [], [createWeeklySeries('0505', 'w', '0526')]], '0505 0512 0519 0526'],
  ['a series returns under a new UID', [[may4Series], [], [createWeeklySeries('0504', 'x')]], '0504 0511 0518 0525'],
  ['an ongoing series returns with a later start', [[ongoingSeries], [], [createWeeklySeries('0525', 'w', '0609')]], '0518:likely 0525 0601 0608'],
  ['a trimmed series vanishes, and returns at another time', [[may4Series], [createWeeklySeries('0518')], [], [atTenOClock(createWeeklySeries('0518'))]], '0504:likely 0511:likely 0518 0525'],
])('when %s', async (_, feeds, expected) => {
  await expectDays(await createSyncedCalendar(feeds), expected);
});

test.each([
  ['a feed', null, '0301:likely 0302 0501:deleted'],
  ['a feed', true, '0301* 0302 0501:deleted'],
  ['a feed', false, '0301:deleted 0302 0501:deleted'],
  ['an upload', null, '0302'],
  ['an upload', true, '0301* 0302 0501:deleted'],
  ['a Google feed', null, '0302'],
  ['a Google feed', false, '0302'],
  ['a Google feed', true, '0301* 0302 0501:deleted'],
])('%s with keep_past %s retains %s', async (source, keepPast, expected) => {
  const calendar = await createTestCalendar(database.db, { keep_past: keepPast });
  const productId = source === 'a Google feed' ? 'PRODID:-//Google Inc//Google Calendar 70.9054//EN' : '';
  for (const events of [[march1, march2, may1], [march2]])
    await calendar.syncFeed(createFeed(events, productId), { isUpload: source === 'an upload' });
  await expectDays(calendar, expected);
});

test('setting keep_past settles the undecided occurrences, and reports those that become visible', async () => {
  const calendar = await createSyncedCalendar([
    [march1, march2, april1],
    [march2, april1],
    [outlier, april1],
  ]);
  await expectDays(calendar, '0301:likely 0302:possibly 0401');
  await calendar.updateSettings({ keep_past: true });
  expect((await calendar.syncFeed(createFeed([outlier, april1]))).version).toBe(4);
  await expectDays(calendar, '0301* 0302* 0401');
  expect(await getVersionChanges(calendar, 4)).toMatchObject([
    { type: 'archived', uid: '0302', before: { archived: false }, after: { archived: true } },
  ]);
  expect((await calendar.syncFeed(createFeed([outlier, april1]))).changed).toBe(false);
});

test('drops at one age on three days establish the window, and a much younger event is then deleted', async () => {
  const events = ['0301', '0302', '0303', '0304', '0330', '0331'].map((day) => createEventOn(day));
  const calendar = await createSyncedCalendar([[outlier, ...events]]);
  const dropEvents = (droppedCount: number, now: string) =>
    calendar.syncFeed(createFeed([outlier, ...events.slice(droppedCount)]), { now: new Date(now) });
  await dropEvents(1, '2026-04-01T12:00Z');
  await dropEvents(2, '2026-04-01T20:00Z');
  await dropEvents(3, '2026-04-03T12:00Z');
  await expectDays(calendar, '0301:possibly 0302:possibly 0303:possibly 0304 0330 0331');
  await dropEvents(4, '2026-04-04T12:00Z');
  await expectDays(calendar, '0301* 0302* 0303* 0304* 0330 0331');
  await dropEvents(5, '2026-04-05T12:00Z');
  await expectDays(calendar, '0301* 0302* 0303* 0304* 0330:deleted 0331');
});

test.each([
  ['no series', [createEventOn('0520')], '0520'],
  ['only a title', [atTenOClock(may1).replace('UID:', 'UID:x')], '0501'],
  ['a series', [may1], '0301:likely 0302:likely 0401:deleted 0501'],
  [
    'an edited series under a new UID',
    [`${may1.replace('UID:', 'UID:x')}|LOCATION:A`],
    '0301:likely 0302:likely 0401:deleted 0501',
  ],
])('a changed URL whose feed shares %s', async (_, events, expected) => {
  const calendar = await createSyncedCalendar([
    [march1, march2, april1, may1],
    [march2, may1],
  ]);
  await calendar.updateSettings({ is_url_changed: true });
  await calendar.syncFeed(createFeed(events));
  await expectDays(calendar, expected);
});

test('hidden occurrences are reported as removed, and a removal ID is stable per series and sync', async () => {
  const calendar = await createSyncedCalendar([[march1, april1, ongoingSeries], [march1]]);
  expect((await getVersionChanges(calendar)).map(({ type }) => type)).toEqual(['removed', 'removed']);
  const getRemovalIds = async () =>
    (await calendar.listBillingOccurrences()).flatMap(({ removal }) => removal?.id ?? []);
  const [eventId, seriesId] = await getRemovalIds();
  expect(eventId).not.toBe(seriesId);
  await calendar.syncFeed(createFeed([march1, march2]));
  expect(await getRemovalIds()).toEqual([eventId, seriesId, seriesId]);
});

test.each(['DAILY', 'SECONDLY'])(
  'a %s series is retained as one row, and its change is bounded',
  async (frequency) => {
    const series = `UID:d|DTSTART;TZID=Office:20170101T100000|RRULE:FREQ=${frequency};UNTIL=20260301T070000Z`;
    const calendar = await createSyncedCalendar([[series, april1]], {}, createFixedZone('Office', '+0300'));
    await calendar.syncFeed(createFeed([april1]));
    const rows = await database.db
      .selectFrom('events')
      .select('event')
      .where('calendar_id', '=', calendar.id)
      .where('archived', '=', true)
      .execute();
    expect(rows).toHaveLength(1);
    expect(
      await calendar.listAllOccurrences({ from: '2026-03-01T07:00:00Z', to: '2026-03-09' }),
    ).toMatchObject([{ start: '2026-03-01T07:00:00Z', archived: true }]);
    const [change] = await getVersionChanges(calendar);
    expect(change).toMatchObject({ type: 'archived', after: { start: '2017-01-01T07:00:00Z' } });
    expect(change.after.instances).toHaveLength(24);
    await discardArchivedOccurrences(database.db, calendar.userId, { calendarId: calendar.id });
    await expectDays(calendar, '0401');
  },
);

test('retained occurrences can be searched and paginated, and follow a changed time zone', async () => {
  const floatingSeries = may4Series.replaceAll('00Z', '00');
  const calendar = await createSyncedCalendar([[floatingSeries, march1], []]);
  expect(await getOccurrenceDays(calendar, { q: 'w', limit: 1 })).toBe('0504* 0511* 0518* 0525*');
  await calendar.updateSettings({ time_zone: 'Pacific/Kiritimati' });
  expect(await getOccurrenceDays(calendar, { limit: 2 })).toBe('0301* 0503* 0510* 0517* 0524*');
});

test('a row of release 0.1.0 has no removal, and is closed when its instance returns', async () => {
  const calendar = await createSyncedCalendar([
    [may4Series],
    [`${createWeeklySeries('0511')}|CLASS:PRIVATE`],
  ]);
  const start = { wall: Date.UTC(2026, 4, 4, 9), zone: 'UTC' };
  await database.db
    .updateTable('events')
    .set({
      event: JSON.stringify({ uid: 'w', start, recurrenceId: start }),
      uid_hash: null,
      removal_cause: null,
    })
    .where('calendar_id', '=', calendar.id)
    .where('archived', '=', true)
    .execute();
  await expectDays(calendar, '0504* 0511 0518 0525');
  expect((await calendar.listBillingOccurrences())[0].isPrivate).toBe(true);
  await calendar.syncFeed(createFeed([atTenOClock(may4Series)]));
  await expectDays(calendar, '0504 0511 0518 0525');
});

test('a discard by window drops hidden occurrences, and follows the times of overrides', async () => {
  const calendar = await createSyncedCalendar([
    [march1, may4Series, earlyOverride.replace('0512', '0526')],
    [march1],
  ]);
  const discardWindow = (from: string, to: string) =>
    discardArchivedOccurrences(database.db, calendar.userId, { calendarId: calendar.id, from, to });
  expect(await discardWindow('2026-05-01', '2026-05-20')).toEqual({ discarded: 2, version: 3 });
  await expectDays(calendar, '0301 0525:deleted 0526:deleted');
  expect(await getVersionChanges(calendar, 3)).toEqual([]);
  await discardWindow('2026-05-26', '2026-05-27');
  await expectDays(calendar, '0301 0525:deleted');
});

test('a sync that only adds events or edits single events runs no statement for identities or the archive', async () => {
  const calendar = await createSyncedCalendar([[march1, may4Series]]);
  let statementCount = 0;
  const db = database.db.withPlugin({
    transformQuery({ node }) {
      statementCount++;
      return node;
    },
    transformResult: async ({ result }) => result,
  });
  async function* openStream() {
    yield Buffer.from(createFeed([atTenOClock(march1), may4Series, april1]));
  }
  await syncFeeds(
    db,
    [{ calendarId: calendar.id, openStream, acceptEmpty: false, now: NOW, onProgress() {} }],
    async () => {},
  );
  // The stored state, the new rows, the closed rows, the manifest and the version.
  expect(statementCount).toBe(5);
});

test('an archived event keeps its time after its zone is removed, and is reported as archived rather than removed', async () => {
  const calendar = await createTestCalendar(database.db);
  await calendar.syncFeed(
    createFeed(
      ['UID:z|DTSTART;TZID=Office:20260301T100000', createEventOn('0401')],
      createFixedZone('Office', '+0300'),
    ),
  );
  expect(await calendar.syncFeed(createFeed([createEventOn('0401')]))).toMatchObject({
    changed: true,
    result: { removed: 0 },
  });
  const start = '2026-03-01T07:00:00Z';
  expect(await getVersionChanges(calendar)).toMatchObject([
    { type: 'archived', uid: 'z', before: { start, archived: false }, after: { start, archived: true } },
  ]);
  expect(await getOccurrenceDays(calendar, { asOf: 1 })).toBe('0301 0401');
});

test('occurrences that reappear in the feed are removed from the archive', async () => {
  const allEvents = [createEventOn('0301'), createWeeklySeries('0504'), createEventOn('0601')];
  const calendar = await createSyncedCalendar([
    allEvents,
    [createWeeklySeries('0518'), createEventOn('0601')],
    allEvents,
  ]);
  expect(await getOccurrenceDays(calendar)).toBe('0301 0504 0511 0518 0525 0601');
  expect(await getOccurrenceDays(calendar, { asOf: 2 })).toBe('0301* 0504* 0511* 0518 0525 0601');
});

test('archived occurrences can be discarded by UID, by window or all at once', async () => {
  const calendar = await createSyncedCalendar([
    [createEventOn('0301'), createWeeklySeries('0504')],
    [createWeeklySeries('0525')],
  ]);
  const discardArchived = (filter = {}) =>
    discardArchivedOccurrences(database.db, calendar.userId, { calendarId: calendar.id, ...filter });
  expect(await discardArchived({ uid: 'w', from: '2026-05-11', to: '2026-05-12' })).toEqual({
    discarded: 1,
    version: 3,
  });
  expect(await getOccurrenceDays(calendar)).toBe('0301* 0504* 0518* 0525');
  expect(await getVersionChanges(calendar, 3)).toMatchObject([
    { type: 'removed', uid: 'w', before: { start: '2026-05-11T09:00:00Z', archived: true }, after: null },
  ]);
  expect(await discardArchived()).toEqual({ discarded: 3, version: 4 });
  expect(await discardArchived()).toEqual({ discarded: 0, version: 4 });
  expect(await getOccurrenceDays(calendar)).toBe('0525');
});

test.each([
  ['changes something', [createEventOn('0401'), createEventOn('0501')], 4, '0401 0501'],
  ['changes nothing', [createEventOn('0401')], 3, '0401'],
])('a discard is not undone by a concurrent sync that %s', async (_, events, version, expected) => {
  const calendar = await createSyncedCalendar([
    [createEventOn('0301'), createEventOn('0401')],
    [createEventOn('0401')],
  ]);
  const summary = await calendar.syncFeed(createFeed(events), {}, async () => {
    await discardArchivedOccurrences(database.db, calendar.userId, { calendarId: calendar.id });
  });
  expect([summary.version, await getOccurrenceDays(calendar)]).toEqual([version, expected]);
});
