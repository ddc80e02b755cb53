import { describe, expect, test } from 'vitest';
import {
  AUTUMN,
  createBillingUser,
  createClientSettings,
  createEvent,
  DECEMBER,
  getSuccessBody,
  NOVEMBER,
  OCTOBER,
  runWithBlockedWrites,
} from './billing-user.ts';

const ME = 'me@example.com';
const meeting = createEvent('meeting', '10-06T09:00', 2);
const longEvent = createEvent('conference', '10-13T09:00', 56);

const createInvitation = (ownStatus: string, otherStatus = 'ACCEPTED') => ({
  ...meeting,
  attendees: [
    { email: ME, partstat: ownStatus },
    { email: 'client@example.com', partstat: otherStatus },
  ],
});

describe('review items', () => {
  test.each([
    { code: 'long_event', blocking: true, events: [longEvent], countedAmount: '5600.00' },
    {
      code: 'future_time',
      blocking: true,
      events: [{ uid: 'future', summary: '[Acme] Future', start: '2999-01-07T09:00Z' }],
      period: { from: '2999-01-01', to: '2999-02-01' },
      countedAmount: '100.00',
    },
    {
      code: 'no_rate',
      blocking: true,
      events: [meeting],
      clients: [{ name: 'Acme' }],
      countedAmount: '0.00',
    },
    { code: 'unanswered_invitation', blocking: false, events: [createInvitation('NEEDS-ACTION')] },
    { code: 'tentative_invitation', blocking: false, events: [createInvitation('TENTATIVE')] },
    { code: 'declined_one_to_one', blocking: false, events: [createInvitation('ACCEPTED', 'DECLINED')] },
    {
      code: 'excluded_overlap',
      blocking: false,
      events: [meeting, createEvent('lunch', '10-06T10:00', 0.5, { summary: 'Lunch' })],
      skippedAmount: '150.00',
    },
  ])('$code can be skipped, counted and reopened', async (testCase) => {
    const {
      code,
      blocking,
      events,
      period = OCTOBER,
      countedAmount = '200.00',
      skippedAmount = '0.00',
    } = testCase;
    const { clients = [createClientSettings('Acme')] } = testCase;
    const user = await createBillingUser({
      me: [ME],
      clients,
      rules: [{ match: { title: 'lunch' }, excluded: true }],
    });
    await user.addUpload(events);
    const { review } = await user.getTimesheet(period);
    expect(review).toMatchObject([{ code, blocking, client: 'Acme', decision: null }]);
    const [{ id }] = review;

    for (const [decision, amount] of [
      ['skip', skippedAmount],
      ['count', countedAmount],
    ]) {
      expect((await user.api.put(`/v1/timesheet/review/${id}`, { decision })).body).toEqual({ id, decision });
      expect(await user.getSummary(period)).toEqual({ amount, review: [] });
      expect((await user.getTimesheet(period)).settledReview).toMatchObject([{ id, decision }]);
    }
    expect((await user.api.delete(`/v1/timesheet/review/${id}`)).status).toBe(204);
    expect((await user.getTimesheet(period)).review).toEqual(review);
    expect((await user.lockPeriod(period)).status).toBe(blocking ? 409 : 201);
  });

  test('a stale calendar blocks the lock of every client', async () => {
    const user = await createBillingUser();
    const { calendarId, updateFeed } = await user.addFeed([meeting]);
    await updateFeed(404);
    expect((await user.lockPeriod()).body).toMatchObject({
      code: 'review_required',
      review: [{ code: 'stale_calendar', client: null, calendarId }],
    });
    await user.decideOpenItems('count');
    expect((await user.lockPeriod()).status).toBe(201);
  });

  test('an adjustment that lost its occurrence is blocking', async () => {
    const user = await createBillingUser();
    const { replaceUpload } = await user.addUpload([meeting, createEvent('call', '10-07T14:00', 1)]);
    await user.adjustEntryOn('2025-10-07', { minutes: 30 });
    await replaceUpload([meeting]);
    expect((await user.lockPeriod()).body.review).toMatchObject([
      { code: 'orphaned_adjustment', title: 'call' },
    ]);
  });

  test('a bulk decision stores all IDs or none, and can be undone', async () => {
    const user = await createBillingUser();
    await user.addUpload([{ ...longEvent, rrule: 'FREQ=WEEKLY;COUNT=2' }]);
    const ids = (await user.getTimesheet()).review.map(({ id }) => id);
    const decideItems = (body: object) => user.api.put('/v1/timesheet/review', body);
    expect((await decideItems({ ids: [...ids, 'unknown\0'], decision: 'skip' })).body.code).toBe(
      'review_item_not_found',
    );
    expect((await user.getSummary()).review).toHaveLength(2);
    expect((await decideItems({ ids: [...ids, ...ids], decision: 'skip' })).status).toBe(204);
    expect(await user.getSummary()).toEqual({ amount: '0.00', review: [] });
    await decideItems({ ids, decision: null });
    expect(await user.getSummary()).toEqual({ amount: '11200.00', review: ['long_event', 'long_event'] });
  });
});

