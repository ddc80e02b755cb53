import { createGoogleFeed, type FeedEvent, startCluster, startFeedServer } from '@calbus/testkit';
import type { Locator, Page } from 'playwright-core';
import { afterAll, expect, test } from 'vitest';
import { launchBrowser } from './browser.ts';
import {
  expectAccessible,
  getButton,
  getCard,
  navigateToScreen,
  POLL_OPTIONS,
  trackSessions,
  waitForText,
} from './page-helpers.ts';

const browser = await launchBrowser();
const feedServer = await startFeedServer();
const cluster = await startCluster();
afterAll(() => Promise.all([browser.close(), cluster.stop(), feedServer.stop()]));

const { openApp } = trackSessions(browser);

test('an overflowing multi-day event is included in the overflow count of each of its days', async () => {
  const api = await cluster.api.createUserClient();
  const earlyEvents = [1, 2, 3, 4].map((index) => ({
    uid: `e${index}`,
    start: '2026-03-02T09:00',
    summary: `Early ${index}`,
  }));
  const multiDayEvent = { uid: 'trip', start: '2026-03-02T09:30', end: '2026-03-05T00:00', summary: 'Trip' };
  await api.addAndSyncCalendar(createGoogleFeed([...earlyEvents, multiDayEvent]));
  const { page, navigateToPath } = await openApp(api);
  for (const view of ['month', 'week']) {
    await navigateToPath(`/app/schedule?date=2026-03-02&view=${view}`);
    await waitForText(page, '+2 more');
    expect(await page.getByText(/^\+\d+ more$/).allInnerTexts()).toEqual(['+2 more', '+1 more', '+1 more']);
  }
  await page.getByText('+1 more').last().click();
  await waitForText(page, 'Trip');
});

/** Returns the text of each element on one line, without the spaces around dashes, which vary between ICU versions. */
const getTexts = async (locator: Locator) =>
  (await locator.allInnerTexts()).map((text) => text.replace(/\s+/g, ' ').replace(/ ?– ?/g, '–').trim());
const expectTexts = (locator: Locator, expectedTexts: unknown[]) =>
  expect.poll(() => getTexts(locator), POLL_OPTIONS).toEqual(expectedTexts);
const selectView = (page: Page, view: string) => page.getByRole('radiogroup').getByText(view).click();

test("starts the week on the first weekday of the browser's locale", async () => {
  const api = await cluster.api.createUserClient();
  await api.addAndSyncCalendar(createGoogleFeed([{ uid: 'Workshop', start: '2026-03-01T09:00' }]));
  const { page, navigateToPath } = await openApp(api, { locale: 'en-US' });
  await navigateToPath('/app/schedule?date=2026-03-04&view=week');
  await waitForText(page, 'Workshop');
  expect((await getTexts(page.getByRole('columnheader'))).find((text) => /\d/.test(text))).toMatch(/Sun/);
});

test('searches all time, keeps the search and the open event in the URL, and closes the event on Back', async () => {
  const api = await cluster.api.createUserClient();
  await api.addAndSyncCalendar(
    createGoogleFeed([
      { uid: 'budget', start: '2020-03-10T09:00', summary: 'Budget café', location: 'Zürich' },
      { uid: 'weekly', start: '2090-01-02T10:00', summary: 'Cafe budget check', rrule: 'FREQ=WEEKLY' },
      { uid: 'other', start: '2020-03-10T12:00', summary: 'Budget lunch' },
    ]),
  );
  const { page } = await openApp(api);
  await navigateToScreen(page, 'Schedule');
  const searchInput = page.getByLabel('Search events');
  await searchInput.fill('cafe BUDGET');
  const [pastResults, futureResults] = [getCard(page, 'Before today'), getCard(page, 'Today and later')];
  await expectTexts(pastResults.getByRole('button'), ['Budget café Tue, 10 Mar 2020, 09:00–10:00 · Work']);
  await getButton(futureResults, 'Later dates').click();
  await waitForText(futureResults, '9 Jan 2090');
  expect(new URL(page.url()).searchParams.get('q')).toBe('cafe BUDGET');
  await expectAccessible(page);

  const dialog = page.getByRole('dialog');
  await pastResults.getByRole('button').click();
  await waitForText(dialog, 'Zürich');
  await page.goBack();
  await dialog.waitFor({ state: 'hidden' });
  await pastResults.getByRole('button').click();
  await dialog.waitFor();
  await page.reload();
  await waitForText(dialog, 'Zürich');
  expect(await searchInput.inputValue()).toBe('cafe BUDGET');
  await dialog.getByRole('link', { name: 'Show this day' }).click();
  await waitForText(page, 'Budget lunch');
  expect(await searchInput.inputValue()).toBe('');

  // Closing a dialog leaves no history entry, so Back returns to the search.
  const dayUrl = page.url();
  await page.getByText('Budget lunch').click();
  await getButton(dialog, 'Close').click();
  await page.waitForURL(dayUrl);
  await page.goBack();
  await waitForText(dialog, 'Zürich');
  await getButton(dialog, 'Close').click();
  await dialog.waitFor({ state: 'hidden' });
  await searchInput.fill('cafe lunch');
  await waitForText(page, 'Nothing matches');
});

