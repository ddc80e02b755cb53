import { operations } from '@calbus/protocol';
import { createDatabase, type TestDatabase } from '@calbus/testkit';
import { sql } from 'kysely';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { searchOccurrences } from '../src/index.ts';
import { foldText } from '../src/read/fold-text.ts';
import { createSearchPatterns } from '../src/read/search-patterns.ts';
import { createFeed, createTestCalendar } from './calendar-fixture.ts';

let database: TestDatabase;
beforeAll(async () => {
  database = await createDatabase();
});
afterAll(() => database.drop());

async function createSearchableCalendar(...feeds: string[][]) {
  const calendar = await createTestCalendar(database.db, { keep_past: true });
  for (const events of feeds) await calendar.syncFeed(createFeed(events), { acceptEmpty: true });
  async function getPage(params) {
    const input = operations.searchOccurrences.input.parse({ at: '2027-01-10', ...params });
    return JSON.parse(Buffer.from(await searchOccurrences(database.db, calendar.userId, input)).toString());
  }
  const listResults = async (params) =>
    (await getPage(params)).items.map(({ uid, start }) => `${uid} ${start}`);
  return { ...calendar, getPage, listResults };
}

const createEvent = (uid: string, text: string) => `UID:${uid}|DTSTART:20260310T090000Z|${text}`;

test('the search matches words in any order, field, case and accents', async () => {
  const calendar = await createSearchableCalendar([
    createEvent('cafe', 'SUMMARY:Café planning|LOCATION:Zürich'),
    createEvent('plain', 'SUMMARY:Planning at the cafe'),
    createEvent('danish', 'SUMMARY:Møde på Ærø|DESCRIPTION:O’Brien\\nŁódź Straße'),
    createEvent('kana', 'SUMMARY:がっこう 회의'),
    createEvent('symbols', 'SUMMARY:Say "hi" to C:\\\\temp 5%'),
  ]);
  const expectedUidsByQuery = {
    'planning CAFE': ['cafe', 'plain'],
    'pláñning  café': ['cafe', 'plain'],
    'zurich cafe': ['cafe'],
    '"cafe planning"': ['cafe'],
    '“the café” plan': ['plain'],
    "aero mode o'brien lodz strasse": ['danish'],
    がっこう: ['kana'],
    かっこう: [],
    회: ['kana'],
    호: [],
    'c:\\temp 5%': ['symbols'],
    '"say ""hi"" to"': ['symbols'],
    'cafe mode': [],
    summary: [],
    _: [],
    '\0': [],
    '\u0301': [],
  };
  for (const [q, expectedUids] of Object.entries(expectedUidsByQuery)) {
    const { items } = await calendar.getPage({ q });
    expect({ q, uids: items.map(({ uid }) => uid).sort() }).toEqual({ q, uids: expectedUids });
  }
  await expect(calendar.getPage({ q: '  ' })).rejects.toThrow('must contain a word');
});

test('the patterns select an event by every substring of its folded text', async () => {
  const text =
    'ÆẞßœÞ ﬃx™…½ ＡＢ𝐜 e\u0301\u0323İıŁ ΟΔΌΣ ёЙ か\u3099ｶﾞ \u1112\u1161회의 שָׁלוֹם किताब [^a-]\\"\t.*😀';
  const characters = [...foldText(text)];
  for (const length of [1, 2, 3, 12])
    for (const index of characters.keys()) {
      const term = characters.slice(index, index + length).join('');
      const { rows } =
        await sql`select ${JSON.stringify(text)} collate "C" ~ all (${createSearchPatterns([term])}::text[]) as matches`.execute(
          database.db,
        );
      expect({ term, ...rows[0] }).toEqual({ term, matches: true });
    }
});

