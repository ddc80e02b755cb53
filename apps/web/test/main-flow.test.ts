import { readFile } from 'node:fs/promises';
import { createGoogleFeed, startCluster, startFeedServer } from '@calbus/testkit';
import { afterAll, expect, test } from 'vitest';
import { launchBrowser } from './browser.ts';
import { HTML_PAYLOAD, MARCH_EVENTS } from './march-events.ts';
import {
  expectAccessible,
  getButton,
  getCard,
  submitDialog,
  trackSessions,
  waitForText,
} from './page-helpers.ts';

const browser = await launchBrowser();
const feedServer = await startFeedServer();
const cluster = await startCluster();
afterAll(() => Promise.all([browser.close(), cluster.stop(), feedServer.stop()]));

const { openApp } = trackSessions(browser);

test('adds a feed URL, assigns entries, exports and locks the timesheet, and lists later changes', {
  timeout: 120_000,
}, async () => {
  const api = await cluster.api.createUserClient();
  const feed = feedServer.serveFeed(createGoogleFeed(MARCH_EVENTS, { name: 'Work' }));
  const { page, navigateToPath } = await openApp(api);
  await waitForText(page, 'Where is my link?');
  await expectAccessible(page);

  await page.getByLabel('Calendar link').fill(feed.url);
  await page.keyboard.press('Enter');
  await waitForText(page, 'In sync');
  await expectAccessible(page);
  await page.getByRole('link', { name: 'Open the timesheet' }).click();
  await waitForText(page, 'in Europe/Copenhagen time');
  await navigateToPath('/app/timesheet?from=2026-03-01');

  await getButton(page, 'Assign Acme site work').click();
  await page.getByRole('dialog').getByPlaceholder('Pick or type').fill('Acme');
  await expectAccessible(page);
  await submitDialog(page, 'Save');
  await getButton(page, `Assign ${HTML_PAYLOAD}`).click();
  await page.getByRole('dialog').getByPlaceholder('Pick or type').fill('Acme');
  await page.getByRole('dialog').getByPlaceholder('Optional').fill('Calls');
  await page.getByLabel('Only this entry').check();
  await submitDialog(page, 'Save');

  await getButton(getCard(page, 'Acme'), 'Set a rate').click();
  await page.getByLabel('Hourly rate').fill('1,200');
  await getButton(page, 'Save').click();
  await waitForText(page, 'Write it like');
  await page.getByLabel('Hourly rate').fill('100,00');
  await page.getByPlaceholder('EUR, USD').fill('eur');
  await page.getByRole('combobox', { name: 'Rounding' }).click();
  await page.getByRole('option', { name: '15 min' }).click();
  await submitDialog(page, 'Save');
  // 4 × 2 h, minus the 30-minute overlap assigned to Globex, plus 20 minutes rounded up to 30.
  await waitForText(getCard(page, 'Acme'), '€800.00');
  // Configuring Acme must not unassign a client that occurs only as a title tag.
  await waitForText(getCard(page, 'Globex'), '1.50 h');
  await waitForText(page.getByRole('table'), HTML_PAYLOAD);
  await expectAccessible(page);
  await page.getByRole('tab', { name: 'Conflicts' }).click();
  await waitForText(page, 'Not for Acme: Acme site work');
  await page.getByRole('tab', { name: 'By day' }).click();
  expect(await page.getByRole('row').last().getByRole('cell').last().innerText()).toBe('9.33');

  for (const [format, expectedPrefix] of Object.entries({ PDF: '%PDF', XLSX: 'PK', CSV: '\uFEFF' })) {
    await getButton(page, 'Download').click();
    const [download] = await Promise.all([
      page.waitForEvent('download'),
      page.getByRole('menuitem', { name: format }).click(),
    ]);
    expect(download.suggestedFilename()).toMatch(new RegExp(`2026-03.*\\.${format}$`, 'i'));
    expect((await readFile(await download.path(), 'utf8')).startsWith(expectedPrefix)).toBe(true);
  }

  await getButton(getCard(page, 'Acme'), 'Lock as invoiced').click();
  await page.getByLabel('Invoice number').fill('2026-014');
  await submitDialog(page, 'Lock');
  await waitForText(getCard(page, 'Acme'), 'Locked · 2026-014');
  feed.setResponses(
    createGoogleFeed(
      MARCH_EVENTS.with(1, {
        ...MARCH_EVENTS[1],
        uid: 'call',
        start: '2026-03-04T14:00',
        end: '2026-03-04T15:00',
      }),
      { name: 'Work' },
    ),
  );
  const [calendar] = await api.listAllItems('/v1/calendars');
  await api.syncCalendar(calendar.id);
  await page.getByRole('tab', { name: 'Since locking' }).click();
  expect(await page.getByRole('row').last().innerText()).toMatch(/€50\.00[\s\S]*€100\.00/);
  await waitForText(getCard(page, 'Acme'), '€800.00');

  await navigateToPath('/app/schedule?date=2026-03-04');
  await waitForText(page, 'Acme site work');
  await expectAccessible(page);
  await page.getByLabel('Search events').fill('call');
  await page.getByText('Acme site work').first().waitFor({ state: 'hidden' });
  await page.getByText(HTML_PAYLOAD).click();
  await waitForText(page.getByRole('definition'), HTML_PAYLOAD);
  await page.getByRole('link', { name: 'its history' }).click();
  await waitForText(page, '13:00–13:20 →');
  await waitForText(page.getByRole('dialog'), HTML_PAYLOAD);
  await expectAccessible(page);
  expect(await page.locator('img').count()).toBe(0);
});

