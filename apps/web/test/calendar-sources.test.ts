import { createGoogleFeed, createZipArchive, startCluster, startFeedServer } from '@calbus/testkit';
import { afterAll, expect, test } from 'vitest';
import { launchBrowser } from './browser.ts';
import { dropFiles, getCalendarRow, openMenuItem } from './calendar-helpers.ts';
import { MARCH_EVENTS } from './march-events.ts';
import {
  expectAccessible,
  getButton,
  navigateToScreen,
  submitDialog,
  trackSessions,
  waitForText,
} from './page-helpers.ts';

const [browser, cluster, feedServer, otherPortServer] = await Promise.all([
  launchBrowser(),
  startCluster({ schedulers: 0 }),
  startFeedServer(),
  startFeedServer(),
]);
afterAll(() => Promise.all([browser.close(), cluster.stop(), feedServer.stop(), otherPortServer.stop()]));

const { openApp } = trackSessions(browser);

const FEED = createGoogleFeed(MARCH_EVENTS);
const EMPTY_FEED = createGoogleFeed([]);
const createNamelessFeed = (uid: string) =>
  createGoogleFeed([{ uid, start: '2026-03-02T09:00' }]).replace(/X-WR-CALNAME.*\r\n/, '');

test('adds every dropped file under its own name, and reports duplicates and invalid files', async () => {
  const api = await cluster.api.createUserClient();
  const { page } = await openApp(api);
  const dialog = page.getByRole('dialog');
  await dropFiles(page, [
    ['gym.ics', createNamelessFeed('a')],
    ['notes.ics', 'Buy milk'],
    ['gym.ics', createNamelessFeed('b')],
    ['copy.ics', createNamelessFeed('a')],
    ['export.zip', createZipArchive({ 'a.ics': createNamelessFeed('a'), 'work.ics': FEED })],
  ]);
  await getButton(dialog, 'Done').waitFor();
  expect(await dialog.getByRole('alert').allInnerTexts()).toEqual([
    'gym.ics: Added as “gym”.',
    expect.stringMatching(/^notes.ics: This is not a calendar: .* Export the calendar again/),
    'gym.ics: Added as “gym (2)”.',
    'copy.ics: You have added this file already, as “gym”.',
    'export.zip: Added as “Work”. Skipped 1 calendar that you have added already.',
  ]);
  await getButton(dialog, 'Done').click();
  for (const name of ['gym', 'gym (2)', 'Work']) await waitForText(getCalendarRow(page, name), 'In sync');
  expect(await api.listAllItems('/v1/calendars')).toHaveLength(3);
});

test('replacing a file reports an invalid or empty one, and remains possible after a mistyped link', async () => {
  const api = await cluster.api.createUserClient();
  const { calendar } = await api.addAndSyncCalendar(FEED);
  const getCalendar = async () => (await api.get(`/v1/calendars/${calendar.id}`)).body.calendar;
  const { page } = await openApp(api);
  const row = getCalendarRow(page, 'Work');

  const dialog = await openMenuItem(page, 'Work', 'Upload a newer file');
  await dropFiles(dialog, [
    ['a.ics', FEED],
    ['b.ics', FEED],
  ]);
  await waitForText(dialog, 'A calendar has one file.');
  await dropFiles(dialog, [['page.ics', '<html>']]);
  await waitForText(dialog, 'This is not a calendar');
  expect(await getCalendar()).toMatchObject({ eventCount: 3, lastError: null });
  await dropFiles(dialog, [['empty.ics', EMPTY_FEED]]);
  await waitForText(dialog, 'had 3 events and now has none');
  await waitForText(row, 'press “It really is empty”');
  expect(await page.getByText('acceptEmpty').count()).toBe(0);
  await getButton(dialog, 'Keep the current events').click();
  await waitForText(row, 'In sync');
  expect(await getCalendar()).toMatchObject({ eventCount: 3 });

  await api.put(`/v1/calendars/${calendar.id}/feed`, EMPTY_FEED);
  await getButton(page, 'Work').click();
  await getButton(dialog, 'It really is empty').click();
  await waitForText(dialog, 'In sync');
  expect(await getCalendar()).toMatchObject({ eventCount: 0 });
  await getButton(dialog, 'Close').click();

  await openMenuItem(page, 'Work', 'Edit');
  await dialog.getByLabel('New link').fill(feedServer.serveFeed(404).url);
  await submitDialog(page, 'Save');
  await waitForText(row, 'The link may be mistyped');
  await openMenuItem(page, 'Work', 'Upload a newer file');
  await dropFiles(dialog, [['work.ics', FEED]]);
  await dialog.waitFor({ state: 'hidden' });
  expect(await getCalendar()).toMatchObject({ url: null, eventCount: 3, lastError: null });

  await openMenuItem(page, 'Work', 'Upload a newer file');
  await dropFiles(dialog, [['empty.ics', EMPTY_FEED]]);
  await getButton(dialog, 'It really is empty').click();
  await dialog.waitFor({ state: 'hidden' });
  expect(await getCalendar()).toMatchObject({ eventCount: 0, lastError: null });
});

