import { readFileSync } from 'node:fs';
import { createGoogleFeed } from '@calbus/testkit';
import readExcelFile from 'read-excel-file/node';
import { extractText } from 'unpdf';
import { describe, expect, test } from 'vitest';
import {
  createBillingUser,
  createClientSettings,
  createEvent,
  getSuccessBody,
  OCTOBER,
} from './billing-user.ts';

describe('amounts', () => {
  test('30 entries of 20 minutes total 1,000.00', async () => {
    const user = await createBillingUser();
    await user.addUpload([createEvent('daily', '10-01T09:00', 1 / 3, { rrule: 'FREQ=DAILY;COUNT=30' })]);
    expect(await user.getSummary()).toEqual({ amount: '1000.00', review: [] });
  });

  test('a non-billable event takes no time from a billable one', async () => {
    const user = await createBillingUser({
      rules: [{ match: { title: 'travel' }, client: 'Acme', billable: false }],
    });
    await user.addUpload([
      createEvent('work', '10-06T09:00', 8),
      createEvent('trip', '10-06T10:00', 8, { summary: 'Travel' }),
    ]);
    expect(await user.getSummary()).toEqual({ amount: '800.00', review: ['excluded_overlap'] });
  });

  test('an all-day event of two weeks counts the working days', async () => {
    const user = await createBillingUser({ allDayHours: 8 });
    await user.addUpload([
      { uid: 'on-site', summary: '[Acme] Audit', start: '2025-10-06', end: '2025-10-18' },
    ]);
    expect(await user.getSummary()).toEqual({ amount: '8000.00', review: [] });
    await user.updateSettings((settings) => settings.workingDays.push('sat'));
    expect((await user.getSummary()).amount).toBe('8800.00');
  });

  test("without `timeZone`, days are split in the feed's X-WR-TIMEZONE, and a lock stores that zone", async () => {
    const user = await createBillingUser();
    await user.addUpload(
      createGoogleFeed([createEvent('night', '10-31T22:00', 2)], { zone: 'Europe/Copenhagen' }),
    );
    expect(getSuccessBody(await user.lockPeriod()).lock).toMatchObject({
      timeZone: 'Europe/Copenhagen',
      total: { amount: '100.00' },
    });
  });

  test('the response grows linearly with overlapping events that have distinct tags', async () => {
    async function getResponseBytes(eventCount: number) {
      const user = await createBillingUser({ clients: [] });
      await user.addUpload(
        Array.from({ length: eventCount }, (_, index) =>
          createEvent(`event-${index}`, '10-06T09:00', 1 + index / 100, {
            summary: `[Client ${index}] Work`,
          }),
        ),
      );
      const response = await user.api.get('/v1/timesheet', OCTOBER);
      expect(getSuccessBody(response).entries).toHaveLength(eventCount);
      return response.bytes.length;
    }
    const [smallBytes, largeBytes] = await Promise.all([getResponseBytes(100), getResponseBytes(1000)]);
    expect(largeBytes).toBeLessThan(11 * smallBytes);
    expect(largeBytes).toBeLessThan(3_000_000);
  });
});

describe('assignment', () => {
  test('`titleWords` matches whole words, and `title` a substring', async () => {
    const user = await createBillingUser({ rules: [{ match: { titleWords: 'ING' }, client: 'Acme' }] });
    await user.addUpload([
      createEvent('bank', '10-06T09:00', 1, { summary: 'Call with ING' }),
      createEvent('plan', '10-07T09:00', 1, { summary: 'planning' }),
    ]);
    expect((await user.getSummary()).amount).toBe('100.00');
    await user.updateSettings(({ rules }) => Object.assign(rules[0], { match: { title: 'ING' } }));
    expect((await user.getSummary()).amount).toBe('200.00');
  });

  test('a marker is no client, and the clients of tags remain when the first client is listed', async () => {
    const user = await createBillingUser({ clients: [] });
    await user.addUpload([
      createEvent('acme', '10-06T09:00', 1),
      createEvent('globex', '10-07T09:00', 1, { summary: '[Globex] Call' }),
      createEvent('external', '10-08T09:00', 1, { summary: '[EXTERNAL] Webinar' }),
    ]);
    expect(await user.getAmountsByClient()).toEqual({ Acme: '0.00', Globex: '0.00', null: '0.00' });
    await user.updateSettings(({ clients }) => clients.push(createClientSettings('Acme')));
    expect(await user.getAmountsByClient()).toEqual({ Acme: '100.00', Globex: '0.00', null: '0.00' });
  });

  test('a meeting counts if a colleague whose calendar is followed declines it', async () => {
    const user = await createBillingUser();
    const meeting = createEvent('meeting', '10-06T09:00', 1, {
      organizer: 'me@example.com',
      attendees: [
        'me@example.com',
        'client@example.com',
        { email: 'colleague@example.com', partstat: 'DECLINED' },
      ],
    });
    for (const name of ['me@example.com', 'colleague@example.com'])
      await user.addFeed(createGoogleFeed([meeting], { name }));
    expect(await user.getSummary()).toEqual({ amount: '100.00', review: [] });
  });
});

test('the sample calendar counts nowhere beside a real one', async () => {
  const user = await createBillingUser();
  const march = { from: '2026-03-01', to: '2026-04-01' };
  const { calendarId: sampleId } = await user.addUpload(readFileSync('samples/contractor.ics', 'utf8'));
  const sampleEntry = (await user.getTimesheet(march)).entries.find(
    ({ client, start }) => client === 'Acme' && start,
  );
  // The real event contains one of the sample's, which would take its time.
  const [start, end] = [`${sampleEntry.date}T00:00:00Z`, `${sampleEntry.date}T20:00:00Z`];
  const feed = createGoogleFeed([{ uid: 'real', summary: '[Acme] Real', start, end }], {
    name: 'me@example.com',
  });
  const { calendarId } = await user.addFeed(feed);

  expect(await user.getTimesheet(march)).toMatchObject({
    entries: [{ title: 'Real', amount: '2000.00' }],
    leftOut: [],
  });
  expect((await user.getSettings()).ownAddresses).toEqual(['me@example.com']);
  expect((await user.api.get('/v1/freebusy', march)).body).toMatchObject({
    busy: [{ start, end }],
    calendars: [{ id: calendarId }],
  });
  expect(
    (await user.api.get('/v1/freebusy', { ...march, calendar: sampleId })).body.busy.length,
  ).toBeGreaterThan(1);
});

test.each([
  ['csv', async (bytes: Buffer) => bytes.toString()],
  ['xlsx', async (bytes: Buffer) => JSON.stringify(await readExcelFile(bytes))],
  ['pdf', async (bytes: Buffer) => (await extractText(new Uint8Array(bytes))).text.join()],
])("a private event's title is not in the %s export, locked or not", async (format, extractFileText) => {
  const user = await createBillingUser({ rules: [{ match: { title: 'acme' }, client: 'Acme' }] });
  const event = createEvent('private', '10-06T09:00', 1, {
    summary: 'Acme lawsuit',
    extraLines: ['CLASS:PRIVATE'],
  });
  await user.addUpload(createGoogleFeed([event]));
  const getExportText = async () =>
    extractFileText((await user.api.get('/v1/timesheet', { ...OCTOBER, client: 'Acme', format })).bytes);
  const openText = await getExportText();
  getSuccessBody(await user.lockPeriod());
  for (const text of [openText, await getExportText()]) {
    expect(text).toContain('100');
    expect(text).not.toContain('lawsuit');
  }
});