test('a manually included declined event stays included when a rule assigns it', async () => {
  const api = await cluster.api.createUserClient();
  const attendees = [{ email: 'me@example.com', partstat: 'DECLINED' }];
  const declinedEvent = { uid: 'party', summary: 'Party', start: '2026-03-06T15:00', attendees };
  await api.addAndSyncCalendar(
    createGoogleFeed([declinedEvent, ...MARCH_EVENTS], { name: 'me@example.com' }),
  );
  const { page, navigateToPath } = await openApp(api);
  await navigateToPath('/app/timesheet?from=2026-03-01');
  await page.getByRole('tab', { name: 'Left out' }).click();
  await getButton(page, 'Count it').click();
  await getButton(page, 'Assign Party').click();
  await page.getByRole('dialog').getByPlaceholder('Pick or type').fill('Initech');
  await submitDialog(page, 'Save');
  const { entries } = (await api.get('/v1/timesheet', { from: '2026-03-06', to: '2026-03-07' })).body;
  expect(entries).toMatchObject([{ client: 'Initech', minutes: 60 }]);
});

test('the day table paginates a year and shows the period total on each page', async () => {
  const api = await cluster.api.createUserClient();
  await api.addAndSyncCalendar(
    createGoogleFeed([{ uid: 'daily', start: '2026-01-01T09:00', rrule: 'FREQ=DAILY' }]),
  );
  const { page, navigateToPath } = await openApp(api);
  await navigateToPath('/app/timesheet?from=2026-01-01&to=2027-01-01');
  await page.getByRole('tab', { name: 'By day' }).click();
  const rows = page.getByRole('group', { name: 'Hours by day' }).locator('tbody tr');
  await rows.first().waitFor();
  expect(await rows.count()).toBe(32);
  await getButton(page, '12').click();
  await waitForText(page, '342–365 of 365');
  expect(await rows.last().getByRole('cell').last().innerText()).toBe('365.00');
});

test('renders under 2,000 elements for 1,000 calendars or 5,000 occurrences', async () => {
  const api = await cluster.api.createUserClient();
  const rrule = 'FREQ=DAILY;COUNT=25';
  await api.addAndSyncCalendar(
    createGoogleFeed(
      Array.from({ length: 200 }, (_, index) => ({
        uid: `e${index}`,
        start: '2026-03-02T09:00',
        summary: `Shift ${index}`,
        rrule,
      })),
    ),
  );
  const { url } = feedServer.serveFeed(404);
  const calendars = Array.from({ length: 999 }, (_, index) => ({
    url: `${url}?${index}`,
    name: `Room ${index}`,
    refreshSeconds: null,
  }));
  // Without a scheduler, these calendars are listed but never synced.
  await api.post('/v1/calendars/bulk', { calendars });
  const { page, navigateToPath } = await openApp(api);
  const countElements = () => page.locator('main *').count();

  await waitForText(page, '1–25 of 1,000');
  expect(await countElements()).toBeLessThan(2000);
  await page.getByLabel('Find a calendar').fill('room 731');
  await waitForText(page, 'Room 731');

  await navigateToPath('/app/schedule?date=2026-03-02');
  await waitForText(page, '+197 more');
  expect(await countElements()).toBeLessThan(2000);
  await page.getByText('+197 more').first().click();
  await waitForText(page, 'Shift 199');

  await navigateToPath('/app/timesheet?from=2026-03-01');
  await waitForText(page, '1–50 of 5,000');
  expect(await countElements()).toBeLessThan(2000);
});
