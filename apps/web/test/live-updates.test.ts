import { ApiClient, createGoogleFeed, createLatch, startCluster, startFeedServer } from '@calbus/testkit';
import { afterAll, expect, test } from 'vitest';
import { launchBrowser, type PageSession } from './browser.ts';
import { MARCH_EVENTS } from './march-events.ts';
import { getButton, navigateToScreen, POLL_OPTIONS, trackSessions, waitForText } from './page-helpers.ts';

const browser = await launchBrowser();
const feedServer = await startFeedServer();
const cluster = await startCluster({ schedulers: 0 });
afterAll(() => Promise.all([browser.close(), cluster.stop(), feedServer.stop()]));

const { openApp } = trackSessions(browser);

test('shows the result of a sync after a gateway restart, without a page reload', async () => {
  const [gateway] = cluster.gateways;
  const latch = createLatch();
  const feed = feedServer.serveFeed({ body: createGoogleFeed(MARCH_EVENTS), latch, blockAfterBytes: 500 });
  const { page } = await openApp(await cluster.api.createUserClient());
  await page.getByLabel('Calendar link').fill(feed.url);
  await getButton(page, 'Add').click();
  await waitForText(page, 'Downloaded 0.5 kB');

  await gateway?.kill();
  await waitForText(page, 'Reconnecting to calbus');
  latch.release();
  await gateway?.restart();
  await waitForText(page, 'In sync');
  await page.getByText('Reconnecting to calbus').waitFor({ state: 'hidden' });
});

const createSingleEventFeed = (summary: string) =>
  createGoogleFeed([{ uid: 'one', start: '2026-03-02T09:00', summary }]);

/**
 * Opens the schedule screen and waits for its socket subscription. Returns a function that syncs a calendar and
 * resolves once the page has processed the `calendarChanged` event.
 */
async function openSubscribedSchedule({ page, navigateToPath }: PageSession, api: ApiClient, query = '') {
  // The previous page may still be opening a WebSocket, which `waitForEvent` would match.
  await page.goto('about:blank');
  await page.clock.install();
  const [socket] = await Promise.all([
    page.waitForEvent('websocket').then(async (webSocket) => {
      await webSocket.waitForEvent('framereceived');
      return webSocket;
    }),
    navigateToPath(`/app/schedule?date=2026-03-02${query}`),
  ]);
  return async (calendarId: string) => {
    const changeNotification = socket.waitForEvent('framereceived', ({ payload }) =>
      payload.includes('calendarChanged'),
    );
    await Promise.all([changeNotification, api.syncCalendar(calendarId)]);
    // Advances the clock past the batcher's cooldown.
    await page.clock.runFor(2000);
  };
}

test('a change event during the initial fetch triggers a refetch after that fetch completes', async () => {
  const api = await cluster.api.createUserClient();
  const { calendar } = await api.addAndSyncCalendar({
    url: feedServer.serveFeed(createSingleEventFeed('Before'), createSingleEventFeed('After')).url,
  });
  const session = await openApp(api);
  const { page } = session;
  const [responseFetched, initialResponseLatch, refetchLatch] = [createLatch(), createLatch(), createLatch()];
  let requestCount = 0;
  await page.route('**/v1/occurrences?*', async (route) => {
    if (requestCount++ > 0) return refetchLatch.released.then(() => route.continue());
    const response = await route.fetch();
    responseFetched.release();
    await initialResponseLatch.released;
    await route.fulfill({ response });
  });
  const syncAndFlush = await openSubscribedSchedule(session, api);
  await responseFetched.released;
  await syncAndFlush(calendar.id);
  expect(requestCount).toBe(1);
  initialResponseLatch.release();
  await waitForText(page, 'Before');
  refetchLatch.release();
  await waitForText(page, 'After');
});