test('shows the days and times of multi-day events and of the repeated hour in every view', async () => {
  const api = await cluster.api.createUserClient();
  const longTitle = 'Quarterly planning with the whole product and design team';
  await api.addAndSyncCalendar(
    createGoogleFeed([
      { uid: 'Trip', start: '2026-10-20T09:00', end: '2026-10-22T17:00' },
      { uid: 'Night', start: '2026-10-22T22:00', end: '2026-10-23T06:00' },
      { uid: 'plan', start: '2026-10-23T10:00', summary: longTitle },
      { uid: 'Backup', start: '2026-10-25T00:30Z', end: '2026-10-25T01:30Z' },
    ]),
  );
  const { page } = await openApp(api);
  await navigateToScreen(page, 'Schedule');
  await page.getByLabel('Go to date').fill('2026-10-23');
  await waitForText(page, 'October 2026');
  await waitForText(page, 'Backup');
  await page.getByText('Backup').click();
  await expectTexts(page.getByRole('definition').first(), ['Sun, 25 Oct 2026, 02:30 CEST–02:30 CET']);
  await page.keyboard.press('Escape');
  await page.getByRole('dialog').waitFor({ state: 'hidden' });

  await selectView(page, 'Week');
  await expectTexts(page.locator('.schedule-timed-event'), [
    'Trip From 9:00',
    'Trip All day',
    'Trip Until 17:00',
    'Night From 22:00',
    'Night Until 6:00',
    `${longTitle} 10:00–11:00`,
    'Backup 02:30 CEST–02:30 CET',
  ]);

  const agendaLines = page.locator('.agenda-day, .occurrence-row');
  const tripText = 'Trip Tue, 20 Oct 2026, 09:00–Thu, 22 Oct 2026, 17:00';
  const nightText = 'Night Thu, 22 Oct 2026, 22:00–Fri, 23 Oct 2026, 06:00';
  const fridayLines = ['Fri 23 Oct', `Until 6:00 ${nightText}`, `10:00–11:00 ${longTitle}`];
  const tuesdayToFridayLines = [
    ...['Tue 20 Oct', `From 9:00 ${tripText}`, 'Wed 21 Oct', `All day ${tripText}`],
    ...['Thu 22 Oct', `Until 17:00 ${tripText}`, `From 22:00 ${nightText}`, ...fridayLines],
  ];
  const sundayLines = ['Sun 25 Oct', '02:30 CEST–02:30 CET Backup'];
  await page.setViewportSize({ width: 390, height: 844 });
  await expectTexts(agendaLines, ['Mon 19 Oct', ...tuesdayToFridayLines, 'Sat 24 Oct', ...sundayLines]);
  const titleBox = await page.getByText(longTitle).boundingBox();
  expect(titleBox.x + titleBox.width).toBeLessThan(390);
  await selectView(page, 'Agenda');
  await expectTexts(agendaLines, [...tuesdayToFridayLines, ...sundayLines]);
  await selectView(page, 'Day');
  await expectTexts(agendaLines, fridayLines);
});

test('mentions a failing calendar, and explains a filter on a deleted calendar', async () => {
  const api = await cluster.api.createUserClient();
  const createNamedFeed = (name: string) =>
    createGoogleFeed([{ uid: `${name} meeting`, start: '2026-03-02T09:00' }], { name });
  const [{ calendar: failingCalendar }, { calendar: deletedCalendar }] = await Promise.all([
    api.addAndSyncCalendar({ url: feedServer.serveFeed(createNamedFeed('Team'), 404).url }),
    api.addAndSyncCalendar(createNamedFeed('Old')),
  ]);
  await api.syncCalendar(failingCalendar.id);
  const { page, navigateToPath } = await openApp(api);
  await navigateToPath(`/app/schedule?date=2026-03-02&calendars=${deletedCalendar.id}`);
  await waitForText(page, 'Old meeting');
  expect(await page.getByText('failing to sync').count()).toBe(0);

  // The calendar is deleted while the page still lists it, so the request for the next month fails.
  await page.route(
    '**/v1/occurrences?*',
    (route) => api.delete(`/v1/calendars/${deletedCalendar.id}`).then(() => route.continue()),
    { times: 1 },
  );
  await getButton(page, 'Next month').click();
  await getButton(page, 'Show all calendars').click();
  await waitForText(page, 'April 2026');
  await page.goBack();
  await waitForText(page, 'a calendar that has been deleted');
  expect(await page.getByRole('main').innerText()).not.toMatch(new RegExp(`${deletedCalendar.id}|Try again`));
  await getButton(page, 'Show all calendars').click();
  await waitForText(page, 'Team meeting');
  await waitForText(page, '“Team” is failing to sync');
  await page.getByRole('link', { name: 'See why' }).click();
  await page.getByRole('dialog', { name: 'Team' }).waitFor();
});

