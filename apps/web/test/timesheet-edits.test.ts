import { readFile } from 'node:fs/promises';
import { createGoogleFeed, type FeedEvent, startCluster, startFeedServer } from '@calbus/testkit';
import { sql } from 'kysely';
import type { Locator, Page } from 'playwright-core';
import { afterAll, expect, test } from 'vitest';
import { launchBrowser } from './browser.ts';
import {
  expectAccessible,
  getButton,
  getCard,
  navigateToScreen,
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
const CLIENTS = [
  { name: 'Acme', currency: 'EUR', rates: [{ hourly: '100.00' }] },
  { name: 'Globex', currency: 'EUR', rates: [{ hourly: '50.00' }] },
];
const AUDIT_RULE = { match: { titleWords: 'audit' }, client: 'Globex' };
const RULE_EVENTS: FeedEvent[] = [
  { uid: 'audit', start: '2026-02-03T09:00', summary: 'Plant audit', rrule: 'FREQ=MONTHLY;COUNT=2' },
  { uid: 'site', start: '2026-02-10T09:00', summary: 'Site work', rrule: 'FREQ=MONTHLY;COUNT=2' },
];

const getRow = (page: Page, name: string) => page.getByRole('row', { name });
const getClientField = (page: Page) => page.getByRole('dialog').getByPlaceholder('Pick or type');

async function waitForTexts(container: Page | Locator, ...texts: string[]): Promise<void> {
  for (const text of texts) await waitForText(container, text);
}

async function cancelDialog(page: Page): Promise<void> {
  await getButton(page, 'Cancel').click();
  await page.getByRole('dialog').waitFor({ state: 'hidden' });
}

async function createUser(events: FeedEvent[], rules: object[] = []) {
  const api = await cluster.api.createUserClient();
  await api.put(SETTINGS_PATH, { clients: CLIENTS, rules });
  const feed = feedServer.serveFeed(createGoogleFeed(events, { name: 'Work' }));
  const { calendar } = await api.addAndSyncCalendar({ url: feed.url });
  const getSettings = async () => (await api.get(SETTINGS_PATH)).body;
  return { api, feed, calendarId: calendar.id, getSettings };
}

test('each change of rules shows its effect on past totals before it is saved', async () => {
  const { api, feed, calendarId, getSettings } = await createUser(RULE_EVENTS, [AUDIT_RULE]);
  const { page, navigateToPath } = await openApp(api);
  await navigateToPath(MARCH_PATH);
  const [dialog, effect] = [page.getByRole('dialog'), getCard(page, 'Effect')];
  expect(await getRow(page, 'Site work').innerText()).not.toContain('Not billable');

  await getButton(page, 'Assign Site work').click();
  await getClientField(page).fill('Acme');
  await waitForTexts(effect, '2 entries change', '+2.00 h · +€200.00', 'February 2026');
  await page.getByLabel('Only this entry').check();
  await page.getByLabel('Minutes it really took').fill('1h30');
  await page.getByLabel('Everything in “Work”').check();
  await waitForText(dialog, 'Read as 1 h 30 min');
  await waitForTexts(effect, '+2.50 h · +€250.00', 'An earlier rule hides this one for 2 of the 4 entries');
  await page.getByLabel('Put it before my other rules').check();
  await waitForTexts(effect, '4 entries change', 'This takes 2 entries from Globex', '-2.00 h · -€100.00');
  await expectAccessible(page);
  await page.getByLabel('Put it before my other rules').uncheck();
  // The rule is saved but the response is lost, and the retry must still save the minutes.
  await page.route(`**${SETTINGS_PATH}*`, async (route) => {
    if (route.request().method() === 'GET') return route.continue();
    await route.fetch();
    await route.abort('connectionreset');
  });
  await getButton(dialog, 'Save').click();
  await waitForText(dialog, 'The connection to calbus failed');
  await page.unrouteAll();
  await submitDialog(page, 'Save');
  await waitForText(getCard(page, 'Acme'), '€150.00');
  await waitForText(getCard(page, 'Globex'), '€50.00');

  await navigateToScreen(page, 'Clients and rules');
  await getButton(page, 'Add a rule').click();
  await getButton(dialog, 'Save').click();
  await waitForText(dialog, 'This rule is blank');
  await page.getByLabel('Title has the words').fill('tax audit');
  await getClientField(page).fill('Acme');
  await waitForText(
    effect,
    'never apply, because an earlier rule hides it: When the title has the word “audit”',
  );
  await cancelDialog(page);

  await getButton(getRow(page, '“audit”'), 'Edit this rule').click();
  await dialog.getByLabel('Billable').uncheck();
  await waitForTexts(effect, 'This takes billed time from Globex', '1.00 h · €50.00 → 0.00 h · €0.00');
  await cancelDialog(page);

  await getButton(page, 'Move this rule up').click();
  await waitForText(effect, 'This takes 2 entries from Globex');
  expect((await getSettings()).rules[0]).toEqual(AUDIT_RULE);
  // A concurrent write changes the effect, so the first submit only updates it.
  await api.put(SETTINGS_PATH, { ...(await getSettings()), clients: [CLIENTS[0], { name: 'Globex' }] });
  await getButton(dialog, 'Move').click();
  await waitForText(dialog, 'Not saved: your calendars or settings have changed');
  await submitDialog(page, 'Move');

  await getButton(getRow(page, '“Work”'), 'Remove this rule').click();
  await waitForTexts(effect, 'This takes 4 entries from Acme', '-4.50 h · -€450.00');
  // So does a sync.
  feed.setResponses(
    createGoogleFeed([...RULE_EVENTS, { uid: 'new', start: '2026-03-20T09:00' }], { name: 'Work' }),
  );
  await api.syncCalendar(calendarId);
  await getButton(dialog, 'Remove').click();
  await waitForText(effect, 'This takes 5 entries from Acme');
  expect((await getSettings()).rules[0].match).toEqual({ calendar: calendarId });
  await submitDialog(page, 'Remove');
  expect((await getSettings()).rules).toEqual([AUDIT_RULE]);
});

test('a rule of a deleted calendar is repaired, and each invalid value is reported at its field', async () => {
  const { api, calendarId, getSettings } = await createUser(RULE_EVENTS);
  const { calendar } = await api.addAndSyncCalendar(
    createGoogleFeed([{ uid: 'old', start: '2026-01-05T09:00' }]),
  );
  await api.delete(`/v1/calendars/${calendar.id}`);
  // The API rejects a new blank rule, which an earlier release may have stored.
  const settings = { clients: CLIENTS, rules: [{ match: { calendar: calendar.id }, client: 'Acme' }, {}] };
  const { id: userId } = (await api.get('/v1/me')).body.user;
  await sql`update timesheet_settings set settings = ${JSON.stringify(settings)} where user_id = ${userId}`.execute(
    cluster.database.db,
  );
  const { page } = await openApp(api);
  await navigateToScreen(page, 'Clients and rules');
  const dialog = page.getByRole('dialog');
  await waitForTexts(page, 'When it is in a deleted calendar', 'Everything else');
  await getButton(page, 'Repair').click();
  const calendarField = dialog.getByRole('combobox', { name: 'Calendar' });
  expect(await calendarField.inputValue()).toBe('A deleted calendar');
  await calendarField.click();
  await page.getByRole('option', { name: 'Work' }).click();
  await waitForText(getCard(page, 'Effect'), '+4.00 h · +€400.00');
  await submitDialog(page, 'Save');
  expect((await getSettings()).rules).toMatchObject([{ match: { calendar: calendarId } }, {}]);

  await getButton(page, 'Edit Acme').click();
  await dialog.getByLabel('Name').fill('x'.repeat(501));
  await dialog.getByLabel('Hourly rate').fill('1234567890123');
  await getButton(dialog, 'Add a rate that starts on a date').click();
  await dialog.getByLabel('From').last().fill('0026-01-01');
  await dialog.getByPlaceholder('EUR, USD').fill('E1');
  await getButton(dialog, 'Save').click();
  await waitForTexts(
    dialog,
    'Name is limited to 500 characters',
    'Hourly rate is limited to 12 digits',
    'From must be a date',
    'Currency must be a three-letter code',
  );
  await cancelDialog(page);

  const hoursField = page.getByLabel('Hours in an all-day event');
  await hoursField.fill('25');
  await page.getByLabel('Your name or business').fill('x'.repeat(501));
  await getButton(page, 'Save preferences').click();
  await waitForTexts(page, 'That is 25 h, and the maximum is 24 h', 'Your name or business is limited');
  await hoursField.fill('7:30');
  await page.getByLabel('Your name or business').clear();
  await getButton(page, 'Save preferences').click();
  await waitForText(page, 'Your preferences are saved');
  expect((await getSettings()).allDayHours).toBe(7.5);
});

test('time on locked days is billed as a correction, stays editable, and is netted', async () => {
  const workshop = { uid: 'workshop', start: '2026-03-02T09:00', summary: '[Acme] Workshop' };
  const call = { uid: 'call', start: '2026-03-03T09:00', summary: '[Acme] Call' };
  const laterEvents = [
    { uid: 'review', start: '2026-03-20T09:00', summary: '[Acme] Review' },
    { uid: 'reminder', start: '2026-03-21T09:00', end: '2026-03-21T09:00', summary: '[Acme] Reminder' },
  ];
  const { api, feed, calendarId } = await createUser([workshop, call, ...laterEvents]);
  await api.post('/v1/timesheet/locks', { client: 'Acme', from: '2026-03-01', to: '2026-03-16' });
  const movedEvents = [
    { ...workshop, start: '2026-03-02T14:00' },
    { ...call, start: '2026-03-05T09:00' },
  ];
  feed.setResponses(createGoogleFeed([...movedEvents, ...laterEvents], { name: 'Work' }));
  await api.syncCalendar(calendarId);
  const { page, navigateToPath } = await openApp(api);
  await navigateToPath(`${MARCH_PATH}&client=Acme`);
  const [dialog, acmeCard] = [page.getByRole('dialog'), getCard(page, 'Acme')];
  await waitForTexts(acmeCard, 'Not locked: 16', '1.00 h · €100.00');

  await getButton(page, 'Add time').click();
  expect(await getClientField(page).inputValue()).toBe('Acme');
  await page.getByLabel('What you did').fill('Travel');
  const minutesField = dialog.getByLabel('Minutes');
  await minutesField.fill('2000');
  await getButton(dialog, 'Save').click();
  await waitForText(dialog, 'That is 33 h 20 min, and the maximum is 24 h');
  await minutesField.fill('1:30');
  await waitForTexts(dialog, 'Read as 1 h 30 min', 'Acme is locked for', 'as a correction on 16 Mar 2026');
  await submitDialog(page, 'Save');
  await waitForText(acmeCard, '2.50 h · €250.00');

  await getButton(getRow(page, 'Added after locking'), 'Edit Travel on Sun 1 Mar').click();
  await minutesField.fill('2h');
  await submitDialog(page, 'Save');
  await waitForText(acmeCard, '3.00 h · €300.00');

  await page.getByRole('tab', { name: 'Since locking' }).click();
  await waitForText(page, 'Net difference for Acme: +2.00 h · +€200.00');
  expect(await getRow(page, 'Workshop').innerText()).toMatch(/Moved[\s\S]*9:00.*→.*14:00[\s\S]*The same/);
  expect(await getRow(page, 'Call').innerText()).toMatch(/Moved[\s\S]*Tue 3 Mar.*→ Thu 5 Mar/);
  await waitForText(getRow(page, 'Travel'), 'Carried forward');
  await expectAccessible(page);

  await getButton(page, 'Download').click();
  const [download] = await Promise.all([
    page.waitForEvent('download'),
    page.getByRole('menuitem', { name: 'CSV' }).click(),
  ]);
  const csvText = await readFile(await download.path(), 'utf8');
  expect(csvText).toContain('Review');
  expect(csvText).not.toContain('Reminder');

  await getButton(acmeCard, 'Lock the rest').click();
  await waitForText(dialog, '3.00 h · €300.00');
  await submitDialog(page, 'Lock');
  await acmeCard.getByText('Not locked').waitFor({ state: 'hidden' });
  const [lock] = await api.listAllItems('/v1/timesheet/locks');
  expect(lock).toMatchObject({ from: '2026-03-16', to: '2026-04-01', total: { amount: '300.00' } });
});
