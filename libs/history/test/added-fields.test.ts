import { createDatabase } from '@calbus/testkit';
import { sql } from 'kysely';
import { afterAll, expect, test } from 'vitest';
import { listChanges } from '../src/index.ts';
import { createFeed, createTestCalendar } from './calendar-fixture.ts';

const { db, drop } = await createDatabase();
afterAll(drop);

const MEETING_URL = 'https://meet.example.com/a';
const ADDED_LINES = `URL:https://example.com/e|X-GOOGLE-CONFERENCE:${MEETING_URL}|X-MICROSOFT-CDO-BUSYSTATUS:TENTATIVE`;
const EVENTS = [
  'UID:single|SUMMARY:Audit|DTSTART:20260302T090000Z|DURATION:PT1H',
  'UID:weekly|SUMMARY:Review|DTSTART:20260303T090000Z|DURATION:PT1H|RRULE:FREQ=WEEKLY;COUNT=3',
  'UID:weekly|SUMMARY:Review|RECURRENCE-ID:20260310T090000Z|DTSTART:20260311T090000Z|DURATION:PT1H',
  'SUMMARY:Lesson|DTSTART:20260304T090000Z|DURATION:PT1H',
];
const createFeedWithFields = (events: string[]) =>
  createFeed(events.map((event) => `${event}|${ADDED_LINES}`));

/** Stores what engine version 3 stored for `createFeedWithFields(EVENTS)`. */
async function createLegacyCalendar() {
  const calendar = await createTestCalendar(db);
  await calendar.syncFeed(createFeed(EVENTS));
  await sql`
    update manifest_pages set header = header::jsonb || '{"basis": "3 undefined"}' where calendar_id = ${calendar.id}
  `.execute(db);
  const { cursor } = await listChanges(db, calendar.userId, { cursor: 'now', limit: 100 });
  return {
    ...calendar,
    listNewChanges: async () => (await listChanges(db, calendar.userId, { cursor, limit: 100 })).items,
    listOccurrenceIds: async () =>
      (await calendar.listBillingOccurrences()).map(({ occurrenceId }) => occurrenceId),
  };
}

test('the first sync after an upgrade stores the added fields, lists no change and keeps occurrence IDs', async () => {
  const calendar = await createLegacyCalendar();
  const occurrenceIds = await calendar.listOccurrenceIds();
  expect(await calendar.syncFeed(createFeedWithFields(EVENTS))).toMatchObject({
    version: 2,
    result: { added: 0, updated: 0, removed: 0, unchanged: 3 },
  });
  expect(await calendar.listAllOccurrences()).toMatchObject(
    Array(5).fill({ url: 'https://example.com/e', conferences: [{ url: MEETING_URL }], showAs: 'tentative' }),
  );
  expect(await calendar.listNewChanges()).toEqual([]);
  expect(await calendar.listOccurrenceIds()).toEqual(occurrenceIds);
  expect((await calendar.syncFeed(createFeedWithFields(EVENTS))).changed).toBe(false);
});

test('that sync lists real edits, and later syncs list a changed meeting link', async () => {
  const calendar = await createLegacyCalendar();
  const feed = createFeedWithFields(EVENTS).replace('Audit', 'Tax audit');
  await calendar.syncFeed(feed);
  await calendar.syncFeed(feed.replace(MEETING_URL, `${MEETING_URL}2`));
  expect(await calendar.listNewChanges()).toMatchObject([
    { type: 'updated', version: 2, after: { summary: 'Tax audit' } },
    {
      type: 'updated',
      version: 3,
      before: { conferences: [{ url: MEETING_URL }] },
      after: { conferences: [{ url: `${MEETING_URL}2` }] },
    },
  ]);
});

test('that sync lists the new UIDs of a feed that regenerates them, and keeps occurrence IDs', async () => {
  const calendar = await createLegacyCalendar();
  const occurrenceIds = await calendar.listOccurrenceIds();
  await calendar.syncFeed(createFeedWithFields(EVENTS).replaceAll('UID:', 'UID:new-'));
  expect(await calendar.listNewChanges()).toMatchObject([
    { type: 'updated', before: { uid: 'single' }, after: { uid: 'new-single' } },
    { type: 'updated', before: { uid: 'weekly' }, after: { uid: 'new-weekly' } },
  ]);
  expect(await calendar.listOccurrenceIds()).toEqual(occurrenceIds);
});
