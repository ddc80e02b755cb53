import { createGoogleFeed } from '@calbus/testkit';
import { sql } from 'kysely';
import { describe, expect, test } from 'vitest';
import {
  AUTUMN,
  cluster,
  createBillingUser,
  createClientSettings,
  createEvent,
  getSuccessBody,
  NOVEMBER,
  OCTOBER,
} from './billing-user.ts';

const uid = '0123456789abcdef@example.com';
const meeting = createEvent(uid, '10-06T09:00', 2, { summary: '[Acme] Meeting' });
const clients = ['Acme', 'Beta'].map(createClientSettings);

describe('an adjusted event that is deleted', () => {
  test('is not disclosed to the client of a later rule if its attendees assigned it', async () => {
    const rules = [{ match: { attendeeDomain: 'beta.example' }, client: 'Beta' }, { client: 'Acme' }];
    const user = await createBillingUser({ clients, rules });
    const { replaceUpload } = await user.addUpload([
      { ...meeting, summary: 'Merger', attendees: ['a@beta.example'] },
    ]);
    await user.adjustEntryOn('2025-10-06', { minutes: 30 });
    await replaceUpload([]);
    expect(JSON.stringify(await user.getTimesheet({ ...OCTOBER, client: 'Acme' }))).not.toContain('Merger');

    await user.decideOpenItems('count');
    await user.adjustEntryOn('2025-10-06', { minutes: 30, client: 'Beta' });
    expect(await user.getAmountsByClient()).toEqual({ Beta: '50.00' });
  });

  test('does not pass its exclusion to a duplicate with another UID', async () => {
    const user = await createBillingUser();
    const duplicate = { ...meeting, uid: 'duplicate' };
    const { updateFeed } = await user.addFeed(createGoogleFeed([meeting, duplicate]));
    const { entries } = await user.getTimesheet();
    await user.adjustOccurrence(entries.find(({ occurrence }) => occurrence.uid === uid).occurrence, {
      excluded: true,
    });
    await updateFeed(createGoogleFeed([duplicate]));
    expect(await user.getSummary()).toEqual({ amount: '200.00', review: ['orphaned_adjustment'] });
  });
});

describe('after a calendar is deleted', () => {
  /** Release 0.1.0 stored references without `id`. */
  async function removeLockedOccurrenceIds(lockId: string): Promise<void> {
    await sql`
      update timesheet_locks set lines = (lines::jsonb #- '{0,entry,occurrence,id}')::json where id = ${lockId}
    `.execute(cluster.database.db);
  }

  test('its locked time is not billed to another client', async () => {
    const user = await createBillingUser({ clients });
    const { calendarId } = await user.addFeed([meeting]);
    await user.addFeed([createEvent('workshop', '10-06T08:00', 4, { summary: '[Beta] Workshop' })]);
    getSuccessBody(await user.lockPeriod());
    getSuccessBody(await user.api.delete(`/v1/calendars/${calendarId}`));
    expect(await user.getAmountsByClient()).toEqual({ Acme: '200.00', Beta: '200.00' });
    expect((await user.getSummary()).review).toEqual([]);
  });

  test('its adjustments and locks apply to a replacement with other UIDs', async () => {
    const user = await createBillingUser();
    const { calendarId } = await user.addFeed([meeting]);
    await user.adjustEntryOn('2025-10-06', { minutes: 30 });
    getSuccessBody(await user.lockPeriod());
    getSuccessBody(await user.api.delete(`/v1/calendars/${calendarId}`));
    await user.addFeed([{ ...meeting, uid: 'regenerated' }]);
    expect(await user.getSummary()).toEqual({ amount: '50.00', review: [] });
  });

  test.each([
    { summary: '[Acme] Renamed', hasOccurrenceIds: true },
    { summary: meeting.summary, hasOccurrenceIds: false },
  ])(
    'a locked meeting that has moved in the replacement is billed once: %j',
    async ({ summary, hasOccurrenceIds }) => {
      const user = await createBillingUser();
      const { calendarId } = await user.addFeed([meeting]);
      const { lock } = getSuccessBody(await user.lockPeriod());
      if (!hasOccurrenceIds) await removeLockedOccurrenceIds(lock.id);
      getSuccessBody(await user.api.delete(`/v1/calendars/${calendarId}`));
      await user.addFeed([createEvent(uid, '11-10T09:00', 2, { summary })]);
      expect(await user.getSummary(AUTUMN)).toEqual({ amount: '200.00', review: [] });
    },
  );
});

describe('locked time that moves to an open period is no difference in any period', () => {
  test('for an event that moves partly', async () => {
    const user = await createBillingUser({ allDayHours: 8 });
    const { updateFeed } = await user.addFeed([{ ...meeting, start: '2025-10-27', end: '2025-11-01' }]);
    getSuccessBody(await user.lockPeriod());
    await updateFeed([{ ...meeting, start: '2025-10-30', end: '2025-11-06' }]);
    expect(await user.getSummary()).toEqual({ amount: '4000.00', review: [] });
    expect(await user.getSummary(NOVEMBER)).toEqual({ amount: '0.00', review: [] });
  });

  test('for an event that a change of `timeZone` splits at midnight', async () => {
    const user = await createBillingUser({ timeZone: 'UTC' });
    await user.addFeed([createEvent('call', '10-31T22:30', 1)]);
    getSuccessBody(await user.lockPeriod());
    await user.updateSettings((settings) => Object.assign(settings, { timeZone: 'Europe/Copenhagen' }));
    expect(await user.getSummary()).toEqual({ amount: '100.00', review: [] });
    expect(await user.getSummary(NOVEMBER)).toEqual({ amount: '0.00', review: [] });
  });
});

test('a series that is postponed by a week is billed once, even with `keepPast`', async () => {
  const user = await createBillingUser();
  const createFeed = (start: string) => [createEvent('weekly', start, 1, { rrule: 'FREQ=WEEKLY;COUNT=4' })];
  const { calendarId, updateFeed } = await user.addFeed(createFeed('10-06T09:00'));
  getSuccessBody(await user.api.patch(`/v1/calendars/${calendarId}`, { keepPast: true }));
  await updateFeed(createFeed('10-13T09:00'));
  expect(await user.getSummary(AUTUMN)).toEqual({ amount: '400.00', review: [] });
});
