import { expect, test } from 'vitest';
import { AUTUMN, createBillingUser, createEvent, getSuccessBody, NOVEMBER, OCTOBER } from './billing-user.ts';

test('a private event that its orphaned adjustment restores has no title in an export', async () => {
  const user = await createBillingUser();
  const feed = `BEGIN:VCALENDAR
BEGIN:VEVENT
UID:private
DTSTART:20251006T090000Z
DURATION:PT1H
CLASS:PRIVATE
SUMMARY:[Acme] Secret
END:VEVENT
END:VCALENDAR
`;
  const { replaceUpload } = await user.addUpload(feed);
  await user.adjustEntryOn('2025-10-06', { minutes: 30 });
  await replaceUpload([createEvent('meeting', '10-07T09:00', 1)]);
  await user.decideOpenItems('count');
  expect(await user.getSummary()).toEqual({ amount: '150.00', review: [] });
  const { bytes } = await user.api.get('/v1/timesheet', { ...OCTOBER, client: 'Acme', format: 'csv' });
  expect(String(bytes)).toContain('Private');
  expect(String(bytes)).not.toContain('Secret');
});

test('a locked manual entry that moves to a later period is not offered as a credit', async () => {
  const user = await createBillingUser();
  const fields = { minutes: 60, client: 'Acme' };
  const body = getSuccessBody(
    await user.api.post('/v1/timesheet/entries', { ...fields, date: '2025-10-06' }),
  );
  getSuccessBody(await user.lockPeriod());
  getSuccessBody(
    await user.api.put(`/v1/timesheet/entries/${body.entry.id}`, { ...fields, date: '2026-03-06' }),
  );
  for (const period of [OCTOBER, NOVEMBER]) expect((await user.getSummary(period)).review).toEqual([]);
  expect(await user.getSummary({ from: '2026-03-01', to: '2026-04-01' })).toEqual({
    amount: '0.00',
    review: [],
  });
});

test.each([
  ['a lock', '200.00'],
  ['an adjustment', '50.00'],
])('%s follows a moved and renamed meeting into a calendar that is added again', async (action, amount) => {
  const user = await createBillingUser();
  const { calendarId } = await user.addUpload([createEvent('meeting', '10-06T09:00', 2)]);
  if (action === 'a lock') getSuccessBody(await user.lockPeriod());
  else await user.adjustEntryOn('2025-10-06', { minutes: 30 });
  getSuccessBody(await user.api.delete(`/v1/calendars/${calendarId}`));
  await user.addUpload([createEvent('meeting', '11-06T09:00', 2, { summary: '[Acme] Renamed' })]);
  expect(await user.getSummary(AUTUMN)).toEqual({ amount, review: [] });
});
