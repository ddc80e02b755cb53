// Runs the web app's main flows in Firefox. Requires firefox-esr or firefox on PATH.
import { globSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import {
  ApiClient,
  createGoogleFeed,
  createTempDir,
  startCluster,
  startFeedServer,
  waitUntil,
} from '@calbus/testkit';
import { afterAll, expect, test } from 'vitest';
import { createSignInLink } from '../apps/web/test/browser.ts';
import { launchFirefox } from './firefox.ts';

const tempDir = createTempDir();
const browser = await launchFirefox(tempDir.path);
const [cluster, feedServer] = await Promise.all([startCluster(), startFeedServer()]);
afterAll(async () => {
  await Promise.all([browser.close(), cluster.stop(), feedServer.stop()]);
  await tempDir.remove();
});

const page = await browser.newPage();
page.setDefaultTimeout(60_000);
const pageErrors: string[] = [];
page.on('pageerror', (error) => pageErrors.push(String(error)));
page.on('console', (message) => message.type() === 'error' && pageErrors.push(message.text()));

const DIALOG = '[role=dialog]';
const ACME_CARD = 'section[aria-label=Acme]';

const clickText = (container: string, text: string) =>
  page.locator(`${container} ::-p-text(${text})`).click();
// XPath, because polling for a `::-p-aria` selector starves the page's main thread in Firefox.
const clickButton = (name: string) =>
  page.locator(`::-p-xpath(//button[@aria-label="${name}" or normalize-space()="${name}"])`).click();
const waitForText = (container: string, text: string) =>
  page.locator(`${container} ::-p-text(${text})`).wait();
const waitForDialogToClose = () => page.waitForSelector(DIALOG, { hidden: true });
const submitDialog = () => page.locator(`${DIALOG} button[type=submit]`).click();

/** Inserts `text` at once. Puppeteer's `fill` sends a BiDi action for each key. */
async function fillField(label: string, text: string): Promise<void> {
  await page.locator(`::-p-xpath(//input[@id=//label[normalize-space(text())="${label}"]/@for])`).click();
  await page.evaluate((text) => document.execCommand('insertText', false, text), text);
}

test('signs in, adds calendars, assigns, downloads and locks a timesheet, and creates a token', async () => {
  const api = await cluster.api.createUserClient();
  await api.put('/v1/timesheet/settings', {
    timeZone: 'Europe/Copenhagen',
    clients: [{ name: 'Acme', currency: 'EUR', rates: [{ hourly: '100' }] }],
  });
  await page.goto(await createSignInLink(api));

  const siteWork = {
    uid: 'site',
    summary: 'Site work',
    start: '2026-03-02T09:00',
    rrule: 'FREQ=WEEKLY;COUNT=4',
  };
  const { url } = feedServer.serveFeed(createGoogleFeed([siteWork], { name: 'Work' }));
  await fillField('Calendar link', url);
  await page.keyboard.press('Enter');
  await waitForText('table', 'In sync');

  const filePath = join(tempDir.path, 'travel.ics');
  const trip = { uid: 'trip', summary: 'Trip', start: '2026-03-03T09:00' };
  writeFileSync(filePath, createGoogleFeed([trip], { name: 'Travel' }));
  await clickButton('Add a calendar');
  await (await page.waitForSelector(`${DIALOG} input[type=file]`)).uploadFile(filePath);
  await waitForDialogToClose();
  await waitForText('table', 'Travel');

  await page.goto(`${api.url}/app/schedule?date=2026-03-02`);
  await waitForText('main', 'Trip');
  await clickText('main', 'Site work');
  await waitForText(DIALOG, 'Site work');

  await page.goto(`${api.url}/app/timesheet?from=2026-03-01`);
  await clickButton('Assign Site work');
  await fillField('Client', 'Acme');
  await page.keyboard.press('Tab');
  await submitDialog();
  await waitForDialogToClose();
  await waitForText(ACME_CARD, '400');

  for (const [format, expectedPrefix] of Object.entries({ PDF: '%PDF', CSV: '\uFEFF' })) {
    await clickButton('Download');
    await clickText('[role=menu]', format);
    const pattern = join(tempDir.path, `*2026-03*.${format.toLowerCase()}`);
    await waitUntil(
      () => globSync(pattern).some((path) => readFileSync(path, 'utf8').startsWith(expectedPrefix)),
      {
        description: `the ${format} download`,
      },
    );
  }

  await clickText(ACME_CARD, 'Lock');
  await submitDialog();
  await waitForDialogToClose();
  await waitForText(ACME_CARD, 'Locked');
  expect(await api.listAllItems('/v1/timesheet/locks')).toMatchObject([{ total: { amount: '400.00' } }]);

  await clickText('nav', 'Clients and rules');
  await waitForText('main', 'Site work');
  await clickText('nav', 'Operations');
  await waitForText('main', 'Travel');

  await clickText('nav', 'Settings');
  await clickButton('Create a token');
  await fillField('Name', 'Firefox');
  await submitDialog();
  const token = await page
    .locator(`${DIALOG} .secret`)
    .map(({ textContent }) => textContent)
    .wait();
  expect((await new ApiClient(api.url, token).get('/v1/me')).status).toBe(200);
  await clickButton('Done');
  await waitForDialogToClose();

  await clickButton('Sign out');
  await fillField('Token', token);
  await page.keyboard.press('Enter');
  await waitForText('nav', 'Settings');
  expect(pageErrors).toEqual([]);
});