describe('locking', () => {
  test('requires `acknowledge` only for blocking items of that client and period', async () => {
    const user = await createBillingUser();
    const globexCall = createEvent('call', '10-07T09:00', 1, { summary: '[Globex] Call' });
    await user.addUpload([meeting, globexCall, createEvent('conference', '11-10T09:00', 56)]);
    expect((await user.lockPeriod()).status).toBe(201);
    expect(await user.lockPeriod(NOVEMBER)).toMatchObject({
      status: 409,
      body: { code: 'review_required', reviewCount: 1, review: [{ code: 'long_event' }] },
    });
    expect((await user.lockPeriod({ ...NOVEMBER, acknowledge: true })).body.lock.total.amount).toBe(
      '5600.00',
    );
  });

  test('returns at most 100 items, and reports `already_locked` and `nothing_to_lock` first', async () => {
    const user = await createBillingUser();
    const { updateFeed } = await user.addFeed([
      meeting,
      createEvent('daily', '11-01T09:00', 25, { rrule: 'FREQ=DAILY;COUNT=120' }),
    ]);
    getSuccessBody(await user.lockPeriod());
    await updateFeed(404);
    const { body } = await user.lockPeriod({ from: NOVEMBER.from, to: '2026-04-01' });
    expect([body.review.length, body.reviewCount]).toEqual([100, 121]);
    expect((await user.lockPeriod(AUTUMN)).body.code).toBe('already_locked');
    expect((await user.lockPeriod({ ...NOVEMBER, client: 'Globex' })).body.code).toBe('nothing_to_lock');
  });

  test('concurrent locks of different periods use the credit of a moved meeting once', async () => {
    const user = await createBillingUser();
    const { replaceUpload } = await user.addUpload([meeting]);
    getSuccessBody(await user.lockPeriod());
    await replaceUpload([createEvent('meeting', '11-30T22:00', 4)]);
    const responses = await runWithBlockedWrites(
      [NOVEMBER, DECEMBER].map((period) => () => user.lockPeriod(period)),
    );
    expect(responses.map((response) => getSuccessBody(response).lock.total.amount)).toEqual([
      '0.00',
      '200.00',
    ]);
    expect(await user.getSummary(AUTUMN)).toEqual({ amount: '400.00', review: [] });
  });

  test('concurrent locks of different periods bill a correction once', async () => {
    const user = await createBillingUser();
    const laterEvents = createEvent('weekly', '11-03T09:00', 1, { rrule: 'FREQ=WEEKLY;COUNT=4' });
    const { replaceUpload } = await user.addUpload([meeting, laterEvents]);
    getSuccessBody(await user.lockPeriod());
    await replaceUpload([createEvent('meeting', '10-06T09:00', 3), laterEvents]);
    await user.decideOpenItems('count');
    const weeks = [1, 8, 15, 22].map((day) => {
      const from = Temporal.PlainDate.from({ year: 2025, month: 11, day });
      return { from: from.toString(), to: from.add({ days: 7 }).toString() };
    });
    // A later week that is locked first has an `unbilled_item` for the correction.
    const responses = await Promise.all(weeks.map((week) => user.lockPeriod({ ...week, acknowledge: true })));
    const amounts = responses.map((response) => getSuccessBody(response).lock.total.amount);
    expect(amounts).toEqual(['200.00', '100.00', '100.00', '100.00']);
    expect(await user.getSummary(AUTUMN)).toEqual({ amount: '700.00', review: [] });
  });

  test('a lock is calculated again after a concurrent decision, and does not block a sync', async () => {
    const user = await createBillingUser();
    const { updateFeed } = await user.addFeed([meeting, longEvent]);
    const [{ id }] = (await user.getTimesheet()).review;
    const [, lockResponse] = await runWithBlockedWrites(
      [
        () => user.api.put(`/v1/timesheet/review/${id}`, { decision: 'skip' }),
        () => user.lockPeriod({ ...OCTOBER, acknowledge: true }),
      ],
      () => updateFeed([meeting, longEvent, createEvent('workshop', '11-10T09:00', 1)]),
    );
    expect(getSuccessBody(lockResponse).lock.total.amount).toBe('200.00');
  });

  test('keeps the total of a correction in a previous currency', async () => {
    const user = await createBillingUser();
    const workshop = createEvent('workshop', '11-10T09:00', 3);
    const { replaceUpload } = await user.addUpload([meeting, workshop]);
    getSuccessBody(await user.lockPeriod());
    await user.updateSettings(({ clients }) => Object.assign(clients[0], { currency: 'USD' }));
    await replaceUpload([createEvent('meeting', '10-06T09:00', 1), workshop]);
    await user.decideOpenItems('count');
    const { lock } = getSuccessBody(await user.lockPeriod(NOVEMBER));
    expect(lock).toMatchObject({
      total: { amount: '300.00', currency: 'USD' },
      otherTotals: [{ amount: '-100.00', currency: 'EUR' }],
    });
    expect((await user.api.listAllItems('/v1/timesheet/locks'))[0]).toEqual(lock);
  });

  test('a locked manual entry is no difference in a later period', async () => {
    const user = await createBillingUser();
    await user.api.post('/v1/timesheet/entries', { date: '2025-10-06', minutes: 60, client: 'Acme' });
    getSuccessBody(await user.lockPeriod());
    expect(await user.getSummary(DECEMBER)).toEqual({ amount: '0.00', review: [] });
  });
});

