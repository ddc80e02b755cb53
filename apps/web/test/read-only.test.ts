import { readFileSync } from 'node:fs';
import { type ApiClient, createGoogleFeed, startCluster, startFeedServer } from '@calbus/testkit';
import type { Locator, Page } from 'playwright-core';
import { afterAll, expect, test } from 'vitest';
import { launchBrowser, openPage } from './browser.ts';
import { MARCH_EVENTS } from './march-events.ts';
import { navigateToScreen, pushUrl, trackSessions, waitForText } from './page-helpers.ts';

const browser = await launchBrowser();
const [cluster, feedServer] = await Promise.all([startCluster(), startFeedServer()]);
afterAll(() => Promise.all([browser.close(), cluster.stop(), feedServer.stop()]));

const { openSessions } = trackSessions(browser);

const MARCH = { from: '2026-03-01', to: '2026-04-01' };

/** Matches the name of a button, link or menu item that starts a write. */
const WRITE_ACTION_PATTERN =
  /^(Accept|Add|Assign|Bill|Cancel|Carry|Change|Count|Create|Delete|Discard|Drop|Edit|Give|Ignore|It really|Keep|Leave|Lock|Locked|Move|New|Not a client|Pause|Publish|Rate and|Refresh|Remove|Rename|Reopen|Replace|Resume|Retry|Revoke|Rotate|Save|Send|Set|Skip|Try the sample|Undo|Unlock|Upload|Use)\b/;

/** Returns the write actions in `container`, and the editable fields of its forms. */
async function listWriteControls(container: Locator): Promise<string[]> {
  await container
    .page()
    .locator('[aria-label=Loading], [data-loading]')
    .first()
    .waitFor({ state: 'detached' });
  const controls = await container
    .locator(
      ':is(button, a, [role=menuitem], input, textarea, select):not([role=tab], :disabled, [readonly])',
    )
    .filter({ visible: true })
    .evaluateAll((elements) =>
      elements.map((element) => ({
        name: element.ariaLabel ?? (element.labels?.[0] ?? element).textContent.trim(),
        isField: element.matches('input, textarea, select'),
        isInForm: Boolean(element.closest('form:not([role=search])')),
      })),
    );
  return controls
    .filter(({ name, isField, isInForm }) => (isField ? isInForm : WRITE_ACTION_PATTERN.test(name)))
    .map(({ name }) => name);
}

async function openReadOnlySession(api: ApiClient): Promise<Page> {
  const { token } = (await api.post('/v1/tokens', { name: 'Reader', scope: 'read' })).body;
  const session = await openPage(browser, api.url);
  openSessions.push(session);
  await session.page.getByLabel('Token').fill(token);
  await session.page.keyboard.press('Enter');
  await waitForText(session.page, 'Read-only access');
  return session.page;
}

/** Gives each screen and tab some rows, including failures, review items and a lock. */
async function addResources(api: ApiClient): Promise<void> {
  const attendees = [{ email: 'me@example.com', partstat: 'DECLINED' }];
  const events = [...MARCH_EVENTS, { uid: 'party', summary: 'Party', start: '2026-03-06T15:00', attendees }];
  const feed = feedServer.serveFeed(createGoogleFeed(events, { name: 'Work' }));
  const { calendar } = await api.addAndSyncCalendar({ url: feed.url });
  await api.addAndSyncCalendar({ url: feedServer.serveFeed(404).url, name: 'Broken' });
  const sampleFeed = readFileSync('samples/contractor.ics');
  await api.request('POST', '/v1/calendars', { body: sampleFeed, query: { externalId: 'calbus-sample' } });
  const clients = ['Acme', 'Initech'].map((name) => ({ name, currency: 'EUR', rates: [{ hourly: '100' }] }));
  const rules = [
    { match: { title: 'site' }, client: 'Acme' },
    { match: { title: 'workshop' }, client: 'Initech' },
  ];
  const responses = [
    await api.put('/v1/timesheet/settings', { me: ['me@example.com'], clients, rules }),
    await api.post('/v1/timesheet/entries', { date: '2026-03-03', minutes: 30, client: 'Initech' }),
    await api.post('/v1/timesheet/locks', { ...MARCH, client: 'Acme', acknowledge: true }),
    await api.post('/v1/published-feeds', { name: 'Availability', calendars: [calendar.id] }),
    await api.post('/v1/webhooks', { url: feedServer.serveFeed(204).url, name: 'Endpoint' }),
  ];
  expect(responses.filter(({ status }) => status >= 300)).toEqual([]);
  await api.post(`/v1/webhooks/${responses.at(-1).body.webhook.id}/test`);
  feed.setResponses(
    createGoogleFeed(events.with(0, { ...events[0], end: '2026-03-02T12:00' }), { name: 'Work' }),
  );
  await api.syncCalendar(calendar.id);
}

test('a read-only session offers no write on any screen, with or without data', {
  timeout: 120_000,
}, async () => {
  const api = await cluster.api.createUserClient();
  const page = await openReadOnlySession(api);
  const main = page.getByRole('main');
  const viewNamesByWriteControl: Record<string, string> = {};

  async function inspectView(viewName: string, container = main): Promise<void> {
    await container.waitFor();
    const writeControls = await listWriteControls(container);
    for (const controlName of writeControls) viewNamesByWriteControl[controlName] ??= viewName;
  }

  async function inspectPopup(viewName: string, opener: Locator, role: 'dialog' | 'menu'): Promise<void> {
    await opener.click();
    await inspectView(viewName, page.getByRole(role));
    await page.keyboard.press('Escape');
    await page.getByRole(role).waitFor({ state: 'hidden' });
  }

  /** Inspects the screen, its menus and each of its tabs. */
  async function inspectScreen(screenName: string, search: string, expectedText: string): Promise<void> {
    const href = await page
      .getByRole('navigation')
      .getByRole('link', { name: screenName })
      .getAttribute('href');
    await pushUrl(page, href + search);
    await waitForText(main, expectedText);
    await inspectView(screenName);
    for (const [index, menuButton] of (await main.locator('[aria-haspopup=menu]').all()).entries())
      await inspectPopup(`${screenName}, menu ${index}`, menuButton, 'menu');
    for (const tab of await main.getByRole('tab', { selected: false }).allInnerTexts()) {
      await main.getByRole('tab', { name: tab.split('\n')[0] }).click();
      await inspectView(`${screenName}, ${tab}`);
    }
  }

  await inspectView('Calendars without data');
  await navigateToScreen(page, 'Schedule');
  await waitForText(main, 'No calendars yet');
  await inspectView('Schedule without data');

  await addResources(api);
  await page.reload();
  await inspectScreen('Calendars', '', 'Broken');
  for (const name of ['Broken', 'Work'])
    await inspectPopup(`Calendar ${name}`, main.getByRole('button', { name, exact: true }), 'dialog');
  await inspectScreen('Schedule', '?date=2026-03-02', 'Acme site work');
  await inspectPopup('Event', main.getByText('Acme site work').first(), 'dialog');
  await inspectScreen('Timesheet', '?from=2026-03-01', 'Initech');
  await inspectScreen('Clients and rules', '', 'workshop');
  await inspectScreen('Operations', '', 'Broken');
  await inspectScreen('Settings', '', 'Reader');
  await main.getByRole('tab', { name: 'Webhooks' }).click();
  await inspectPopup('Deliveries', main.getByRole('button', { name: 'Deliveries to' }), 'dialog');
  expect(viewNamesByWriteControl).toEqual({});
});
