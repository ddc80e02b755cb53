import {
  type ApiClient,
  createGoogleFeed,
  createOutlookFeed,
  type FeedEvent,
  startCluster,
  startFeedServer,
} from '@calbus/testkit';
import type { Page } from 'playwright-core';
import { afterAll, expect, test } from 'vitest';
import { launchBrowser } from './browser.ts';
import {
  expectAccessible,
  getButton,
  getCard,
  navigateToScreen,
  POLL_OPTIONS,
  submitDialog,
  trackSessions,
  waitForText,
} from './page-helpers.ts';

const browser = await launchBrowser();
const feedServer = await startFeedServer();
const cluster = await startCluster({ schedulers: 0 });
afterAll(() => Promise.all([browser.close(), cluster.stop(), feedServer.stop()]));

const { openApp } = trackSessions(browser);

const SETTINGS_PATH = '/v1/timesheet/settings';
const MARCH_PATH = '/app/timesheet?from=2026-03-01';
const ACME = { name: 'Acme', currency: 'EUR', rates: [{ hourly: '100.00' }] };

const getSettings = async (api: ApiClient) => (await api.get(SETTINGS_PATH)).body;
const getGroup = (page: Page, name: string) => page.getByRole('group', { name });
const getFocusedLabel = (page: Page) => page.evaluate('document.activeElement.ariaLabel');

/** Creates a user who has the client `ACME` and one feed of `events`. */
async function createUser(events: FeedEvent[]) {
  const api = await cluster.api.createUserClient();
  await api.put(SETTINGS_PATH, { clients: [ACME] });
  const feed = feedServer.serveFeed(createGoogleFeed(events));
  const { calendar } = await api.addAndSyncCalendar({ url: feed.url });
  return { api, feed, calendarId: calendar.id };
}

test('review items are settled by keyboard, undone, and reported by the lock dialog', async () => {
  const { api } = await createUser([
    { uid: 'maybe', start: '2026-03-02T09:00', summary: '[Acme] Lunch talk', status: 'TENTATIVE' },
    { uid: 'fair', start: '2026-03-09T09:00', end: '2026-03-10T15:00', summary: '[Acme] Fair' },
    { uid: 'trip', start: '2026-03-16T09:00', end: '2026-03-18T17:00', summary: '[Acme] Trip' },
    { uid: 'audit', start: '2026-03-20T09:00', summary: '[Globex] Audit' },
  ]);
  const { page, navigateToPath } = await openApp(api);
  await navigateToPath(MARCH_PATH);
  const [review, acmeCard] = [getCard(page, 'Review'), getCard(page, 'Acme')];
  await waitForText(acmeCard, '€8,700.00');
  expect(await review.locator('h3').allInnerTexts()).toEqual([
    'Longer than 24 hours',
    'No rate',
    'Tentative',
  ]);
  await waitForText(review, 'Mon 16 Mar · Acme · 56.00 h · In the total');
  await expectAccessible(page);

  await getButton(acmeCard, 'Lock as invoiced').click();
  await waitForText(page.getByRole('dialog'), '2 review items are still open');
  await expectAccessible(page);
  await getButton(page, 'Review first').click();
  await page.getByRole('dialog').waitFor({ state: 'hidden' });
  await expect.poll(() => getFocusedLabel(page), POLL_OPTIONS).toBe('Review');

  await getButton(page, 'Don’t bill: Fair, Mon 9 Mar').press('Enter');
  await waitForText(acmeCard, '€5,700.00');
  await expect.poll(() => getFocusedLabel(page), POLL_OPTIONS).toBe('Don’t bill: Trip, Mon 16 Mar');
  await page.keyboard.press('Enter');
  await waitForText(acmeCard, '€100.00');
  await page.getByRole('tab', { name: 'Left out' }).click();
  await getButton(page.getByRole('row', { name: 'Fair' }), 'Count it').click();
  await waitForText(acmeCard, '€3,100.00');
  await getButton(page, 'Show settled (2)').click();
  await waitForText(review, 'You chose not to bill it · Not in the total');
  await getButton(page, 'Undo: Trip, Mon 16 Mar').click();
  await waitForText(acmeCard, '€8,700.00');
  await getButton(page, 'Back to open items').click();

  await getButton(review, 'Set a rate for Globex').click();
  await page.getByLabel('Hourly rate').fill('50');
  await submitDialog(page, 'Save');
  await waitForText(getCard(page, 'Globex'), '€50.00');
  await getButton(acmeCard, 'Lock as invoiced').click();
  await submitDialog(page, 'Lock anyway');
  await getButton(acmeCard, 'Locked').waitFor();

  // An item that opens after the dialog does causes a 409, and the dialog then offers `acknowledge`.
  await getButton(getCard(page, 'Globex'), 'Lock as invoiced').click();
  await getButton(page.getByRole('dialog'), 'Lock').waitFor();
  await page.route('**/v1/timesheet/locks', async (route) => {
    await api.put(SETTINGS_PATH, { clients: [ACME] });
    await route.continue();
  });
  await getButton(page.getByRole('dialog'), 'Lock').click();
  await waitForText(page, 'Not locked: something new needs your review');
  await getButton(page, 'Lock anyway').waitFor();
});