describe('adjustments', () => {
  const listAdjustments = ({ api }) => api.listAllItems('/v1/timesheet/adjustments', { limit: 1 });

  test.each([
    ['a timed event', meeting],
    ['an event without duration', createEvent('meeting', '10-06T09:00', 0)],
    ['an all-day event', { ...meeting, start: '2025-10-06', end: '2025-10-07' }],
  ])(
    'a reference to %s is resolved without `id`, and names its adjustment after a move',
    async (_kind, event) => {
      const user = await createBillingUser({ allDayHours: 8, timeZone: 'America/New_York' });
      const { replaceUpload } = await user.addUpload([event]);
      const { occurrence } = (await user.getTimesheet()).entries[0];
      const { id: _id, end: _end, ...reference } = occurrence;
      expect((await user.adjustOccurrence(reference, { minutes: 15 })).occurrence).toEqual(occurrence);

      await replaceUpload([createEvent('meeting', '10-08T09:00', 2)]);
      await user.adjustOccurrence(reference, { minutes: 30 });
      expect(await listAdjustments(user)).toEqual([{ occurrence, adjustment: { minutes: 30 } }]);
      expect(await user.getSummary()).toEqual({ amount: '50.00', review: [] });
      await user.adjustOccurrence(reference, {});
      expect(await listAdjustments(user)).toEqual([]);
    },
  );

  test('are listed most recently changed first, and can be changed after their calendar is deleted', async () => {
    const user = await createBillingUser();
    const { calendarId } = await user.addUpload([meeting, createEvent('call', '10-07T09:00', 1)]);
    const { occurrence } = await user.adjustEntryOn('2025-10-06', { minutes: 10 });
    const callAdjustment = await user.adjustEntryOn('2025-10-07', { minutes: 20 });
    await user.api.delete(`/v1/calendars/${calendarId}`);
    const meetingAdjustment = await user.adjustOccurrence(occurrence, { minutes: 30 });
    expect(await listAdjustments(user)).toEqual([meetingAdjustment, callAdjustment]);
    await user.adjustOccurrence(occurrence, {});
    expect(await listAdjustments(user)).toEqual([callAdjustment]);
    expect((await user.api.put('/v1/timesheet/adjustments', meetingAdjustment)).status).toBe(404);
  });
});
