import { createGoogleFeed, createOutlookFeed, startCluster, startFeedServer } from '@calbus/testkit';
import { afterAll, expect, test } from 'vitest';
import { launchBrowser } from './browser.ts';
import { openMenuItem } from './calendar-helpers.ts';
import { HTML_PAYLOAD, MARCH_EVENTS } from './march-events.ts';
import {
  expectAccessible,
  getButton,
  getCard,
  POLL_OPTIONS,
  submitDialog,
  trackSessions,
  waitForText,
} from './page-helpers.ts';

const [browser, cluster, feedServer] = await Promise.all([
  launchBrowser(),
  startCluster({ schedulers: 0 }),
  startFeedServer(),
]);
afterAll(() => Promise.all([browser.close(), cluster.stop(), feedServer.stop()]));

const { openApp } = trackSessions(browser);

test('the delete dialog names what uses the calendar, and what will happen to it', async () => {
  const api = await cluster.api.createUserClient();
  const [work, home] = await Promise.all(
    ['Work', 'Home'].map(
      async (name) => (await api.addAndSyncCalendar(createGoogleFeed(MARCH_EVENTS, { name }))).calendar.id,
    ),
  );
  const rules = [
    { match: { calendar: home }, excluded: true },
    { match: { calendar: work }, client: 'Acme' },
    { match: { calendar: 'WORK' }, client: 'Globex' },
  ];
  await api.put('/v1/timesheet/settings', { rules });
  for (const [name, calendars] of Object.entries({ CRM: [work], Audit: null, Family: [home] })) {
    await api.post('/v1/webhooks', { name, calendars, url: feedServer.serveFeed(204).url });
    await api.post('/v1/published-feeds', { name, calendars: calendars ?? [work, home] });
  }
  const { page } = await openApp(api);
  const dialog = await openMenuItem(page, 'Work', 'Delete');
  const getGroupText = (name: string) => getCard(page, name).textContent();
  expect(await getGroupText('Timesheet rules')).toMatch(
    /use itRule 2: Acme.*no longer matches anything.Rule 3: Globex/,
  );
  expect(await getGroupText('Webhooks')).toMatch(
    /CRM.*will send nothing.*AuditContinues for other calendars/,
  );
  expect(await getGroupText('Published feeds')).toMatch(/CRMStops working.*AuditStops working/);
  expect(await dialog.textContent()).not.toContain('Family');
  await getButton(dialog, 'Delete').click();
  await dialog.waitFor({ state: 'hidden' });
  expect(await api.listAllItems('/v1/calendars')).toMatchObject([{ id: home }]);
});

test('lists, restores and discards the archive, and sets the history retention', async () => {
  const api = await cluster.api.createUserClient();
  const remainingEvents = [{ uid: 'april', start: '2026-04-01T09:00' }];
  const feed = feedServer.serveFeed(
    createOutlookFeed([
      ...MARCH_EVENTS,
      ...remainingEvents,
      { uid: 'deleted', start: '2026-04-07T09:00', summary: '[Acme] Workshop' },
    ]),
    createOutlookFeed(remainingEvents),
  );
  const { calendar } = await api.addAndSyncCalendar({ url: feed.url, keepPast: true });
  await api.syncCalendar(calendar.id);
  const { page } = await openApp(api);
  const dialog = await openMenuItem(page, 'Work', 'Archive');
  const rows = dialog.getByRole('list', { name: 'Archive' }).getByRole('listitem');
  await rows.first().waitFor();
  expect(await rows.allTextContents()).toEqual([
    expect.stringMatching(/Workshop.*7 Apr 2026.*Removed$/),
    expect.stringMatching(/Audit.*Archived$/),
    expect.stringContaining(HTML_PAYLOAD),
    expect.stringContaining('Acme site work4 times, from 2 Mar 2026 to 23 Mar 2026'),
  ]);

  await getButton(dialog, 'Discard [Globex] Audit').click();
  await expectAccessible(page);
  await getButton(dialog, 'Discard').click();
  await waitForText(page, 'Discarded 1 event.');
  await getButton(dialog, 'Discard a period or all').click();
  await dialog.getByLabel('Last day').fill('2026-03-09');
  await getButton(dialog, 'Discard these days').click();
  await waitForText(dialog, '2 times, from 16 Mar 2026');
  expect(await rows.count()).toBe(2);

  await dialog.getByRole('link', { name: 'Restore in the timesheet' }).click();
  await waitForText(page, 'April 2026');
  await page.getByRole('button', { name: 'Restore it' }).click();
  await expect
    .poll(
      async () => (await api.get('/v1/timesheet', { from: '2026-04-07', to: '2026-04-08' })).body.entries,
      POLL_OPTIONS,
    )
    .toMatchObject([{ client: 'Acme', minutes: 60 }]);

  await page.goBack();
  await dialog.getByRole('tab', { name: 'History' }).click();
  await waitForText(dialog, 'History is kept indefinitely.');
  await dialog.getByRole('link', { name: 'Retention settings' }).click();
  await getButton(page, 'Change').click();
  await dialog.getByLabel('For a limited time').check();
  await dialog.getByLabel('Days').fill('1.5');
  await getButton(dialog, 'Save').click();
  await waitForText(dialog, 'Enter a whole number of days');
  await dialog.getByLabel('Days').fill('90');
  await waitForText(dialog, 'will be permanently deleted');
  await submitDialog(page, 'Save');
  await waitForText(page, 'History is kept for 90 days.');
  expect((await api.get('/v1/history/settings')).body).toEqual({ retentionDays: 90 });
});
