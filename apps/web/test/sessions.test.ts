import { ApiClient, createGoogleFeed, startCluster } from '@calbus/testkit';
import { afterAll, expect, test } from 'vitest';
import { createSignInLink, launchBrowser, openPage } from './browser.ts';
import { ADDRESS, SETTINGS_PATH } from './invoice-helpers.ts';
import { MARCH_EVENTS } from './march-events.ts';
import {
  expectAccessible,
  getButton,
  getCard,
  POLL_OPTIONS,
  trackSessions,
  waitForText,
} from './page-helpers.ts';

const browser = await launchBrowser();
const cluster = await startCluster();
afterAll(() => Promise.all([browser.close(), cluster.stop()]));

const { openSessions, openApp } = trackSessions(browser);

test('the sample shows totals on a dark mobile viewport, and removing it deletes its unedited clients', async () => {
  const api = await cluster.api.createUserClient();
  const { page } = await openApp(api, { colorScheme: 'dark', viewport: { width: 390, height: 800 } });
  await getButton(page, 'Try the sample calendar').click();
  await waitForText(getCard(page, 'Acme'), '€');
  await expectAccessible(page);
  expect(await page.evaluate('document.documentElement.scrollWidth')).toBeLessThanOrEqual(390);

  const settings = (await api.get(SETTINGS_PATH)).body;
  settings.clients[0].address = ADDRESS;
  await api.put(SETTINGS_PATH, settings);
  await getButton(page, 'Remove the sample').click();
  await waitForText(page, 'Start with a calendar');
  await expect
    .poll(async () => (await api.get(SETTINGS_PATH)).body.clients, POLL_OPTIONS)
    .toEqual([settings.clients[0]]);
});

test('a sign-in link is single-use, a token signs in, and revoking the token signs out', async () => {
  const api = await cluster.api.createUserClient();
  const link = await createSignInLink(api);
  const firstSession = await openPage(browser, link);
  await firstSession.page.waitForURL(`${cluster.url}/app/calendars`);
  await getButton(firstSession.page, 'Sign out').click();
  await waitForText(firstSession.page, 'paste a token');

  const secondSession = await openPage(browser, link);
  openSessions.push(firstSession, secondSession);
  const { page } = secondSession;
  await waitForText(page, 'This link has been used');
  await expectAccessible(page);
  const { id, token } = (await api.post('/v1/tokens', { name: 'Browser' })).body;
  await page.getByLabel('Token').fill(token);
  await page.keyboard.press('Enter');
  await waitForText(page, 'Where is my link?');
  expect(await page.evaluate('document.cookie')).toBe('');
  await api.delete(`/v1/tokens/${id}`);
  await waitForText(page, 'paste a token');
});

test('a tab reloads when another user signs in from a second tab', async () => {
  const [annApi, bobApi] = await Promise.all([
    cluster.api.createUserClient(),
    cluster.api.createUserClient(),
  ]);
  await annApi.addAndSyncCalendar(createGoogleFeed(MARCH_EVENTS, { name: 'Of Ann' }));
  await bobApi.addAndSyncCalendar(createGoogleFeed(MARCH_EVENTS, { name: 'Of Bob' }));
  const { page } = await openApp(annApi);
  await waitForText(page, 'Of Ann');
  const link = await createSignInLink(bobApi);
  await Promise.all([page.waitForEvent('load'), page.evaluate(`void open('${link}', '_blank', 'noopener')`)]);
  await waitForText(page, 'Of Bob');
});

test('an open dialog closes when the session is revoked', async () => {
  const api = await cluster.api.createUserClient();
  const { id, token } = (await api.post('/v1/tokens', { name: 'Browser' })).body;
  const { page, navigateToPath } = await openApp(new ApiClient(api.url, token));
  await navigateToPath('/app/timesheet?from=2026-03-01');
  await getButton(page, 'Add time').click();
  await page.getByRole('dialog').waitFor();
  await api.delete(`/v1/tokens/${id}`);
  await waitForText(page, 'paste a token');
  expect(await page.getByRole('dialog').count()).toBe(0);
});

test('the HTML response forbids caching and framing, and assets are gzipped and immutable', async () => {
  const page = await cluster.api.get('/app/timesheet');
  expect(page.headers.get('cache-control')).toBe('no-store');
  expect(page.headers.get('content-security-policy')).toMatch(
    /default-src 'none'; script-src 'self';.*frame-ancestors 'none'/,
  );
  expect(page.headers.get('content-security-policy')).not.toContain('unsafe');
  const script = await cluster.api.get(/src="(.*?)"/.exec(page.body)?.[1] ?? '');
  expect(script.headers.get('content-encoding')).toBe('gzip');
  expect(script.headers.get('cache-control')).toContain('immutable');
  expect((await cluster.api.get('/assets/missing.js')).body.code).toBe('not_found');
});