test('a change event refetches only the queries that include the changed calendar', async () => {
  const api = await cluster.api.createUserClient();
  const [{ calendar: selectedCalendar }, { calendar: otherCalendar }] = await Promise.all(
    ['Shown', 'Other'].map((name) =>
      api.addAndSyncCalendar({
        url: feedServer.serveFeed(...[1, 2, 3].map((index) => createSingleEventFeed(`${name} ${index}`))).url,
      }),
    ),
  );
  const session = await openApp(api);
  const { page } = session;
  const syncAndFlush = await openSubscribedSchedule(session, api, `&calendars=${selectedCalendar.id}`);
  await syncAndFlush(selectedCalendar.id);
  await waitForText(page, 'Shown 2');

  let requestCount = 0;
  page.on('request', (request) => request.url().includes('/v1/occurrences') && requestCount++);
  await syncAndFlush(otherCalendar.id);
  await syncAndFlush(selectedCalendar.id);
  await waitForText(page, 'Shown 3');
  expect(requestCount).toBe(1);
});

test('every screen follows writes that are made through the API', async () => {
  const { token } = (await cluster.api.post('/v1/users', { name: 'Owner', admin: true })).body;
  const api = new ApiClient(cluster.url, token);
  const { calendar } = await api.addAndSyncCalendar(createGoogleFeed(MARCH_EVENTS, { name: 'Work' }));
  const { page, navigateToPath } = await openApp(api);
  const waitForRemoval = (text: string) => page.getByText(text).first().waitFor({ state: 'detached' });

  await waitForText(page, 'Work');
  await api.patch(`/v1/calendars/${calendar.id}`, { name: 'Renamed' });
  await waitForText(page, 'Renamed');
  // A bulk add starts no job, because this cluster has no scheduler.
  const { items } = (
    await api.post('/v1/calendars/bulk', {
      calendars: [{ url: feedServer.serveFeed(404).url, name: 'Imported' }],
    })
  ).body;
  await waitForText(page, 'Imported');
  await api.delete(`/v1/calendars/${items[0].calendar.id}`);
  await waitForRemoval('Imported');

  await navigateToScreen(page, 'Settings');
  await waitForText(page, 'first token');
  await api.post('/v1/tokens', { name: 'Backup script' });
  await waitForText(page, 'Backup script');
  await page.getByRole('tab', { name: 'Users' }).click();
  await waitForText(page, 'Administrator');
  await cluster.api.createUserClient('Newcomer');
  await waitForText(page, 'Newcomer');
  await page.getByRole('tab', { name: 'Published feeds' }).click();
  await waitForText(page, 'Nothing is published');
  await api.post('/v1/published-feeds', { name: 'Availability', calendars: [calendar.id] });
  await waitForText(page, 'Availability');

  await navigateToScreen(page, 'Clients and rules');
  await page.getByLabel('Hours in an all-day event').fill('6');
  await api.put('/v1/timesheet/settings', { author: 'Example Consulting', clients: [{ name: 'Initech' }] });
  await waitForText(page, 'Initech');
  await expect
    .poll(() => page.getByLabel('Your name or business').inputValue(), POLL_OPTIONS)
    .toBe('Example Consulting');
  expect(await page.getByLabel('Hours in an all-day event').inputValue()).toBe('6');

  const period = { from: '2026-03-01', to: '2026-04-01' };
  await navigateToPath(`/app/timesheet?${new URLSearchParams(period)}`);
  await waitForText(page, 'Globex');
  await api.post('/v1/timesheet/entries', { date: '2026-03-03', minutes: 60, client: 'Initech' });
  const clientCard = page.getByRole('region', { name: 'Initech' });
  await clientCard.waitFor();
  await api.post('/v1/timesheet/locks', { ...period, client: 'Initech', acknowledge: true });
  await waitForText(clientCard, 'Locked');
  const { review } = (await api.get('/v1/timesheet', period)).body;
  await api.put('/v1/timesheet/review', { ids: review.map(({ id }) => id), decision: 'skip' });
  await waitForText(page, 'settled');
});
