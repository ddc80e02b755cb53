import { describe, expect, it } from 'vitest';
import type { SourceOccurrence } from '../src/index.ts';
import { buildTestTimesheet, createAcmeClient, createOccurrence, getMinutesByClient } from './fixtures.ts';

const createHourOccurrence = (title: string | null, day: number, overrides = {}) =>
  createOccurrence(title, `03-0${day}T09:00`, '10:00', overrides);
const createAdjustment = (occurrence: SourceOccurrence, adjustment: object) => ({
  occurrence: { calendarId: 'work', ...occurrence },
  adjustment,
});

describe('assignment', () => {
  it('assigns by the tag of a configured client, then by the first matching rule, and otherwise to no client', async () => {
    const { entries } = await buildTestTimesheet(
      [
        createHourOccurrence('[ACME][Site] Beta import', 1),
        createHourOccurrence('[WIP] BETA call', 2),
        createHourOccurrence('Dentist', 3),
        createHourOccurrence(null, 4),
      ],
      {
        clients: [createAcmeClient()],
        rules: [
          { match: { title: 'beta' }, client: 'Beta', project: 'App' },
          { match: { title: 'call' }, client: 'Acme' },
        ],
      },
    );
    expect(entries.map(({ client, project, title }) => [client, project, title])).toEqual([
      ['Acme', 'Site', 'Beta import'],
      ['Beta', 'App', '[WIP] BETA call'],
      [null, null, 'Dentist'],
      [null, null, ''],
    ]);
  });

  it('accepts any tag if `clients` is empty, ignoring case and Unicode normalization form', async () => {
    const occurrences = [
      createHourOccurrence('[Århus] a', 1),
      createHourOccurrence('[A\u030aRHUS] b', 2),
      createHourOccurrence('[ ] to do', 3),
    ];
    expect(getMinutesByClient(await buildTestTimesheet(occurrences))).toEqual({ Århus: 120, null: 60 });
  });

  it.each([
    ['[Beta] Call', 'Beta'],
    ['[Old name] Call', 'Acme'],
    ['[EXTERNAL] [Acme] Call', 'Acme'],
    ['[EXTERNAL] Call', null],
    ['[PROJ-12] Call', null],
    ['[Gym] Run', null],
  ])('assigns the title %s to %s', async (title, client) => {
    const settings = { clients: [createAcmeClient({ aliases: ['Old name'] })], ignoredTags: ['gym'] };
    expect((await buildTestTimesheet([createHourOccurrence(title, 1)], settings)).entries).toMatchObject([
      { client },
    ]);
  });

  it.each([
    ['ING', 'Sprint planning', false],
    ['ING', 'Planning (ING)', true],
    ['Bo', 'Bøgh and Bør', false],
    ['C++', 'Review C++, part 2', true],
    ['Acme', 'Acmeとの会議', true],
    ['会議', '定例会議です', true],
  ])('matches the words %s in %s: %s', async (titleWords, title, isMatch) => {
    const { entries } = await buildTestTimesheet([createHourOccurrence(title, 1)], {
      rules: [{ match: { titleWords }, client: 'Acme' }],
    });
    expect(entries[0].client === 'Acme').toBe(isMatch);
  });

  it('matches calendars, categories and domains, and requires every condition of a rule', async () => {
    const occurrences = [
      createHourOccurrence('a', 1, { calendarId: 'side' }),
      createHourOccurrence('b', 2, { categories: ['Support'] }),
      createHourOccurrence('c', 3, { attendees: [{ email: 'Ann@EU.acme.example' }] }),
      createHourOccurrence('d', 4, { attendees: [{ email: 'bob@notacme.example' }] }),
      createHourOccurrence('e', 5, { organizer: { email: 'ann@acme.example' } }),
    ];
    const rules = [
      { match: { calendar: 'side job' }, client: 'Side' },
      { match: { category: 'support', title: 'x' }, client: 'Never' },
      { match: { category: 'support' }, client: 'Help' },
      { match: { attendeeDomain: 'acme.example' }, client: 'Acme' },
    ];
    const calendars = [{ id: 'side', name: 'Side job', lastSuccessAt: null, failing: false }];
    const { entries } = await buildTestTimesheet(occurrences, { rules }, { calendars });
    expect(entries.map(({ client }) => client)).toEqual(['Side', 'Help', 'Acme', null, 'Acme']);
  });
});

