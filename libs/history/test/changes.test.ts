import { Change } from '@calbus/protocol';
import { createDatabase, type TestDatabase } from '@calbus/testkit';
import { sql } from 'kysely';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { listCalendarChanges, listChanges, pruneHistory, setHistorySettings } from '../src/index.ts';
import { createFeed, createTestCalendar, insertUser } from './calendar-fixture.ts';

let database: TestDatabase;
beforeAll(async () => {
  database = await createDatabase();
});
afterAll(() => database.drop());

const createEvent = (uid: string, summary = uid) => `UID:${uid}|DTSTART:20260901T100000Z|SUMMARY:${summary}`;
const getChanges = (userId: string, query = {}) => listChanges(database.db, userId, { limit: 100, ...query });
const formatChange = ({ version, type, uid }) => `${version} ${type} ${uid}`;

test('returns before and after states, with only the changed overrides', async () => {
  const calendar = await createTestCalendar(database.db);
  const master =
    'UID:w|DTSTART;TZID=Europe/Berlin:20260907T090000|RRULE:FREQ=WEEKLY|EXDATE:20260928T090000|SUMMARY:Weekly';
  const createOverride = (day: string, summary: string) =>
    `UID:w|RECURRENCE-ID:202609${day}T070000Z|DTSTART:202609${day}T120000Z|SUMMARY:${summary}`;
  await calendar.syncFeed(
    createFeed([createEvent('deleted'), master, createOverride('14', 'Same'), createOverride('21', 'Old')]),
  );
  const { cursor } = await getChanges(calendar.userId);
  await calendar.syncFeed(
    createFeed([createEvent('new'), master, createOverride('14', 'Same'), createOverride('21', 'New')]),
  );

  const { items } = await getChanges(calendar.userId, { cursor });
  const expectedMaster = {
    summary: 'Weekly',
    start: '2026-09-07T07:00:00Z',
    timeZone: 'Europe/Berlin',
    recurrence: { rules: ['FREQ=WEEKLY'], excludedDates: ['2026-09-28T07:00:00Z'] },
  };
  expect(items.map((item) => Change.parse(item))).toMatchObject([
    {
      type: 'updated',
      before: { ...expectedMaster, instances: [{ summary: 'Old', recurrenceId: '2026-09-21T07:00:00Z' }] },
      after: { ...expectedMaster, instances: [{ summary: 'New' }] },
    },
    {
      type: 'added',
      calendarId: calendar.id,
      version: 2,
      uid: 'new',
      before: null,
      after: { summary: 'new' },
    },
    { type: 'removed', uid: 'deleted', before: { summary: 'deleted' }, after: null },
  ]);
});

test.each([1, 2, 3, 4, 5])('pages of %i contain every change once, in either direction', async (limit) => {
  const calendar = await createTestCalendar(database.db);
  for (const uids of ['abc', 'abcd', 'e'])
    await calendar.syncFeed(createFeed([...uids].map((uid) => createEvent(uid))));
  const expected = (await getChanges(calendar.userId)).items;
  expect(expected).toHaveLength(9);

  const oldestFirst = [];
  for (let page = { more: true, cursor: undefined }; page.more; oldestFirst.push(...page.items))
    page = await getChanges(calendar.userId, { limit, cursor: page.cursor });
  expect(oldestFirst).toEqual(expected);

  const newestFirst = [];
  for (let page = { next: undefined }; page.next !== null; newestFirst.push(...page.items))
    page = await listCalendarChanges(database.db, calendar.userId, {
      calendarId: calendar.id,
      limit,
      cursor: page.next,
    });
  expect(newestFirst).toEqual(expected.toSorted((a, b) => b.version - a.version));
});

test('a cursor does not skip the changes of a sync that starts first and commits last', async () => {
  const slowCalendar = await createTestCalendar(database.db);
  const fastCalendar = await createTestCalendar(database.db, { user_id: slowCalendar.userId });
  let intermediatePage: Awaited<ReturnType<typeof getChanges>>;
  await slowCalendar.syncFeed(createFeed([createEvent('slow')]), {}, async () => {
    await fastCalendar.syncFeed(createFeed([createEvent('fast')]));
    intermediatePage = await getChanges(slowCalendar.userId);
  });
  expect(intermediatePage.items.map(formatChange)).toEqual(['1 added fast']);
  expect(
    (await getChanges(slowCalendar.userId, { cursor: intermediatePage.cursor })).items.map(formatChange),
  ).toEqual(['1 added slow']);
});

