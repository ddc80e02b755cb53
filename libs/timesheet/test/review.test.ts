import { describe, expect, it } from 'vitest';
import { buildTimesheet, isReviewId } from '../src/index.ts';
import { buildTestTimesheet, createAcmeClient, createOccurrence, getMinutesByClient } from './fixtures.ts';

const settings = { clients: [createAcmeClient()], me: ['me@example.com'] };
const now = new Date('2026-03-20T00:00:00Z');

const createCalendar = (id: string, overrides = {}) => ({
  id,
  name: id,
  lastSuccessAt: now.toISOString(),
  failing: false,
  ...overrides,
});
const createHour = (day: string, overrides = {}) =>
  createOccurrence('[Acme] Call', `03-${day}T09:00`, '10:00', { uid: day, occurrenceId: day, ...overrides });
const createAttendees = (statusByName: Record<string, string>) => ({
  attendees: Object.entries(statusByName).map(([name, status]) => ({ email: `${name}@example.com`, status })),
});

/** Returns the open items, and Acme's minutes with no decision, with `count` and with `skip` for the first item. */
async function evaluateReview(occurrences, request = {}, settingOverrides = {}) {
  const buildWithDecisions = (decisions) =>
    buildTestTimesheet(
      occurrences,
      { ...settings, ...settingOverrides },
      { now, ...request, decisions: new Map(decisions) },
    );
  const openTimesheet = await buildWithDecisions([]);
  const { review } = openTimesheet;
  const decidedTimesheets = await Promise.all(
    ['count', 'skip'].map((decision) =>
      buildWithDecisions(review.slice(0, 1).map(({ id }) => [id, decision])),
    ),
  );
  const minutes = [openTimesheet, ...decidedTimesheets].map(
    ({ totals }) => totals.find(({ client }) => client === 'Acme')?.billedMinutes ?? 0,
  );
  return { review, minutes, remainingItems: decidedTimesheets.map((timesheet) => timesheet.review) };
}

it.each([
  ['long_event', true, createOccurrence('[Acme] Trip', '03-02T09:00', '03-04T17:00'), 3360],
  ['future_time', true, createHour('25'), 60],
  ['unanswered_invitation', false, createHour('02', createAttendees({ me: 'NEEDS-ACTION' })), 60],
  ['tentative_invitation', false, createHour('02', createAttendees({ me: 'TENTATIVE' })), 60],
  [
    'declined_one_to_one',
    false,
    createHour('02', createAttendees({ me: 'ACCEPTED', buyer: 'DECLINED' })),
    60,
  ],
])('%s counts until it is skipped', async (code, blocking, occurrence, minutes) => {
  expect(await evaluateReview([occurrence])).toMatchObject({
    review: [{ code, blocking, client: 'Acme', counted: true, minutes }],
    minutes: [minutes, minutes, 0],
    remainingItems: [[], []],
  });
});

it('asks before a rule bills the time of a tag that is not a listed client', async () => {
  const occurrences = ['02', '03'].map((day) => createHour(day, { summary: '[Globex] Audit' }));
  expect(await evaluateReview(occurrences, {}, { rules: [{ client: 'Acme' }] })).toMatchObject({
    review: [{ code: 'unlisted_tag', blocking: true, client: 'Acme', minutes: 120 }],
    minutes: [120, 120, 0],
  });
});

it('asks nothing about unassigned time', async () => {
  expect((await evaluateReview([createOccurrence('Holiday', '03-19T09:00', '03-25T17:00')])).review).toEqual(
    [],
  );
});

it('asks once per client and month about time without a rate', async () => {
  expect(
    await evaluateReview([createHour('02'), createHour('03')], {}, { clients: [{ name: 'Acme' }] }),
  ).toMatchObject({
    review: [{ code: 'no_rate', blocking: true, minutes: 120 }],
    minutes: [120, 120, 0],
  });
});

it.each([{ excluded: true }, { client: 'Acme', billable: false }])(
  'deducts an overlap with %j only on request',
  async (rule) => {
    const occurrences = [
      createOccurrence('[Acme] Day', '03-02T09:00', '17:00'),
      createOccurrence('Lunch', '03-02T12:00', '13:00'),
    ];
    expect(await evaluateReview(occurrences, {}, { rules: [rule] })).toMatchObject({
      review: [{ code: 'excluded_overlap', blocking: false, minutes: 60 }],
      minutes: [480, 480, 420],
    });
  },
);

it('reports an adjustment that lost its occurrence, without its title for a client', async () => {
  const { occurrenceId: id, ...reference } = createHour('02', { summary: 'Secret' });
  const adjustments = [{ occurrence: { id, ...reference }, adjustment: { minutes: 30 } }];
  const { review } = await evaluateReview([], { adjustments, client: 'Acme' });
  expect(review).toMatchObject([{ code: 'orphaned_adjustment', blocking: true, client: null }]);
  expect(JSON.stringify(review)).not.toContain('Secret');
  expect((await evaluateReview([], { adjustments }, { rules: [{ client: 'Acme' }] })).minutes).toEqual([
    0, 30, 0,
  ]);
});