describe('exclusion', () => {
  const createDeclinedAttendees = (email: string) => ({ attendees: [{ email, status: 'DECLINED' }] });

  it('lists excluded occurrences in `leftOut` with the reason', async () => {
    const occurrences = [
      createHourOccurrence('[Acme] Declined by user', 1, createDeclinedAttendees('Me@example.com')),
      createHourOccurrence('[Acme] Declined by other', 2, createDeclinedAttendees('ann@example.com')),
      createHourOccurrence('Canceled: [Acme] Review', 3),
      createHourOccurrence('Gym', 4),
      createOccurrence('Holiday', '03-05', '03-06'),
    ];
    const timesheet = await buildTestTimesheet(occurrences, {
      me: ['me@example.com'],
      rules: [{ match: { title: 'gym' }, excluded: true }],
    });
    expect(getMinutesByClient(timesheet)).toEqual({ Acme: 60 });
    expect(timesheet.leftOut.map(({ reason, client }) => [reason, client])).toEqual([
      ['declined', 'Acme'],
      ['cancelled', 'Acme'],
      ['excluded', null],
      ['all_day', null],
    ]);
  });

  it.each([
    ['Declined: ', 'declined'],
    ['Abgelehnt: ', 'declined'],
    ['Annulé\u00a0: ', 'cancelled'],
    ['İptal Edildi: ', 'cancelled'],
    ['Отменено: ', 'cancelled'],
    ['已拒绝：', 'declined'],
  ])('leaves out a title that starts with "%s" as %s', async (prefix, reason) => {
    const { entries, leftOut } = await buildTestTimesheet([createHourOccurrence(`${prefix}[Acme] Plan`, 1)]);
    expect([entries, leftOut]).toMatchObject([[], [{ reason, client: 'Acme', title: 'Plan' }]]);
  });

  it.each(['Declined cards: triage', 'Abgesagte Termine', 'Cancellation: terms', 'Re: Canceled: demo'])(
    'counts the title "%s"',
    async (title) => {
      expect((await buildTestTimesheet([createHourOccurrence(title, 1)])).entries).toMatchObject([{ title }]);
    },
  );

  it('asks about a meeting whose title is declined in only one of two calendars', async () => {
    const timesheet = await buildTestTimesheet([
      createHourOccurrence('Declined: [Acme] Plan', 1, { uid: 'one', calendarId: 'colleague' }),
      createHourOccurrence('[Acme] Plan', 1, { uid: 'one' }),
    ]);
    expect(getMinutesByClient(timesheet)).toEqual({ Acme: 60 });
    expect(timesheet.review).toContainEqual(
      expect.objectContaining({ code: 'unclear_attendance', blocking: true }),
    );
  });

  it('counts a meeting in two calendars once, preferring the assigned copy', async () => {
    const copies = [
      createHourOccurrence('Busy', 1, { uid: 'one', calendarId: 'a' }),
      createHourOccurrence('[Acme] Plan', 1, { uid: 'one' }),
    ];
    const timesheet = await buildTestTimesheet(copies);
    expect(getMinutesByClient(timesheet)).toEqual({ Acme: 60 });
    expect(timesheet.leftOut).toMatchObject([{ reason: 'duplicate', title: 'Busy' }]);
  });

  it('excludes a meeting if any copy is declined', async () => {
    const copies = [
      createHourOccurrence('a', 1),
      createHourOccurrence('a', 1, { calendarId: 'z', ...createDeclinedAttendees('me@example.com') }),
    ];
    expect((await buildTestTimesheet(copies, { me: ['me@example.com'] })).entries).toEqual([]);
  });

  it('counts and flags archived occurrences', async () => {
    expect(
      (await buildTestTimesheet([createHourOccurrence('Old', 1, { archived: true })])).entries,
    ).toMatchObject([{ minutes: 60, flags: ['archived'] }]);
  });
});

describe('adjustments', () => {
  it('excludes, reassigns, resizes and restores single occurrences', async () => {
    const occurrences = [
      createHourOccurrence('[Acme] a', 1),
      createHourOccurrence('[Acme][Secret] b', 2),
      createHourOccurrence('[Acme] c', 3),
      createHourOccurrence('Canceled: [Acme] d', 4),
    ];
    const adjustmentFields = [
      { excluded: true },
      { client: 'Beta' },
      { minutes: 95, title: 'Longer' },
      { excluded: false },
    ];
    const { entries, leftOut } = await buildTestTimesheet(
      occurrences,
      {},
      {
        adjustments: occurrences.map((occurrence, index) =>
          createAdjustment(occurrence, adjustmentFields[index]),
        ),
      },
    );
    expect(leftOut).toMatchObject([{ reason: 'excluded', title: 'a' }]);
    expect(entries).toMatchObject([
      { client: 'Beta', project: null, title: 'b' },
      { minutes: 95, title: 'Longer', end: '2026-03-03T10:35:00Z' },
      { minutes: 60, title: 'd' },
    ]);
  });

  it('applies to a meeting whose start or UID has changed', async () => {
    const originalOccurrence = createOccurrence('Talk', '02-10T09:00', '10:00', { uid: 'talk' });
    const adjustments = [
      createAdjustment(originalOccurrence, { client: 'Acme' }),
      createAdjustment(createHourOccurrence('Shift', 5), { client: 'Beta' }),
    ];
    const occurrences = [
      createHourOccurrence('Talk', 2, { uid: 'talk' }),
      createHourOccurrence('Shift', 5, { uid: 'regenerated' }),
    ];
    const timesheet = await buildTestTimesheet(occurrences, {}, { adjustments });
    expect(getMinutesByClient(timesheet)).toEqual({ Acme: 60, Beta: 60 });
    expect(timesheet.entries[0].occurrence?.start).toBe(originalOccurrence.start);
  });

  it('does not apply to other events with the same UID', async () => {
    const februaryOccurrence = createOccurrence('Shift', '02-10T09:00', '10:00', { uid: 'same' });
    const adjustments = [createAdjustment(februaryOccurrence, { excluded: true })];
    expect(
      getMinutesByClient(
        await buildTestTimesheet(
          [februaryOccurrence, createHourOccurrence('Shift', 2, { uid: 'same' })],
          {},
          { adjustments },
        ),
      ),
    ).toEqual({ null: 60 });
  });

  it('adds the manual entries in the period to the calendar entries', async () => {
    const entry = {
      id: 'm',
      date: '2026-03-01',
      minutes: 30,
      title: 'Call',
      client: 'acme',
      project: null,
      billable: true,
    };
    const manualEntries = [
      entry,
      { ...entry, id: 'n', date: '2026-04-01' },
      { ...entry, id: 'o', date: '2026-02-28' },
    ];
    const { totals } = await buildTestTimesheet(
      [createHourOccurrence('[Acme] a', 1)],
      { clients: [createAcmeClient()] },
      { manualEntries },
    );
    expect(totals).toMatchObject([{ client: 'Acme', minutes: 90, amount: '150.00' }]);
  });
});
