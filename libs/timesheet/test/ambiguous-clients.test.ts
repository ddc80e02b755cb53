import { expect, it } from 'vitest';
import { buildTestTimesheet, createAcmeClient, createOccurrence, getMinutesByClient } from './fixtures.ts';

const RULES = [
  { match: { attendeeDomain: 'acme.example' }, client: 'Acme' },
  { match: { titleWords: 'Acme' }, client: 'acme' },
  { match: { attendeeDomain: '@Globex.example' }, client: 'Globex' },
];
const SETTINGS = { clients: [createAcmeClient(), createAcmeClient({ name: 'Globex' })], rules: RULES };

const createMeeting = (summary: string, addresses: string[], overrides = {}) =>
  createOccurrence(summary, '03-02T09:00', '10:00', {
    attendees: addresses.map((email) => ({ email })),
    ...overrides,
  });
const DEMO = createMeeting('Acme connector demo', ['pm@globex.example']);

it.each([
  ['a title rule', [DEMO]],
  ['a joint meeting', [createMeeting('Integration', ['pm@acme.example', 'PM@eu.Globex.example'])]],
  ['an organizer', [createMeeting('Acme demo', [], { organizer: { email: 'pm@globex.example' } })]],
  ["a duplicate's attendee", [{ ...DEMO, calendarId: 'a', attendees: [] }, DEMO]],
])("asks before one client is billed for another's meeting: %s", async (_, occurrences) => {
  const { review } = await buildTestTimesheet(occurrences, SETTINGS, { client: 'Acme' });
  expect(review).toMatchObject([{ code: 'ambiguous_client', blocking: true, client: 'Acme', minutes: 60 }]);
  expect(JSON.stringify(review)).not.toMatch(/globex/i);
  for (const [decision, minutesByClient] of [
    ['count', { Acme: 60 }],
    ['skip', {}],
  ] as const) {
    const decisions = new Map([[review[0].id, decision]]);
    const timesheet = await buildTestTimesheet(occurrences, SETTINGS, { decisions });
    expect([timesheet.review, getMinutesByClient(timesheet)]).toEqual([[], minutesByClient]);
  }
});

it('asks again if the order of the rules gives a joint meeting to the other client', async () => {
  const occurrences = [createMeeting('Integration', ['pm@acme.example', 'pm@globex.example'])];
  const [{ id }] = (await buildTestTimesheet(occurrences, SETTINGS)).review;
  const settings = { ...SETTINGS, rules: RULES.toReversed() };
  const { review } = await buildTestTimesheet(occurrences, settings, { decisions: new Map([[id, 'count']]) });
  expect(review).toMatchObject([{ code: 'ambiguous_client', client: 'Globex' }]);
});

const prependRule = (match: object) => ({ rules: [{ match, client: 'Acme' }, ...RULES] });

it.each([
  ['an adjustment', DEMO, {}, { adjustments: [{ occurrence: DEMO, adjustment: { client: 'Acme' } }] }],
  ['a tag', { ...DEMO, summary: '[Acme] Demo' }, {}, {}],
  ['a rule for that domain', DEMO, prependRule({ attendeeDomain: 'globex.example' }), {}],
  ['a rule with two conditions', DEMO, prependRule({ titleWords: 'demo', title: 'connector' }), {}],
  ["the user's own address", DEMO, { me: ['PM@globex.example'] }, {}],
  ['a domain that is not billed', DEMO, { rules: RULES.with(2, { ...RULES[2], billable: false }) }, {}],
  ['a longer domain name', createMeeting('Acme demo', ['pm@notglobex.example']), {}, {}],
])('asks nothing for %s', async (_, occurrence, settings, request) => {
  const timesheet = await buildTestTimesheet([occurrence], { ...SETTINGS, ...settings }, request);
  expect([timesheet.review, getMinutesByClient(timesheet)]).toEqual([[], { Acme: 60 }]);
});