test('a series is listed once in each direction, and in full by its UID', async () => {
  const { listResults } = await createSearchableCalendar([
    'UID:tick|DTSTART:19900101T000000Z|RRULE:FREQ=SECONDLY|SUMMARY:Acme tick',
    'UID:weekly|DTSTART:20260302T090000Z|RRULE:FREQ=WEEKLY;COUNT=4|EXDATE:20260323T090000Z|SUMMARY:Acme',
    'UID:old|DTSTART;VALUE=DATE:00010101|SUMMARY:Acme',
    'UID:far|DTSTART:99991231T090000Z|SUMMARY:Acme',
    'UID:cancelled|DTSTART:20260401T090000Z|STATUS:CANCELLED|SUMMARY:Acme',
  ]);
  expect(await listResults({ q: 'acme' })).toEqual([
    'tick 2027-01-10T00:00:00Z',
    'far 9999-12-31T09:00:00Z',
    'tick 2027-01-09T23:59:59Z',
    'weekly 2026-03-16T09:00:00Z',
    'old 0001-01-01',
  ]);
  expect(await listResults({ q: 'acme', uid: 'weekly' })).toEqual(
    ['16', '09', '02'].map((day) => `weekly 2026-03-${day}T09:00:00Z`),
  );
  const ticks = await listResults({ q: 'acme', uid: 'tick', direction: 'past', limit: 50 });
  expect([ticks.length, ticks.at(-1)]).toEqual([50, 'tick 2027-01-09T23:59:10Z']);
});

test('an endless rule is not expanded where it does not match', async () => {
  const { listResults } = await createSearchableCalendar([
    'UID:tick|DTSTART:20260101T000000Z|RRULE:FREQ=SECONDLY|SUMMARY:First',
    'UID:tick|RECURRENCE-ID;RANGE=THISANDFUTURE:20260201T000000Z|DTSTART:20260201T000000Z|SUMMARY:Second',
    'UID:tick|RECURRENCE-ID:20300101T000000Z|DTSTART:20300101T000000Z|SUMMARY:Third',
  ]);
  expect(await listResults({ q: 'first' })).toEqual(['tick 2026-01-31T23:59:59Z']);
  expect(await listResults({ q: 'third' })).toEqual(['tick 2030-01-01T00:00:00Z']);
});

test('archived occurrences are found', async () => {
  const createSeries = (day: string) => [`UID:w|DTSTART:2026${day}T090000Z|RRULE:FREQ=WEEKLY|SUMMARY:Acme`];
  const { getPage } = await createSearchableCalendar(...['0504', '0511', '0518'].map(createSeries));
  expect((await getPage({ q: 'acme', at: '2026-05-15', direction: 'past' })).items).toMatchObject([
    { start: '2026-05-11T09:00:00Z', archived: true },
  ]);
});

test('pages list every match once and in order, across slices', async () => {
  const starts = Array.from({ length: 2600 }, (_, index) =>
    new Date(Date.UTC(2026, 0, 1, 7 * index)).toISOString().replace('.000', ''),
  );
  const { getPage } = await createSearchableCalendar(
    starts.map(
      (start, index) => `UID:${index}|DTSTART:${start.replace(/[-:]/g, '')}|DURATION:P2D|SUMMARY:Acme`,
    ),
  );
  const actualStarts = [];
  for (let cursor: string | null | undefined; cursor !== null;) {
    const { items, next } = await getPage({ q: 'acme', limit: 700, cursor });
    actualStarts.push(...items.map(({ start }) => start));
    cursor = next;
  }
  expect(actualStarts).toEqual([
    ...starts.filter((start) => start >= '2027-01-10'),
    ...starts.filter((start) => start < '2027-01-10').reverse(),
  ]);
});

test('the `q` of a window, which also filters published feeds, is one phrase whose accents count', async () => {
  const calendar = await createSearchableCalendar([
    createEvent('name', 'SUMMARY:Lunch with ÅSE'),
    createEvent('database', 'SUMMARY:Database migration'),
    createEvent('quotes', 'SUMMARY:Team “Red” at Straße 5'),
  ]);
  const expectedUidsByQuery = {
    Åse: ['name'],
    ase: ['database'],
    'migration database': [],
    'team “red” at strasse': ['quotes'],
    '"Database"': [],
  };
  for (const [q, expectedUids] of Object.entries(expectedUidsByQuery)) {
    const uids = (await calendar.listAllOccurrences({ q })).map(({ uid }) => uid);
    expect({ q, uids }).toEqual({ q, uids: expectedUids });
  }
});