test('a difference from a lock becomes a negative correction, and moved time is not billed again', async () => {
  const workshop = {
    uid: 'workshop',
    start: '2026-03-02T09:00',
    end: '2026-03-02T11:00',
    summary: '[Acme] Workshop',
  };
  const call = {
    uid: 'call',
    start: '2026-03-03T09:00',
    summary: '[Acme] Call',
    extraLines: ['CLASS:PRIVATE'],
  };
  const { api, feed, calendarId } = await createUser([workshop, call]);
  await api.post('/v1/timesheet/locks', { client: 'Acme', from: '2026-03-01', to: '2026-04-01' });
  feed.setResponses(
    createGoogleFeed([
      { ...workshop, end: '2026-03-02T10:30' },
      { ...call, start: '2026-04-07T09:00' },
    ]),
  );
  await api.syncCalendar(calendarId);
  const { page, navigateToPath } = await openApp(api);
  await navigateToPath(MARCH_PATH);
  await page.getByRole('tab', { name: 'Since locking' }).click();
  await waitForText(page.getByRole('row', { name: 'Call' }), 'Nothing to carry forward');
  await waitForText(page.getByRole('row', { name: 'Call' }), '→ Tue 7 Apr');
  await waitForText(page, '-1.50 h · -€150.00, including 1.00 h that moved to another period');
  await waitForText(page.getByRole('row', { name: 'Workshop' }), 'Waiting for you under Review');
  await getButton(page, 'Carry forward: Workshop, 2 Mar 2026').click();
  await waitForText(page.getByRole('row', { name: 'Workshop' }), 'Carried forward');

  await getButton(page, 'Next month').click();
  await waitForText(getCard(page, 'Acme'), '-€50.00');
  expect(await page.getByText('To invoice').locator('+ div').innerText()).toBe('-€50.00');
  const correctionRow = page.getByRole('row', { name: 'Correction for 2 Mar 2026' });
  await waitForText(correctionRow, '-0.50');
  await waitForText(page.getByRole('row', { name: 'Private' }), '1.00 h already billed');
  expect(await correctionRow.getByRole('button').count()).toBe(1);
  await expectAccessible(page);
  await getButton(correctionRow, 'Undo the correction for Workshop').click();
  await waitForText(getGroup(page, 'Changed after you locked'), '-0.50 h · Not in the total');
});

test('2,000 review items are paginated on a mobile viewport, and settled in bulk', async () => {
  const { api } = await createUser(
    Array.from({ length: 80 }, (_, index) => ({
      uid: `e${index}`,
      start: '2026-03-02T09:00',
      summary: `[Acme] Shift ${index}`,
      status: 'TENTATIVE',
      rrule: 'FREQ=DAILY;COUNT=25',
    })),
  );
  const { page, navigateToPath } = await openApp(api, {
    colorScheme: 'dark',
    viewport: { width: 390, height: 800 },
  });
  await navigateToPath(MARCH_PATH);
  const group = getGroup(page, 'Tentative');
  await getButton(group, 'Show all 2,000: Tentative').click();
  await waitForText(group, '1–25 of 2,000');
  expect(await group.getByRole('listitem').count()).toBe(25);
  expect(await page.evaluate('document.documentElement.scrollWidth')).toBeLessThanOrEqual(390);
  await getButton(group, 'Bill none: Tentative, 2,000 items').click();
  await waitForText(page, 'No time in this period');
  await getButton(page, 'Show settled (2,000)').click();
  await expectAccessible(page);
  await getButton(group, 'Undo all: Tentative, 2,000 items').click();
  await waitForText(getCard(page, 'Acme'), '€2,500.00');
});