test('the history describes edits by their effect on occurrences', async () => {
  const createWeekly = (uid: string, ruleEnd = ';COUNT=10', time = '11:00'): FeedEvent => ({
    uid,
    start: `2090-01-02T${time}`,
    rrule: `FREQ=WEEKLY${ruleEnd}`,
  });
  const createMovedInstance = (uid: string) => ({
    uid,
    recurrenceId: '2090-01-09T11:00',
    start: '2090-01-10T11:00',
  });
  const listStarts = (count: number) =>
    Array.from({ length: count }, (_, index) => `2090-01-${index + 10}T11:00`);
  const daily = { start: '2090-01-02T11:00', rrule: 'FREQ=DAILY' };
  const createFeed = (events: FeedEvent[], floatingHour: number) =>
    createGoogleFeed(events)
      .replace(/X-WR-TIMEZONE.*\r\n/, '')
      .replace(
        'END:VCALENDAR',
        `BEGIN:VEVENT\r\nUID:f\r\nSUMMARY:Floating\r\nDTSTART:20900102T${floatingHour}0000\r\nDURATION:PT1H\r\nEND:VEVENT\r\n$&`,
      );
  const eventsBefore = [
    { ...createWeekly('Skipped'), exdates: ['2090-01-09T11:00'] },
    { uid: 'Single', start: '2090-01-02T11:00' },
    ...['Instance', 'Returned'].flatMap((uid) => [createWeekly(uid), createMovedInstance(uid)]),
    createWeekly('Cut'),
    createWeekly('Split', ''),
    createWeekly('Rule', ''),
    ...['Eight', 'Twenty'].map((uid) => ({ uid, ...daily })),
  ];
  const eventsAfter = [
    { ...createWeekly('Skipped', ';COUNT=10', '12:00'), exdates: ['2090-01-09T12:00'] },
    { uid: 'Single', start: '2090-01-02T11:00', status: 'CANCELLED' },
    ...['Instance', 'Returned'].map((uid) => createWeekly(uid)),
    { ...createMovedInstance('Instance'), status: 'CANCELLED' },
    createWeekly('Cut', ';COUNT=3'),
    createWeekly('Split', ';UNTIL=20900115T225959Z'),
    { uid: 'Split_R20900116T100000', summary: 'Split', start: '2090-01-16T15:00', rrule: 'FREQ=WEEKLY' },
    createWeekly('Rule', ';INTERVAL=2'),
    { uid: 'Eight', ...daily, exdates: listStarts(8) },
    { uid: 'Twenty', ...daily, exdates: listStarts(20) },
  ];
  const api = await cluster.api.createUserClient();
  const { url } = feedServer.serveFeed(createFeed(eventsBefore, 12), createFeed(eventsAfter, 14));
  const { calendar } = await api.addAndSyncCalendar({ url });
  await api.syncCalendar(calendar.id);
  const { page, navigateToPath } = await openApp(api);
  await navigateToPath(`/app/calendars?open=${calendar.id}`);
  const getItems = (name: string) => page.getByRole('article', { name });
  await getButton(getItems('Twenty'), 'Show all 20').click();

  const expectedPatterns = {
    Skipped:
      /^Moved Skipped 9 occurrences moved: Mon, 2 Jan 2090, 11:00–12:00 → 12:00–13:00 Mon, 16 Jan [^a-z]+ Show all 9$/,
    Floating: /^Moved Floating Moved: Mon, 2 Jan 2090, 12:00–13:00 → 14:00–15:00$/,
    Single: /^Cancelled Single Cancelled: Mon, 2 Jan 2090, 11:00–12:00$/,
    Instance: /^Cancelled Instance Cancelled: Tue, 10 Jan 2090, 11:00–12:00$/,
    Cut: /^Shortened Cut 7 occurrences removed: Mon, 23 Jan 2090(.*2090){6}, 11:00–12:00$/,
    Returned: /^Moved Returned Moved: Tue, 10 Jan 2090, 11:00–12:00 → Mon, 9 Jan 2090, 11:00–12:00$/,
    Eight: /^Cancelled Eight 8 occurrences cancelled:( \w+, 1[0-7] Jan 2090, 11:00–12:00){8}$/,
    Twenty: /^Cancelled Twenty 20 occurrences cancelled:( \w+, \d+ Jan 2090, 11:00–12:00){20} Show fewer$/,
    Split: /^Moved Split Occurrences moved: Mon, 16 Jan 2090, 11:00–12:00 → 15:00–16:00 .* and so on$/,
    Rule: /^Edited Rule Now repeats every 2 weeks \(was every week\) Occurrences removed: Mon, 9 Jan/,
  };
  for (const [name, pattern] of Object.entries(expectedPatterns))
    expect(await getTexts(getItems(name))).toEqual([
      expect.stringMatching(pattern),
      expect.stringMatching(/^Appeared/),
    ]);
});
