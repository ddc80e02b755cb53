import { createGoogleFeed, startCluster, startFeedServer } from '@calbus/testkit';
import type { Locator, Page, Route } from 'playwright-core';
import { afterAll, expect, test } from 'vitest';
import { launchBrowser } from './browser.ts';
import { MARCH_EVENTS } from './march-events.ts';
import {
  expectAccessible,
  getButton,
  navigateToScreen,
  POLL_OPTIONS,
  pushUrl,
  submitDialog,
  trackSessions,
  waitForText,
} from './page-helpers.ts';

const browser = await launchBrowser();
const [cluster, feedServer] = await Promise.all([startCluster(), startFeedServer()]);
afterAll(() => Promise.all([browser.close(), cluster.stop(), feedServer.stop()]));

const { openApp } = trackSessions(browser);

/** Clicks twice before the page can render. */
const clickTwice = (button: Locator) =>
  button.evaluate((element) => {
    element.click();
    element.click();
  });

/** Handles the next write to `path` with `handleRoute`, while `submit` runs. */
async function interceptWrite(
  page: Page,
  path: string,
  handleRoute: (route: Route) => Promise<void>,
  submit: () => Promise<unknown>,
) {
  const { promise, resolve } = Promise.withResolvers<void>();
  await page.route(`**${path}`, (route) =>
    route.request().method() === 'GET' ? route.continue() : handleRoute(route).then(resolve),
  );
  await Promise.all([submit(), promise]);
  await page.unroute(`**${path}`);
}

async function dropResponse(route: Route): Promise<void> {
  await route.fetch();
  await route.abort('connectionreset');
}

test('a repeated submit has one effect, and a deliberate one is a new request', async () => {
  const api = await cluster.api.createUserClient();
  const { page } = await openApp(api);
  await clickTwice(getButton(page, 'Try the sample calendar'));
  await page.waitForURL('**/app/timesheet*');
  expect(await api.listAllItems('/v1/calendars')).toHaveLength(1);

  await pushUrl(page, '/app/timesheet?from=2020-03-01');
  const dialog = page.getByRole('dialog');
  const listTitles = async () =>
    (await api.get('/v1/timesheet', { from: '2020-03-01', to: '2020-04-01' })).body.entries
      .map(({ title }) => title)
      .sort();
  async function openEntryForm(title: string): Promise<void> {
    await getButton(page, 'Add time').click();
    await dialog.getByLabel('What you did').fill(title);
  }
  async function submitWithoutResponse(): Promise<void> {
    await interceptWrite(page, '/v1/timesheet/entries', dropResponse, () =>
      getButton(dialog, 'Save').click(),
    );
    await waitForText(dialog, 'The connection to calbus failed');
  }

  await openEntryForm('A');
  await submitWithoutResponse();
  await submitDialog(page, 'Save');
  expect(await listTitles()).toEqual(['A']);

  await openEntryForm('A');
  await submitWithoutResponse();
  await dialog.getByLabel('What you did').fill('B');
  await submitDialog(page, 'Save');
  expect(await listTitles()).toEqual(['A', 'A', 'B']);

  await openEntryForm('A');
  await clickTwice(getButton(dialog, 'Save'));
  await dialog.waitFor({ state: 'hidden' });
  expect(await listTitles()).toEqual(['A', 'A', 'A', 'B']);

  await api.post('/v1/tokens', { name: 'Twice' });
  const { id: revokedTokenId } = (await api.post('/v1/tokens', { name: 'Elsewhere' })).body;
  await navigateToScreen(page, 'Settings');
  await getButton(page, 'Revoke Twice').click();
  await clickTwice(getButton(dialog, 'Revoke'));
  await getButton(page, 'Revoke Twice').waitFor({ state: 'detached' });
  await getButton(page, 'Revoke Elsewhere').click();
  const revokeFirst = async (route: Route) => {
    await api.delete(`/v1/tokens/${revokedTokenId}`);
    await route.continue();
  };
  await interceptWrite(page, '/v1/tokens/*', revokeFirst, () => getButton(dialog, 'Revoke').click());
  await getButton(page, 'Revoke Elsewhere').waitFor({ state: 'detached' });
  expect(await page.getByRole('alert').count()).toBe(0);
});

