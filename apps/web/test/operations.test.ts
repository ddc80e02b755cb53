import { createGoogleFeed, createLatch, startCluster, startFeedServer } from '@calbus/testkit';
import { afterAll, expect, test } from 'vitest';
import { launchBrowser } from './browser.ts';
import { MARCH_EVENTS } from './march-events.ts';
import { getButton, navigateToScreen, trackSessions, waitForText } from './page-helpers.ts';

const browser = await launchBrowser();
const feedServer = await startFeedServer();
const cluster = await startCluster();
afterAll(() => Promise.all([browser.close(), cluster.stop(), feedServer.stop()]));

const { openApp } = trackSessions(browser);

const FEED = createGoogleFeed(MARCH_EVENTS);

async function addStalledCalendar(api, name: string) {
  const latch = createLatch();
  const { url } = feedServer.serveFeed({ status: 404, latch });
  return { latch, job: (await api.post('/v1/calendars', { url, name })).body.job };
}

test('jobs stay in place under the pointer, and a failure is not red after its calendar recovers', async () => {
  const api = await cluster.api.createUserClient();
  const { calendar } = await api.addAndSyncCalendar({
    url: feedServer.serveFeed(404, FEED).url,
    name: 'Flaky',
  });
  const target = await addStalledCalendar(api, 'Target');
  const neighbor = await addStalledCalendar(api, 'Neighbor');
  const { page } = await openApp(api);
  await navigateToScreen(page, 'Operations');
  const getRow = (name: string) => page.getByRole('row', { name });

  const failedRow = getRow('Flaky').last();
  const getBadgeColor = () =>
    failedRow.getByText('Failed', { exact: true }).evaluate((badge) => getComputedStyle(badge).color);
  await getButton(failedRow, 'Retry').waitFor();
  const failureColor = await getBadgeColor();
  await api.syncCalendar(calendar.id);
  await waitForText(failedRow, 'Recovered since');
  expect(await getBadgeColor()).not.toBe(failureColor);
  expect(await getButton(failedRow, 'Retry').count()).toBe(0);

  await page.getByText('Running', { exact: true }).click();
  await failedRow.waitFor({ state: 'detached' });
  const cancelButton = getButton(getRow('Target'), 'Cancel');
  await cancelButton.hover();
  const cancelBox = await cancelButton.boundingBox();
  neighbor.latch.release();
  const newcomer = await addStalledCalendar(api, 'Newcomer');
  await getButton(page, 'Show 1 new').waitFor();
  await waitForText(getRow('Neighbor'), 'Failed');
  expect(await cancelButton.boundingBox()).toEqual(cancelBox);

  await page.mouse.down();
  await page.mouse.up();
  await waitForText(getRow('Target'), 'Cancelled');
  const retryButton = getButton(getRow('Target'), 'Retry');
  await retryButton.waitFor();
  expect((await retryButton.boundingBox()).x).toBeGreaterThanOrEqual(cancelBox.x + cancelBox.width);
  expect((await api.waitForJobEnd(target.job.id)).state).toBe('cancelled');
  expect(await api.listAllItems('/v1/jobs', { running: true })).toMatchObject([{ id: newcomer.job.id }]);

  await page.mouse.move(0, 0);
  await getRow('Newcomer').waitFor();
  expect(await getRow('Target').count()).toBe(0);
});

test('on a touch screen, new jobs wait behind a button while a listed job is running', async () => {
  const api = await cluster.api.createUserClient();
  await addStalledCalendar(api, 'First');
  const { page, navigateToPath } = await openApp(api, {
    viewport: { width: 390, height: 844 },
    hasTouch: true,
    isMobile: true,
  });
  await navigateToPath('/app/operations');
  await getButton(page, 'Cancel').waitFor();
  await api.addAndSyncCalendar(createGoogleFeed(MARCH_EVENTS, { name: 'Second' }));
  await getButton(page, 'Show 1 new').tap();
  await waitForText(page, 'Second');
});