test('each error of a link names the field that repairs it, and the form says what happens to credentials', async () => {
  const api = await cluster.api.createUserClient();
  const feed = feedServer.serveFeed(401);
  await api.addAndSyncCalendar({ url: feed.url, name: 'Portal' });
  const { page } = await openApp(api);
  const [row, dialog] = [getCalendarRow(page, 'Portal'), page.getByRole('dialog')];
  const [username, password] = ['Username', 'Password'].map((name) => page.getByLabel(name, { exact: true }));
  const authorization = `Basic ${btoa('ann:secret')}`;

  await navigateToScreen(page, 'Operations');
  await waitForText(page, '401 Unauthorized. The link needs a sign-in.');
  await navigateToScreen(page, 'Calendars');
  await getButton(page, 'Portal').click();
  expect(await dialog.getByRole('alert').innerText()).toMatch(/401 Unauthorized.*Username and Password\.\n/);
  await getButton(dialog, 'Edit the calendar').click();
  await username.fill('ann');
  await password.fill('secret');
  feed.setResponses(403);
  await submitDialog(page, 'Save');
  await waitForText(row, 'beside User agent');
  expect(await row.innerText()).not.toMatch(/userAgent|reset/);

  await openMenuItem(page, 'Portal', 'Edit');
  expect(await password.getAttribute('placeholder')).toBe('Unchanged');
  await getButton(dialog, 'Use this browser’s').click();
  await expectAccessible(page);
  feed.setResponses(404);
  await submitDialog(page, 'Save');
  await waitForText(row, 'may have been reset');
  expect(feed.requests.at(-1).headers).toMatchObject({
    authorization,
    'user-agent': await page.evaluate('navigator.userAgent'),
  });

  await openMenuItem(page, 'Portal', 'Edit');
  await dialog.getByLabel('New link').fill(otherPortServer.url);
  await waitForText(dialog, 'the saved username and password will be removed');
  expect(await password.getAttribute('placeholder')).toBe('None');
  await dialog.getByLabel('New link').fill(feed.url);
  feed.setResponses(FEED);
  await submitDialog(page, 'Save');
  await waitForText(row, 'In sync');
  expect(feed.requests.at(-1).headers).toMatchObject({ authorization });

  await getButton(page, 'Add a calendar').click();
  await dialog.getByLabel('Calendar link').fill(feed.url);
  await getButton(dialog, 'Add').click();
  await waitForText(dialog, 'You have added this link already, as “Portal”.');
  await getButton(dialog, 'Close').click();

  await openMenuItem(page, 'Portal', 'Edit');
  await dialog.getByLabel('Remove the saved username and password').check();
  feed.setResponses(401);
  await submitDialog(page, 'Save');
  await waitForText(row, 'The link needs a sign-in.');
  expect(feed.requests.at(-1).headers.authorization).toBeUndefined();
});
