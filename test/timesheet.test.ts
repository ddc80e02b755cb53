import { Timesheet } from '@calbus/protocol';
import {
  type ApiClient,
  type Cluster,
  createGoogleFeed,
  type FeedEvent,
  startCluster,
} from '@calbus/testkit';
import readExcelFile from 'read-excel-file/node';
import { extractText } from 'unpdf';
import { afterAll, beforeAll, expect, it } from 'vitest';

const MARCH = { from: '2026-03-01', to: '2026-04-01' };
const SETTINGS = {
  timeZone: 'Europe/Copenhagen',
  rules: [{ match: { title: 'acme' }, client: 'Acme', project: 'Site' }],
  clients: [
    {
      name: 'Acme',
      currency: 'EUR',
      rates: [{ from: '2026-01-01', hourly: '120.00' }],
      rounding: { minutes: 15, mode: 'up', per: 'entry' },
    },
    { name: 'Bøgh', currency: 'DKK', rates: [{ hourly: '900' }] },
  ],
};
const weeklyEvent = {
  uid: 'weekly',
  summary: 'Acme weekly',
  start: '2026-02-02T09:00',
  end: '2026-02-02T09:50',
  rrule: 'FREQ=WEEKLY',
};
const callEvent = { uid: 'call', summary: '[Bøgh] Call', start: '2026-03-02T09:30' };
const dentistEvent = { uid: 'dentist', summary: 'Dentist', start: '2026-03-10T08:00' };
const partyEvent = {
  uid: 'party',
  summary: 'Acme party',
  start: '2026-03-06T15:00',
  attendees: [{ email: 'me@example.com', partstat: 'DECLINED' }],
};
const createFeed = (events: FeedEvent[]) => createGoogleFeed(events, { name: 'me@example.com' });

let cluster: Cluster;
beforeAll(async () => {
  cluster = await startCluster();
});
afterAll(() => cluster.stop());

async function createContractor() {
  const api = await cluster.api.createUserClient();
  const { calendar } = await api.addAndSyncCalendar(
    createFeed([weeklyEvent, callEvent, dentistEvent, partyEvent]),
  );
  expect((await api.put('/v1/timesheet/settings', SETTINGS)).status).toBe(200);
  return { api, calendarId: calendar.id };
}

const getMarchTimesheet = async (api: ApiClient) =>
  Timesheet.parse((await api.get('/v1/timesheet', MARCH)).body);
const getAmountsByClient = ({ totals }: Timesheet) =>
  Object.fromEntries(totals.map(({ client, amount }) => [client, amount]));
const lockAcme = (api: ApiClient, overrides = {}) =>
  api.post('/v1/timesheet/locks', { ...MARCH, client: 'acme', ...overrides });

async function replaceFeed(api: ApiClient, calendarId: string, feed: string) {
  return api.waitForJobEnd((await api.put(`/v1/calendars/${calendarId}/feed`, feed)).body.job.id);
}

it('calculates the monthly totals of a calendar', async () => {
  const { api } = await createContractor();
  expect((await api.get('/v1/timesheet/settings')).body).toMatchObject({
    ...SETTINGS,
    ownAddresses: ['me@example.com'],
  });
  expect(await getMarchTimesheet(api)).toMatchObject({
    totals: [
      { client: 'Acme', minutes: 230, billedMinutes: 270, amount: '540.00', currency: 'EUR' },
      { client: 'Bøgh', minutes: 60, amount: '900.00', currency: 'DKK' },
      { client: null, minutes: 60, billedMinutes: 0 },
    ],
    conflicts: [{ minutes: 20, winner: { client: 'Bøgh' }, loser: { client: 'Acme' } }],
    leftOut: [{ reason: 'declined', title: 'Acme party' }],
    staleCalendars: [],
  });
});

it('still infers own addresses from Google calendars after a GET and PUT of the settings', async () => {
  const { api } = await createContractor();
  const savedSettings = (await api.get('/v1/timesheet/settings')).body;
  expect((await api.put('/v1/timesheet/settings', savedSettings)).status).toBe(200);
  const attendees = [{ email: 'work@example.com', partstat: 'DECLINED' }];
  const lunchEvent = { uid: 'lunch', summary: 'Acme lunch', start: '2026-03-11T12:00', attendees };
  await api.addAndSyncCalendar(createGoogleFeed([lunchEvent], { name: 'work@example.com' }));
  expect((await getMarchTimesheet(api)).leftOut.map(({ title }) => title)).toEqual([
    'Acme party',
    'Acme lunch',
  ]);

  await api.put('/v1/timesheet/settings', { ...savedSettings, me: ['work@example.com'] });
  expect((await api.get('/v1/timesheet/settings')).body).not.toHaveProperty('ownAddresses');
  expect((await getMarchTimesheet(api)).leftOut.map(({ title }) => title)).toEqual(['Acme lunch']);
});

