import { RulePreview, Suggestions } from '@calbus/protocol';
import { expect, test } from 'vitest';
import {
  cluster,
  createBillingUser,
  createEvent,
  getSuccessBody,
  OCTOBER,
  runWithBlockedWrites,
} from './billing/billing-user.ts';

const BATCH_PATH = '/v1/timesheet/adjustments/batch';

const createMeeting = (start: string, summary: string, domain: string) =>
  createEvent(start, start, 1, { summary, attendees: ['me@own.example', `pm@${domain}`] });

/** Acme is listed and has 3 hours. Globex is not listed and has 4 hours. */
async function createConsultant() {
  const user = await createBillingUser();
  await user.addUpload([
    createMeeting('10-06T09:00', 'Standup', 'acme.example'),
    createMeeting('10-07T09:00', 'Roadmap', 'acme.example'),
    createEvent('solo-acme', '10-07T13:00', 1, { summary: 'Acme: report' }),
    createMeeting('10-08T09:00', 'Standup', 'globex.example'),
    createMeeting('10-09T09:00', 'Kickoff', 'globex.example'),
    createEvent('solo-globex', '10-09T13:00', 2, { summary: 'Globex: report' }),
    createEvent('dentist', '10-10T09:00', 1, { summary: 'Dentist' }),
  ]);
  return {
    ...user,
    listSuggestions: async () =>
      Suggestions.parse(getSuccessBody(await user.api.get('/v1/timesheet/suggestions', OCTOBER))),
    acceptSuggestion: (id: string, fields = {}) =>
      user.api.post(`/v1/timesheet/suggestions/${id}/accept`, { ...OCTOBER, ...fields }),
    getMinutesByClient: async () =>
      Object.fromEntries((await user.getTimesheet()).totals.map(({ client, minutes }) => [client, minutes])),
  };
}

test('accepting a suggestion assigns its time and lists its client under the given name, once', async () => {
  const user = await createConsultant();
  const { items } = await user.listSuggestions();
  expect(items).toMatchObject([
    { client: 'Globex', isNewClient: true, entryCount: 3, minutes: 240 },
    { client: 'Acme', isNewClient: false, entryCount: 3, minutes: 180 },
  ]);

  const { suggestion } = getSuccessBody(await user.acceptSuggestion(items[0].id, { client: 'Globex Ltd' }));
  expect(suggestion.client).toBe('Globex Ltd');
  expect((await user.acceptSuggestion(items[0].id)).body.code).toBe('suggestion_not_found');
  getSuccessBody(await user.acceptSuggestion(items[1].id));

  expect(await user.getMinutesByClient()).toEqual({ 'Globex Ltd': 240, Acme: 180, null: 60 });
  expect((await user.getSettings()).clients).toMatchObject([
    { name: 'Acme', rates: [{ hourly: '100.00' }] },
    { name: 'Globex Ltd', id: expect.any(String) },
  ]);
  expect(await user.listSuggestions()).toEqual({ items: [], warnings: [] });
});

test('an acceptance keeps a settings write that commits during its calculation', async () => {
  const user = await createConsultant();
  const [{ id }] = (await user.listSuggestions()).items;
  const settings = { ...(await user.getSettings()), author: 'Example Consulting' };
  const responses = await runWithBlockedWrites([
    () => user.api.put('/v1/timesheet/settings', settings),
    () => user.acceptSuggestion(id),
  ]);
  expect(responses.map(({ status }) => status)).toEqual([200, 200]);
  expect(await user.getSettings()).toMatchObject({
    author: 'Example Consulting',
    clients: [{ name: 'Acme' }, { name: 'Globex' }],
  });
});

test('an acceptance past the rule limit is refused', async () => {
  const user = await createConsultant();
  const rules = Array.from({ length: 2000 }, (_, index) => ({
    match: { category: `c${index}` },
    project: 'P',
  }));
  await user.updateSettings((settings) => Object.assign(settings, { rules }));
  const { body } = await user.acceptSuggestion((await user.listSuggestions()).items[0].id);
  expect(body).toMatchObject({
    code: 'invalid_request',
    detail: expect.stringContaining('too many `rules`'),
  });
});

test("a title rule over two clients' domains is reported in its preview and once stored", async () => {
  const user = await createConsultant();
  const rules = [{ match: { titleWords: 'standup' }, client: 'Acme' }];
  const domains = [
    { domain: 'acme.example', client: 'Acme', entryCount: 1 },
    { domain: 'globex.example', client: null, entryCount: 1 },
  ];
  const response = await user.api.post('/v1/timesheet/rules/preview', { rules, ruleIndex: 0, ...OCTOBER });
  expect(RulePreview.parse(getSuccessBody(response)).matches?.spannedDomains).toEqual(domains);
  await user.updateSettings((settings) => Object.assign(settings, { rules }));
  expect((await user.listSuggestions()).warnings).toMatchObject([{ ruleIndex: 0, domains }]);
});

test('a batch applies its items in order, resolves references without an ID, and can be undone', async () => {
  const user = await createConsultant();
  const occurrences = (await user.getTimesheet()).entries.map(({ occurrence }) => occurrence);
  const items = occurrences.map((occurrence) => ({
    occurrence: { ...occurrence, id: undefined },
    adjustment: { client: 'Acme' },
  }));
  const exclusion = { occurrence: occurrences.at(-1), adjustment: { excluded: true } };
  expect((await user.api.put(BATCH_PATH, { items: [...items, exclusion] })).status).toBe(204);
  expect(await user.getMinutesByClient()).toEqual({ Acme: 420 });
  const stored = getSuccessBody(await user.api.get('/v1/timesheet/adjustments')).items;
  expect(stored.map(({ occurrence }) => occurrence)).toEqual(occurrences.toReversed());

  await user.api.put(BATCH_PATH, {
    items: occurrences.map((occurrence) => ({ occurrence, adjustment: {} })),
  });
  expect(await user.getMinutesByClient()).toEqual({ null: 480 });
});

test("a batch with another user's calendar saves nothing", async () => {
  const user = await createConsultant();
  const [{ occurrence }] = (await user.getTimesheet()).entries;
  const otherApi = await cluster.api.createUserClient();
  const { calendar } = await otherApi.addAndSyncCalendar('BEGIN:VCALENDAR\r\nEND:VCALENDAR\r\n');
  const items = [occurrence, { ...occurrence, calendarId: calendar.id }].map((reference) => ({
    occurrence: reference,
    adjustment: { client: 'Acme' },
  }));
  expect((await user.api.put(BATCH_PATH, { items })).body.code).toBe('calendar_not_found');
  expect(await user.getMinutesByClient()).toEqual({ null: 480 });
});
