import { createGoogleFeed, createOutlookFeed } from '@calbus/testkit';
import { describe, expect, test } from 'vitest';
import {
  AUTUMN,
  createBillingUser,
  createEvent,
  feedServer,
  getSuccessBody,
  NOVEMBER,
} from './billing-user.ts';

const createWeeklySeries = (
  uid: string,
  start: string,
  hours: number,
  count: number,
  summary = '[Acme] Weekly',
) => createEvent(uid, start, hours, { rrule: `FREQ=WEEKLY;COUNT=${count}`, summary });

describe.each([
  ['stable', 'weekly'],
  ['regenerated', 'regenerated'],
])('adjustments of a weekly series with %s UIDs', (_uidKind, nextUid) => {
  test.each([
    ['a move by 30 minutes', [createWeeklySeries(nextUid, '10-06T09:30', 1, 4)]],
    [
      'a rename of "this and following"',
      [
        createWeeklySeries(nextUid, '10-06T09:00', 1, 1),
        createWeeklySeries('following', '10-13T09:00', 1, 3, '[Acme] Planning'),
      ],
    ],
    ['no other edit', [createWeeklySeries(nextUid, '10-06T09:00', 1, 4)]],
  ])('still apply after %s', async (_edit, events) => {
    const user = await createBillingUser();
    const { updateFeed } = await user.addFeed([createWeeklySeries('weekly', '10-06T09:00', 1, 4)]);
    await user.adjustEntryOn('2025-10-13', { excluded: true });
    await user.adjustEntryOn('2025-10-20', { minutes: 30 });
    await updateFeed(events);
    expect(await user.getSummary()).toEqual({ amount: '250.00', review: [] });
  });
});

describe('after October is locked', () => {
  const meeting = createEvent('meeting', '10-06T09:00', 2);
  const workshop = createEvent('workshop', '11-10T09:00', 1);

  test('a meeting that moves to November is billed once', async () => {
    const user = await createBillingUser();
    const { updateFeed } = await user.addFeed([meeting]);
    getSuccessBody(await user.lockPeriod());
    await updateFeed([createEvent('meeting', '11-03T09:00', 2)]);
    expect(await user.getSummary(AUTUMN)).toEqual({ amount: '200.00', review: [] });
    expect((await user.getTimesheet(NOVEMBER)).entries).toMatchObject([
      { amount: '0.00', flags: ['already_billed'] },
    ]);
  });

  test.each([
    ['a late event', [meeting, workshop, createEvent('late', '10-20T09:00', 1)], '100.00', '200.00'],
    ['a longer meeting', [createEvent('meeting', '10-06T09:00', 3), workshop], '100.00', '200.00'],
    ['a meeting that moves into it', [meeting, createEvent('workshop', '10-20T09:00', 1)], '0.00', '100.00'],
    ['a shorter meeting', [createEvent('meeting', '10-06T09:00', 0.5), workshop], '100.00', '-50.00'],
  ])('%s is offered as a correction in November', async (_edit, events, openAmount, correctedAmount) => {
    const user = await createBillingUser();
    const { updateFeed } = await user.addFeed([meeting, workshop]);
    getSuccessBody(await user.lockPeriod());
    await updateFeed(events);
    expect(await user.getSummary(NOVEMBER)).toEqual({ amount: openAmount, review: ['lock_difference'] });
    expect((await user.lockPeriod(NOVEMBER)).status).toBe(409);

    await user.decideOpenItems('count', NOVEMBER);
    expect((await user.getTimesheet(NOVEMBER)).entries[0]).toMatchObject({
      date: '2025-11-01',
      flags: ['correction'],
    });
    expect(getSuccessBody(await user.lockPeriod(NOVEMBER)).lock.total.amount).toBe(correctedAmount);
    expect(await user.getSummary()).toEqual({ amount: '200.00', review: [] });
    expect(await user.getSummary(NOVEMBER)).toEqual({ amount: correctedAmount, review: [] });
  });
});