test('a validation error appears at its field, or else names the field by its label', async () => {
  const api = await cluster.api.createUserClient();
  await api.addAndSyncCalendar({
    url: feedServer.serveFeed(createGoogleFeed(MARCH_EVENTS)).url,
    name: 'Work',
  });
  const { page } = await openApp(api);
  const dialog = page.getByRole('dialog');
  // The invalid values are added in transit, so that a form's own validation cannot preempt the gateway's.
  const addFields = (fields: object) => (route: Route) =>
    route.continue({ postData: { ...route.request().postDataJSON(), ...fields } });

  await interceptWrite(page, '/refresh', addFields({ url: 1 }), () =>
    getButton(page, 'Refresh Work').click(),
  );
  await waitForText(page.getByRole('alert'), 'Link must be text.');

  await navigateToScreen(page, 'Settings');
  await getButton(page, 'Create a token').click();
  await dialog.getByLabel('Name').fill('Script');
  await interceptWrite(page, '/v1/tokens', addFields({ name: 'x'.repeat(501), userId: 1 }), () =>
    getButton(dialog, 'Create').click(),
  );
  await dialog.locator('[data-path=name][aria-invalid=true]:focus').waitFor();
  await dialog.getByText('Must have at most 500 characters', { exact: true }).waitFor();
  await dialog.getByRole('alert').getByText('User must be text.', { exact: true }).waitFor();
  await getButton(dialog, 'Cancel').click();

  await navigateToScreen(page, 'Clients and rules');
  await getButton(page, 'Add a client').click();
  await dialog.getByLabel('Name').fill('Acme');
  await dialog.getByPlaceholder('EUR, USD').fill('QQQ');
  await page.keyboard.press('Enter');
  await dialog.locator('[data-path=currency][aria-invalid=true]').waitFor();
  expect(await dialog.innerText()).not.toContain('clients.0');
});

test('on a phone, a tap expands clipped text, and the API reference has the socket, errors and an empty state', async () => {
  const api = await cluster.api.createUserClient();
  const longName = 'A token whose name is much too long for one line of a table on a phone';
  await api.post('/v1/tokens', { name: longName });
  await api.addAndSyncCalendar(createGoogleFeed(MARCH_EVENTS, { name: longName }));
  const { page } = await openApp(api, {
    viewport: { width: 390, height: 800 },
    hasTouch: true,
  });
  const text = page.getByText(longName, { exact: true }).first();
  const isClipped = () => text.evaluate(({ scrollWidth, clientWidth }) => scrollWidth > clientWidth);
  // A tap opens the calendar, so its name wraps.
  expect(await isClipped()).toBe(false);

  await pushUrl(page, '/app/settings');
  await page.getByRole('table', { name: 'Tokens' }).waitFor();
  expect(await isClipped()).toBe(true);
  await text.tap();
  await expect.poll(isClipped, POLL_OPTIONS).toBe(false);
  expect(await page.evaluate('document.documentElement.scrollWidth')).toBeLessThanOrEqual(390);

  await page.getByRole('tab', { name: 'API reference' }).click();
  const searchInput = page.getByLabel('Find a route');
  await searchInput.fill('no such words');
  await waitForText(page, 'No route matches');
  await searchInput.fill('last_admin');
  await page.getByText('/v1/users/{userId}').click();
  const errorList = page.getByRole('list', { name: 'Errors' });
  await waitForText(errorList, 'The user is the last admin');
  await waitForText(page, 'Idempotency-Key (header)');
  await searchInput.fill('/v1/ws');
  await page.getByText('/v1/ws').click();
  await waitForText(page, 'subscribeToAll');
  await waitForText(errorList, 'upgrade_required');
  expect(await errorList.innerText()).not.toContain('last_admin');
  await expectAccessible(page);
});
