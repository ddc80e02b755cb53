import {
  createGoogleFeed,
  createLatch,
  createZipArchive,
  startCluster,
  startFeedServer,
} from '@calbus/testkit';
import { afterAll, expect, test } from 'vitest';
import { launchBrowser } from './browser.ts';
import { MARCH_EVENTS } from './march-events.ts';
import {
  expectAccessible,
  getButton,
  navigateToScreen,
  submitDialog,
  trackSessions,
  waitForText,
} from './page-helpers.ts';

const JAEGER_URL = 'http://127.0.0.1:16686';

const browser = await launchBrowser();
const feedServer = await startFeedServer();
const cluster = await startCluster({
  schedulers: 0,
  env: { CALBUS_JAEGER_URL: JAEGER_URL, OTEL_EXPORTER_OTLP_TRACES_ENDPOINT: feedServer.serveFeed(200).url },
});
afterAll(() => Promise.all([browser.close(), cluster.stop(), feedServer.stop()]));

const { openApp } = trackSessions(browser);

test('shows the error of a failing calendar, retries, renames and deletes it, and uploads a file', async () => {
  const api = await cluster.api.createUserClient();
  const feed = feedServer.serveFeed('<html>Sign in</html>');
  const { page } = await openApp(api);
  await page.getByLabel('Calendar link').fill(feed.url);
  await getButton(page, 'Add').click();
  await waitForText(page, 'This is not a calendar: it looks like a web page');

  feed.setResponses({ body: createGoogleFeed(MARCH_EVENTS), latch: createLatch() });
  await navigateToScreen(page, 'Operations');
  await getButton(page, 'Retry').click();
  await waitForText(page.getByRole('group', { name: 'Manual queue' }), '1 running');
  await expectAccessible(page);
  await getButton(page, 'Cancel').click();
  await waitForText(page, 'Cancelled');
  const [{ traceId }] = await api.listAllItems('/v1/jobs');
  expect(await page.getByRole('link', { name: 'Trace' }).first().getAttribute('href')).toBe(
    `${JAEGER_URL}/trace/${traceId}`,
  );

  await navigateToScreen(page, 'Calendars');
  await page.getByRole('button', { name: 'More for' }).click();
  await page.getByRole('menuitem', { name: 'Edit' }).click();
  await page.getByLabel('Name', { exact: true }).fill('Old portal');
  await submitDialog(page, 'Save');
  await getButton(page, 'More for Old portal').click();
  await page.getByRole('menuitem', { name: 'Delete' }).click();
  await getButton(page.getByRole('dialog'), 'Delete').click();

  const buffer = Buffer.from(createGoogleFeed(MARCH_EVENTS, { name: 'From a file' }));
  await page
    .locator('input[type=file]')
    .setInputFiles({ name: 'work.ics', mimeType: 'text/calendar', buffer });
  await waitForText(page.getByRole('row', { name: 'From a file' }), 'In sync');
});

test('a rejected file adds no calendar, and a zip archive adds each of its calendars', async () => {
  const { page } = await openApp(await cluster.api.createUserClient());
  const uploadFile = (buffer: Buffer) =>
    page
      .locator('input[type=file]')
      .setInputFiles({ name: 'takeout.zip', mimeType: 'application/zip', buffer });
  await uploadFile(createZipArchive({ 'Takeout/Mail/All.mbox': '' }));
  await waitForText(page, 'The zip archive contains no .ics file.');
  const names = ['Office', 'Family'];
  const files = names.map((name) => [
    `Takeout/Calendar/${name}.ics`,
    createGoogleFeed(MARCH_EVENTS, { name }),
  ]);
  await uploadFile(createZipArchive(Object.fromEntries(files)));
  for (const name of names) await waitForText(page.getByRole('row', { name }), 'In sync');
  expect(await page.getByRole('button', { name: 'More for' }).count()).toBe(2);
});

test('the calendar form requires username and password together', async () => {
  const api = await cluster.api.createUserClient();
  const feed = feedServer.serveFeed(createGoogleFeed(MARCH_EVENTS));
  const { calendar } = await api.addAndSyncCalendar({
    url: feed.url,
    auth: { username: 'ann', password: 'old' },
  });
  const { page } = await openApp(api);
  await page.getByRole('button', { name: 'More for' }).click();
  await page.getByRole('menuitem', { name: 'Edit' }).click();
  const [username, password] = ['Username', 'Password'].map((name) => page.getByLabel(name, { exact: true }));
  await password.fill('new');
  await getButton(page, 'Save').click();
  await waitForText(page, 'Give the username too');
  await password.fill('');
  await username.fill('ann');
  await getButton(page, 'Save').click();
  await waitForText(page, 'Give the password too');
  await password.fill('new');
  await submitDialog(page, 'Save');
  await api.syncCalendar(calendar.id);
  expect(feed.requests.at(-1).headers.authorization).toBe(`Basic ${btoa('ann:new')}`);
});