test('a rename keeps the client ID, and each settings write preserves a concurrent write', async () => {
  const api = await cluster.api.createUserClient();
  const substringRule = { match: { title: 'plan ' }, client: 'Acme', billable: true };
  await api.put(SETTINGS_PATH, { clients: [ACME], rules: [substringRule] });
  const [{ id: clientId }] = (await getSettings(api)).clients;
  const { page, navigateToPath } = await openApp(api);
  await navigateToPath('/app/billing');

  /** Writes `createPatch` between the page's next read of the settings and its write, which then fails with 412. */
  const injectConcurrentWrite = (
    createPatch: (settings: { clients: object[]; rules: object[] }) => object,
  ) => {
    let isInjected = false;
    return page.route(`**${SETTINGS_PATH}`, async (route) => {
      if (route.request().method() === 'PUT' && !isInjected) {
        isInjected = true;
        const settings = await getSettings(api);
        await api.put(SETTINGS_PATH, { ...settings, ...createPatch(settings) });
      }
      await route.continue();
    });
  };

  await injectConcurrentWrite(({ clients: [client] }) => ({
    clients: [{ name: 'Globex' }, { ...client, rates: [{ hourly: '110.00' }] }],
  }));
  await getButton(page, 'Edit Acme').click();
  await page.getByRole('dialog').getByLabel('Name').fill('Acme Ltd');
  await submitDialog(page, 'Save');
  await waitForText(page, '€110.00 an hour · Also tagged [Acme]');

  const wordRule = { match: { titleWords: 'ING' }, client: 'Globex' };
  await injectConcurrentWrite(({ rules }) => ({ rules: [wordRule, ...rules] }));
  await getButton(page.getByRole('row', { name: 'the title contains “plan' }), 'Edit this rule').click();
  await page.getByRole('dialog').getByPlaceholder('Optional').fill('Site');
  await expectAccessible(page);
  await submitDialog(page, 'Save');
  await waitForText(page, 'the title has the word “ING”');

  await injectConcurrentWrite(() => ({ author: 'Example Consulting', ignoredTags: ['Gym'] }));
  await page.getByLabel('Fri', { exact: true }).uncheck();
  await page.getByRole('combobox', { name: 'Tags that are not clients' }).fill('[Lunch]');
  await page.keyboard.press('Enter');
  await expectAccessible(page);
  await getButton(page, 'Save preferences').click();
  await waitForText(page, 'Your preferences are saved');
  const settings = await getSettings(api);
  expect(settings).toMatchObject({
    author: 'Example Consulting',
    workingDays: ['mon', 'tue', 'wed', 'thu'],
    ignoredTags: ['Gym', 'Lunch'],
    clients: [{ name: 'Globex' }, { id: clientId, name: 'Acme Ltd', aliases: ['Acme'] }],
    rules: [wordRule, { ...substringRule, client: 'Acme Ltd', project: 'Site' }],
  });
  expect(settings.timeZone).toBeUndefined();
});

test('assigns by whole words, ignores a tag, and sets timeZone and keepPast only on request', async () => {
  const api = await cluster.api.createUserClient();
  await api.put(SETTINGS_PATH, { clients: [ACME] });
  const events = ['ING', 'Call with ING', 'Sprint planning', '[Gym] Legs'].map((summary, index) => ({
    uid: `e${index}`,
    start: `2026-03-0${index + 2}T09:00`,
    summary,
  }));
  await api.addAndSyncCalendar({ url: feedServer.serveFeed(createOutlookFeed(events)).url });
  const { page, navigateToPath } = await openApp(api);
  await navigateToPath(MARCH_PATH);
  await getButton(page, 'Use Europe/Copenhagen').click();
  await waitForText(page, 'in Europe/Copenhagen time');

  await getButton(page, 'Assign ING').click();
  await page.getByRole('dialog').getByPlaceholder('Pick or type').fill('Acme');
  await waitForText(page, '2 entries change');
  await submitDialog(page, 'Save');
  await waitForText(getCard(page, 'Acme'), '€200.00');
  await getButton(getCard(page, 'Gym'), 'Not a client').click();
  await getButton(page, 'Assign [Gym] Legs').waitFor();

  await navigateToScreen(page, 'Calendars');
  for (const keepPast of [undefined, true]) {
    await page.getByRole('button', { name: 'More for' }).click();
    await page.getByRole('menuitem', { name: 'Edit' }).click();
    if (keepPast) {
      await page.getByRole('combobox', { name: 'This feed drops old events' }).click();
      await page.getByRole('option', { name: 'Yes' }).click();
    }
    await page.getByLabel('Name', { exact: true }).fill(`Work ${keepPast}`);
    const [request] = await Promise.all([
      page.waitForRequest((candidate) => candidate.method() === 'PATCH'),
      submitDialog(page, 'Save'),
    ]);
    expect(request.postDataJSON().keepPast).toBe(keepPast);
  }
});

test('a rule leaves out free time, and the schedule links only to safe URLs', async () => {
  const extraLines = ['CONFERENCE;LABEL=Video:https://meet.example.com/a', 'URL:javascript:alert(1)'];
  const { api } = await createUser([
    { uid: 'free', start: '2026-03-02T09:00', summary: 'Acme webinar', transparent: true, extraLines },
  ]);
  const { page, navigateToPath } = await openApp(api);
  await navigateToScreen(page, 'Clients and rules');
  await getButton(page, 'Add a rule').click();
  await page.getByRole('combobox', { name: 'Shown as' }).click();
  await page.getByRole('option', { name: 'Free' }).click();
  await page.getByLabel('Leave it out of the timesheet').check();
  await submitDialog(page, 'Save');
  await waitForText(page, 'When it is shown as free');
  expect((await getSettings(api)).rules).toEqual([{ match: { showAs: 'free' }, excluded: true }]);

  await navigateToPath('/app/schedule?date=2026-03-02');
  await page.getByText('Acme webinar').click();
  const dialog = page.getByRole('dialog');
  await waitForText(dialog, 'javascript:alert(1)');
  expect(await dialog.locator('a[target]').allInnerTexts()).toEqual(['https://meet.example.com/a']);
  await expectAccessible(page);
});