it('counts a duplicated event once, and reports a stale calendar', async () => {
  const { api } = await createContractor();
  const { calendar } = await api.addAndSyncCalendar(createGoogleFeed([weeklyEvent, callEvent]));
  expect((await replaceFeed(api, calendar.id, '<html>Sign in</html>')).state).toBe('failed');
  const timesheet = await getMarchTimesheet(api);
  expect(getAmountsByClient(timesheet).Acme).toBe('540.00');
  expect(timesheet.staleCalendars).toMatchObject([{ calendarId: calendar.id, reason: 'failing' }]);
});

it('keeps an adjustment when its event moves, until it is cleared', async () => {
  const { api, calendarId } = await createContractor();
  const adjustDentist = async (adjustment: object) => {
    const { occurrence } =
      (await getMarchTimesheet(api)).entries.find(({ title }) => title === 'Dentist') ?? {};
    expect((await api.put('/v1/timesheet/adjustments', { occurrence, adjustment })).status).toBe(200);
  };
  await adjustDentist({ client: 'Bøgh', minutes: 30 });
  await replaceFeed(
    api,
    calendarId,
    createFeed([weeklyEvent, callEvent, { ...dentistEvent, start: '2026-03-12T10:00' }]),
  );
  expect(getAmountsByClient(await getMarchTimesheet(api))).toEqual({ Acme: '540.00', Bøgh: '1350.00' });
  await adjustDentist({});
  expect(getAmountsByClient(await getMarchTimesheet(api))).toEqual({
    Acme: '540.00',
    Bøgh: '900.00',
    null: '0.00',
  });
});

it('adds, replaces and deletes manual entries', async () => {
  const { api } = await createContractor();
  const entry = { date: '2026-03-31', minutes: 20, client: 'Acme' };
  const path = `/v1/timesheet/entries/${(await api.post('/v1/timesheet/entries', entry)).body.entry.id}`;
  expect(getAmountsByClient(await getMarchTimesheet(api)).Acme).toBe('600.00');
  await api.put(path, { ...entry, minutes: 60 });
  expect(getAmountsByClient(await getMarchTimesheet(api)).Acme).toBe('660.00');
  expect([(await api.delete(path)).status, (await api.delete(path)).status]).toEqual([204, 404]);
  expect(getAmountsByClient(await getMarchTimesheet(api)).Acme).toBe('540.00');
});

it('preserves a locked period after a settings change and the deletion of its calendar', async () => {
  const { api, calendarId } = await createContractor();
  const { lock } = (await lockAcme(api, { note: 'Invoice 17' })).body;
  expect(lock).toMatchObject({ client: 'Acme', note: 'Invoice 17', total: { amount: '540.00' } });
  expect((await getMarchTimesheet(api)).differences).toEqual([]);

  await api.put('/v1/timesheet/settings', { timeZone: 'Asia/Tokyo' });
  await api.delete(`/v1/calendars/${calendarId}`);
  const updatedTimesheet = await getMarchTimesheet(api);
  expect(updatedTimesheet).toMatchObject({ totals: [lock.total], locks: [lock] });
  expect(updatedTimesheet.differences.map(({ type }) => type)).toEqual(Array(5).fill('removed'));
  expect((await api.get('/v1/timesheet', { ...MARCH, format: 'csv' })).body).toContain(
    '2026-03-30,09:00,09:50,Acme',
  );

  expect((await api.delete(`/v1/timesheet/locks/${lock.id}`)).status).toBe(204);
  expect((await getMarchTimesheet(api)).totals).toEqual([]);
});

