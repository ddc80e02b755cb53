import { type TimesheetRule, TimesheetSettings } from '@calbus/protocol';
import { expect, it } from 'vitest';
import { previewRules, type SourceOccurrence } from '../src/index.ts';
import { isMatchImplied } from '../src/rule-preview/implied-match.ts';
import {
  buildTestTimesheet,
  createAcmeClient,
  createLock,
  createOccurrence,
  createOccurrenceReader,
} from './fixtures.ts';

const SPRING = { from: '2026-03-01', to: '2026-06-01' };
const auditRule = { match: { titleWords: 'audit' }, client: 'Beta' };
const catchAllRule = { client: 'Acme' };
const settings = TimesheetSettings.parse({
  clients: [createAcmeClient(), createAcmeClient({ name: 'Beta' })],
  rules: [auditRule],
});

function previewTestRules(
  occurrences: SourceOccurrence[],
  rules: TimesheetRule[],
  ruleIndex?: number,
  overrides = {},
) {
  const request = { ...SPRING, settings, ...overrides };
  return previewRules(request, { rules, ruleIndex }, createOccurrenceReader(occurrences));
}

it("rounds each month's amount as the timesheet of that month does", async () => {
  const occurrences = ['03', '04', '05'].map((month) =>
    createOccurrence('Call', `${month}-02T09:00`, '09:20'),
  );
  const rules = [catchAllRule];
  const { totals, changedEntryCount } = await previewTestRules(occurrences, rules);
  const april = await buildTestTimesheet(
    occurrences,
    { ...settings, rules },
    { from: '2026-04-01', to: '2026-05-01' },
  );
  expect(changedEntryCount).toBe(3);
  expect(totals[0].months[1]).toMatchObject({ month: '2026-04', after: { amount: april.totals[0].amount } });
  expect(totals).toMatchObject([
    { client: 'Acme', difference: { entryCount: 3, billedMinutes: 60, amount: '99.99' } },
    { client: null, difference: { minutes: -60 }, removedEntryCount: 3 },
  ]);
});

it('reports the time that another client loses to an overlap', async () => {
  const occurrences = [
    createOccurrence('Audit', '03-02T09:00', '11:00'),
    createOccurrence('Call', '03-02T10:00', '10:30'),
  ];
  const { totals } = await previewTestRules(occurrences, [auditRule, catchAllRule]);
  expect(totals[1]).toMatchObject({ client: 'Beta', removedEntryCount: 0, difference: { amount: '-50.00' } });
});

it('counts matches by what assigns them, without duplicates and cancelled events', async () => {
  const audit = createOccurrence('Audit', '03-02T09:00', '10:00');
  const occurrences = [
    audit,
    { ...audit, calendarId: 'copy' },
    createOccurrence('[Beta] Call', '03-03T09:00', '10:00'),
    createOccurrence('Cancelled: Call', '03-04T09:00', '10:00'),
    createOccurrence('Night shift', '03-05T22:00', '03-06T02:00'),
  ];
  expect(await previewTestRules(occurrences, [auditRule, catchAllRule], 1)).toMatchObject({
    changedEntryCount: 2,
    matches: {
      entryCount: 4,
      overriddenEntryCount: 1,
      shadowedBy: [{ ruleIndex: 0, entryCount: 1 }],
      unreachableAfter: null,
    },
  });
});

it('changes no locked total, and counts the lock differences', async () => {
  const occurrences = [createOccurrence('Audit', '03-02T09:00', '10:00')];
  const locks = [await createLock('Beta', occurrences, settings)];
  const { totals, lockDifferenceCount } = await previewTestRules(occurrences, [catchAllRule], 0, { locks });
  expect(lockDifferenceCount).toBe(1);
  expect(totals.filter(({ difference }) => difference.billedMinutes !== 0)).toEqual([]);
});

it('reads the occurrences once for both calculations', async () => {
  let readCount = 0;
  const readOccurrences = async () => [createOccurrence('Audit', '03-02T09:00', `${10 + readCount++}:00`)];
  expect((await previewRules({ ...SPRING, settings }, settings, readOccurrences)).totals).toEqual([]);
});

it.for<[TimesheetRule['match'], TimesheetRule['match'], boolean]>([
  [{}, { category: 'x' }, true],
  [{ category: 'x' }, {}, false],
  [{ titleWords: 'Audit' }, { titleWords: 'tax audit', showAs: 'busy' }, true],
  [{ titleWords: 'plan' }, { title: 'plan' }, false],
  [{ title: 'plan' }, { titleWords: 'planning' }, true],
  [{ calendar: 'Work' }, { calendar: 'id' }, true],
  [{ calendar: 'deleted' }, { calendar: 'missing' }, false],
  [{ attendeeDomain: 'example.com' }, { attendeeDomain: '@eu.example.com' }, true],
  [{ attendeeDomain: 'example.com' }, { attendeeDomain: 'myexample.com' }, false],
])('%j is implied by %j: %s', ([match, premise, expected]) => {
  expect(isMatchImplied(match, premise, [{ id: 'id', name: 'Work' }])).toBe(expected);
});