describe('past events that a calendar no longer lists', () => {
  const events = ['06', '13', '20'].map((day) => createEvent(`day-${day}`, `10-${day}T09:00`, 2));

  test('are not billed if they are missing from a new upload', async () => {
    const user = await createBillingUser();
    const { replaceUpload } = await user.addUpload(events);
    await replaceUpload(events.slice(1));
    const { totals, review } = await user.getTimesheet();
    expect(totals[0].amount).toBe('400.00');
    expect(review.filter(({ blocking }) => blocking)).toEqual([]);
  });

  test.each([
    ['the oldest event', events[0]],
    ['a series that is older than every single event', createWeeklySeries('old', '09-24T09:00', 2, 2)],
  ])('raise a blocking item if a feed drops %s', async (_removed, removedEvent) => {
    const user = await createBillingUser();
    const { updateFeed } = await user.addFeed([removedEvent, ...events.slice(1)]);
    await updateFeed(events.slice(1));
    const { review } = await user.getTimesheet();
    expect(review).toMatchObject([{ code: 'vanished_time', blocking: true, minutes: 120 }]);
    for (const [decision, amount] of [
      ['skip', '400.00'],
      ['count', '600.00'],
    ]) {
      getSuccessBody(await user.api.put(`/v1/timesheet/review/${review[0].id}`, { decision }));
      expect(await user.getSummary()).toEqual({ amount, review: [] });
    }
  });

  test('can be restored if they were deleted between other events', async () => {
    const user = await createBillingUser();
    const { updateFeed } = await user.addFeed(events);
    await updateFeed([events[0], events[2]]);
    expect(await user.getSummary()).toEqual({ amount: '400.00', review: ['removed_time'] });
    await user.decideOpenItems('count');
    expect(await user.getSummary()).toEqual({ amount: '600.00', review: [] });
  });

  test('are billed once if their series moved from Monday to Tuesday', async () => {
    const user = await createBillingUser();
    const { updateFeed } = await user.addFeed([createWeeklySeries('weekly', '10-06T09:00', 2, 4)]);
    await updateFeed([createWeeklySeries('weekly', '10-07T09:00', 2, 4)]);
    expect(await user.getSummary()).toEqual({ amount: '800.00', review: [] });
  });

  test.each([
    ['an event', (start: string) => createEvent('single', start, 2), '400.00'],
    ['a series', (start: string) => createWeeklySeries('weekly', start, 2, 2), '600.00'],
  ])(
    'are billed once if %s is missing for one fetch and returns at another time',
    async (_kind, createAt, amount) => {
      const user = await createBillingUser();
      const { updateFeed } = await user.addFeed([createAt('10-06T09:00'), events[2]]);
      await updateFeed([events[2]]);
      await updateFeed([createAt('10-06T13:00'), events[2]]);
      expect(await user.getSummary()).toEqual({ amount, review: [] });
    },
  );

  test("are removed if the URL is corrected to another calendar's", async () => {
    const user = await createBillingUser();
    const { calendarId } = await user.addFeed(events);
    const { url } = feedServer.serveFeed(createOutlookFeed([createEvent('other', '10-27T09:00', 1)]));
    const { job } = getSuccessBody(await user.api.patch(`/v1/calendars/${calendarId}`, { url }));
    await user.api.waitForJobEnd(job.id);
    const { entries, review } = await user.getTimesheet();
    expect(entries).toMatchObject([{ title: 'other', amount: '100.00' }]);
    expect(review.filter(({ blocking }) => blocking)).toEqual([]);
  });

  const oldEvent = { uid: 'old', start: '2019-05-06T09:00Z', summary: 'Old' };
  const shortEvent = createEvent('short', '10-06T10:00', 1);
  test.each([
    ['keeps one event of 2019', [oldEvent, events[0], events[2]], [oldEvent, events[2]], '400.00'],
    [
      'drops a long event before a short one inside it',
      [createEvent('long', '10-06T09:00', 8), shortEvent, events[2]],
      [shortEvent, events[2]],
      '1000.00',
    ],
  ])('raise a blocking item if a rolling feed %s', async (_behavior, initialEvents, nextEvents, amount) => {
    const user = await createBillingUser();
    const { updateFeed } = await user.addFeed(initialEvents);
    await updateFeed(nextEvents);
    expect((await user.getSummary()).review).toEqual(['vanished_time']);
    await user.decideOpenItems('count');
    expect(await user.getSummary()).toEqual({ amount, review: [] });
  });

  test('are not billed from a Takeout file beside the live feed', async () => {
    const user = await createBillingUser();
    const createFeed = (feedEvents) => createGoogleFeed(feedEvents, { name: 'me@example.com' });
    await user.addUpload(createFeed(events.slice(0, 2)));
    const { updateFeed } = await user.addFeed(createFeed(events.slice(0, 2)));
    expect(await user.getSummary()).toEqual({ amount: '400.00', review: [] });
    await updateFeed(createFeed([createEvent('day-06', '10-07T09:00', 2)]));
    expect(await user.getSummary()).toEqual({
      amount: '200.00',
      review: expect.arrayContaining(['outdated_copy']),
    });
  });
});