it('falls back from a stored time zone that is invalid, and says so', async () => {
  const calendars = [createCalendar('work', { timeZone: 'Asia/Tokyo' })];
  const storedSettings = {
    timeZone: 'PST',
    allDayHours: 0,
    workingDays: [],
    ignoredTags: [],
    rules: [],
    clients: [],
  };
  expect(
    await buildTimesheet(
      { from: '2026-03-01', to: '2026-03-02', settings: storedSettings, calendars, now },
      async () => [],
    ),
  ).toMatchObject({ timeZone: 'Asia/Tokyo', review: [{ code: 'invalid_time_zone', blocking: true }] });
});

it("scopes an item's ID to its user", async () => {
  const [{ id }] = (await evaluateReview([createHour('25')], { userId: 'first' })).review;
  expect([isReviewId('first', id), isReviewId('second', id), isReviewId('first', '')]).toEqual([
    true,
    false,
    false,
  ]);
});

describe('vanished time', () => {
  const createRemovedHour = (day: string, cause: string) => createHour(day, { removal: { id: day, cause } });
  const calendars = [createCalendar('work')];

  it.each([
    ['likely_aged', 'vanished_time', true, 60],
    ['possibly_aged', 'vanished_time', true, 0],
    ['deleted', 'removed_time', false, 0],
  ])('that is %s is a %s item', async (cause, code, blocking, minutes) => {
    expect(await evaluateReview([createRemovedHour('02', cause)], { calendars })).toMatchObject({
      review: [{ code, blocking }],
      minutes: [minutes, 60, 0],
    });
  });

  it('stays skipped when its feed later proves to be a rolling window', async () => {
    const [{ id }] = (await evaluateReview([createRemovedHour('02', 'likely_aged')], { calendars })).review;
    const occurrences = [createRemovedHour('02', 'aged'), createRemovedHour('03', 'aged')];
    const timesheet = await buildTestTimesheet(occurrences, settings, {
      calendars,
      now,
      decisions: new Map([[id, 'skip']]),
    });
    expect([getMinutesByClient(timesheet), timesheet.review]).toEqual([{ Acme: 60 }, []]);
  });

  it('is settled for the whole calendar by one answer', async () => {
    const occurrences = [createRemovedHour('02', 'likely_aged'), createRemovedHour('03', 'possibly_aged')];
    expect(await evaluateReview(occurrences, { calendars })).toMatchObject({
      minutes: [60, 120, 0],
      remainingItems: [[], [{ code: 'removed_time', blocking: false }]],
    });
  });
});

describe('copies in two calendars', () => {
  const calendars = [
    createCalendar('upload', { isUpload: true }),
    createCalendar('work', { productId: 'Google Calendar' }),
  ];
  const movedCopy = createHour('05', { uid: '02', occurrenceId: '02' });

  it('follows the feed where an uploaded snapshot is outdated, and asks about what only the snapshot has', async () => {
    const snapshot = ['02', '03', '04'].map((day) => createHour(day, { calendarId: 'upload' }));
    expect(await evaluateReview([...snapshot, movedCopy, createHour('03')], { calendars })).toMatchObject({
      review: [{ code: 'outdated_copy', date: '2026-03-04' }],
      minutes: [120, 180, 120],
    });
  });

  it('bills one time of a meeting that two feeds disagree about', async () => {
    const feeds = [createCalendar('work'), createCalendar('team')];
    expect(
      await evaluateReview([createHour('02', { calendarId: 'team' }), movedCopy], { calendars: feeds }),
    ).toMatchObject({
      review: [{ code: 'outdated_copy', date: '2026-03-02' }],
      minutes: [60, 120, 60],
    });
  });

  it('counts unrelated events that share a UID', async () => {
    const otherEvent = createHour('02', { calendarId: 'upload', summary: '[Acme] Other' });
    expect(await evaluateReview([otherEvent, movedCopy], { calendars })).toMatchObject({
      review: [],
      minutes: [120, 120, 120],
    });
  });
});

describe('without `me`', () => {
  const calendars = ['me', 'colleague'].map((name) =>
    createCalendar(name, { feedName: `${name}@example.com`, productId: 'Google Calendar' }),
  );
  const createCopies = (overrides) =>
    calendars.map(({ id }) => createHour('02', { calendarId: id, ...overrides }));
  const attendees = createAttendees({ me: 'ACCEPTED', colleague: 'DECLINED', buyer: 'ACCEPTED' });

  it("counts the user's own meeting that a colleague declines", async () => {
    const copies = createCopies({ ...attendees, organizer: { email: 'me@example.com' } });
    const timesheet = await buildTestTimesheet(copies, { clients: settings.clients }, { calendars, now });
    expect([getMinutesByClient(timesheet), timesheet.review]).toEqual([{ Acme: 60 }, []]);
  });

  it("asks when the owners answer someone else's invitation differently", async () => {
    expect(await evaluateReview(createCopies(attendees), { calendars }, { me: undefined })).toMatchObject({
      review: [{ code: 'unclear_attendance' }],
      minutes: [60, 60, 0],
    });
  });
});