it('accepts exactly one of several concurrent locks on overlapping periods', async () => {
  const { api } = await createContractor();
  const responses = await Promise.all([lockAcme(api), lockAcme(api, { from: '2026-03-20' }), lockAcme(api)]);
  expect(responses.map(({ status, body }) => body.code ?? status).sort()).toEqual([
    201,
    'already_locked',
    'already_locked',
  ]);
  expect((await lockAcme(api, { from: '2026-04-01', to: '2026-05-01' })).status).toBe(201);
  expect((await lockAcme(api, { client: 'Acne' })).body.code).toBe('nothing_to_lock');
  expect((await api.listAllItems('/v1/timesheet/locks', { limit: 1 })).map(({ to }) => to)).toEqual([
    '2026-05-01',
    '2026-04-01',
  ]);
});

it('denies another user read and write access', async () => {
  const { api } = await createContractor();
  const entry = { date: '2026-03-31', minutes: 20, client: 'Acme' };
  const entryPath = `/v1/timesheet/entries/${(await api.post('/v1/timesheet/entries', entry)).body.entry.id}`;
  const { lock } = (await lockAcme(api)).body;
  const originalTimesheet = await getMarchTimesheet(api);
  const otherUser = await cluster.api.createUserClient();
  const responses = await Promise.all([
    otherUser.put(entryPath, entry),
    otherUser.delete(entryPath),
    otherUser.delete(`/v1/timesheet/locks/${lock.id}`),
    otherUser.delete('/v1/timesheet/locks/not-an-id'),
    otherUser.put('/v1/timesheet/adjustments', {
      occurrence: originalTimesheet.entries[0].occurrence,
      adjustment: { excluded: true },
    }),
  ]);
  expect(responses.map(({ status }) => status)).toEqual([404, 404, 404, 404, 404]);
  expect(await getMarchTimesheet(otherUser)).toMatchObject({ entries: [], locks: [], leftOut: [] });
  expect((await otherUser.get('/v1/timesheet/settings')).body).toEqual({
    etag: expect.any(String),
    allDayHours: 0,
    workingDays: ['mon', 'tue', 'wed', 'thu', 'fri'],
    ignoredTags: [],
    rules: [],
    clients: [],
  });
  expect(await otherUser.listAllItems('/v1/timesheet/locks')).toEqual([]);
  expect(await getMarchTimesheet(api)).toEqual(originalTimesheet);
});

it.each([
  ['csv', 'text/csv', async (bytes: Buffer) => bytes.toString()],
  ['xlsx', 'spreadsheetml', async (bytes: Buffer) => JSON.stringify(await readExcelFile(bytes))],
  ['pdf', 'application/pdf', async (bytes: Buffer) => (await extractText(new Uint8Array(bytes))).text.join()],
])("downloads one client's %s", async (format, contentType, extractFileText) => {
  const { api } = await createContractor();
  const { headers, bytes } = await api.get('/v1/timesheet', { ...MARCH, client: 'Bøgh', format });
  expect(headers.get('content-type')).toContain(contentType);
  expect(headers.get('content-disposition')).toMatch(
    new RegExp(`^attachment.*2026-03-01-2026-03-31.${format}`),
  );
  const text = await extractFileText(bytes);
  expect(text).toMatch(/Bøgh.*Call.*900/s);
  expect(text).not.toMatch(/Acme|Dentist/);
});

it('reports the invalid field of a request, and leaves the settings unchanged', async () => {
  const { api } = await createContractor();
  const responses = await Promise.all([
    api.get('/v1/timesheet', { from: '2026-04-01', to: '2026-03-01' }),
    api.get('/v1/timesheet', { ...MARCH, from: '2026-02-30' }),
    api.get('/v1/timesheet', { ...MARCH, format: 'doc' }),
    api.post('/v1/timesheet/entries', { date: '0000-01-01', minutes: 5 }),
    api.put('/v1/timesheet/settings', { clients: [{ name: 'Acme', rates: [{ hourly: '12,5' }] }] }),
    api.put('/v1/timesheet/settings', { rules: [{ match: { titel: 'acme' }, client: 'Acme' }] }),
  ]);
  const expectedDetails = [
    /must be after/,
    /from: must be a date/,
    /format:/,
    /date: must be between/,
    /clients.0.rates.0.hourly/,
    /titel/,
  ];
  expect(responses).toMatchObject(
    expectedDetails.map((pattern) => ({ status: 400, body: { detail: expect.stringMatching(pattern) } })),
  );
  expect(getAmountsByClient(await getMarchTimesheet(api)).Acme).toBe('540.00');
});