test('supports cursor=now, filters by calendar, and hides changes from other users', async () => {
  const firstCalendar = await createTestCalendar(database.db);
  const secondCalendar = await createTestCalendar(database.db, { user_id: firstCalendar.userId });
  await firstCalendar.syncFeed(createFeed([createEvent('a')]));
  const { cursor } = await getChanges(firstCalendar.userId, { cursor: 'now' });
  await secondCalendar.syncFeed(createFeed([createEvent('b')]));
  const getUids = async (query) =>
    (await getChanges(firstCalendar.userId, query)).items.map(({ uid }) => uid);
  expect(await getUids({ cursor })).toEqual(['b']);
  expect(await getUids({ calendar: firstCalendar.id })).toEqual(['a']);
  expect(await getUids({ calendar: [firstCalendar.id, secondCalendar.id] })).toEqual(['a', 'b']);

  const otherUserId = await insertUser(database.db);
  expect((await getChanges(otherUserId)).items).toEqual([]);
  await expect(getChanges(otherUserId, { calendar: firstCalendar.id })).rejects.toMatchObject({
    code: 'calendar_not_found',
  });
  await expect(getChanges(otherUserId, { cursor: 'junk' })).rejects.toMatchObject({
    code: 'invalid_request',
  });
});

test('retention prunes old changes and event rows, and expired cursors and versions are rejected', async () => {
  const [calendar, controlCalendar] = [
    await createTestCalendar(database.db),
    await createTestCalendar(database.db),
  ];
  const cursors = [];
  for (const month of ['01', '02', '05']) {
    const feed = createFeed([createEvent('unchanged'), createEvent('edited', month)]);
    for (const targetCalendar of [calendar, controlCalendar])
      await targetCalendar.syncFeed(feed, { now: new Date(`2026-${month}-20`) });
    cursors.push((await getChanges(calendar.userId)).cursor);
  }
  await setHistorySettings(database.db, calendar.userId, { retentionDays: 30 });
  await pruneHistory(database.db, { now: new Date('2026-06-01') });

  const retainedChanges = [{ version: 3, before: { summary: '02' }, after: { summary: '05' } }];
  expect((await getChanges(calendar.userId)).items).toMatchObject(retainedChanges);
  expect((await getChanges(calendar.userId, { cursor: cursors[1] })).items).toMatchObject(retainedChanges);
  await expect(getChanges(calendar.userId, { cursor: cursors[0] })).rejects.toMatchObject({
    code: 'cursor_expired',
    details: { cursor: cursors[1] },
  });
  expect((await calendar.listAllOccurrences({ asOf: 2 })).map(({ summary }) => summary)).toEqual([
    '02',
    'unchanged',
  ]);
  await expect(calendar.getOccurrencePage({ asOf: 1 })).rejects.toMatchObject({ code: 'version_pruned' });
  const rows = await database.db
    .selectFrom('events')
    .select('series')
    .where('calendar_id', '=', calendar.id)
    .execute();
  expect(rows).toHaveLength(3);
  expect((await getChanges(controlCalendar.userId)).items).toHaveLength(4);
});

test('rejects a cursor from a later state of the database, as after a restore', async () => {
  const [aheadCalendar, restoredCalendar] = [
    await createTestCalendar(database.db),
    await createTestCalendar(database.db),
  ];
  for (const summary of ['one', 'two']) await aheadCalendar.syncFeed(createFeed([createEvent('a', summary)]));
  await restoredCalendar.syncFeed(createFeed([createEvent('a', 'one')]));
  const [futureCursor, currentCursor] = [
    (await getChanges(aheadCalendar.userId)).cursor,
    (await getChanges(restoredCalendar.userId)).cursor,
  ];
  await expect(getChanges(restoredCalendar.userId, { cursor: futureCursor })).rejects.toMatchObject({
    code: 'cursor_expired',
    details: { cursor: currentCursor },
  });
  expect((await getChanges(restoredCalendar.userId, { cursor: currentCursor })).items).toEqual([]);
});

test('prunes the other calendars although one of them fails', async () => {
  const calendars = [await createTestCalendar(database.db), await createTestCalendar(database.db)];
  for (const calendar of calendars) {
    await calendar.syncFeed(createFeed([createEvent('a')]), { now: new Date('2026-01-20') });
    await setHistorySettings(database.db, calendar.userId, { retentionDays: 30 });
  }
  const [failingId, otherId] = calendars.map(({ id }) => id);
  await sql.raw(`alter table pruned_history add check (calendar_id <> '${failingId}')`).execute(database.db);
  await expect(pruneHistory(database.db, { now: new Date('2026-06-01') })).rejects.toThrow(failingId);
  const prunedRows = await database.db.selectFrom('pruned_history').select('calendar_id').execute();
  expect(prunedRows).toContainEqual({ calendar_id: otherId });
});
