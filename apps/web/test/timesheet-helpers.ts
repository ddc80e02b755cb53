import { createGoogleFeed, type FeedEvent, startCluster, startFeedServer } from '@calbus/testkit';
import type { BrowserContextOptions, Page } from 'playwright-core';
import { afterAll } from 'vitest';
import { launchBrowser } from './browser.ts';
import { pushUrl, trackSessions } from './page-helpers.ts';

export const SETTINGS_PATH = '/v1/timesheet/settings';
export const MARCH = { from: '2026-03-01', to: '2026-04-01' };
export const ME = 'me@consulting.example';
export const ACME = { name: 'Acme', currency: 'EUR', rates: [{ hourly: '100.00' }] };

export const getUndoBar = (page: Page) => page.getByRole('status', { name: 'Last change' });
export const getRowCheckbox = (page: Page, title: string) =>
  page.locator(`input[aria-label^="Select ${title} on"]`);

export async function pressKeys(page: Page, ...keys: string[]): Promise<void> {
  for (const key of keys) await page.keyboard.press(key);
}

/** Starts a browser and a cluster for one test file. `createUser` adds a user who has one feed of `events`. */
export async function startTimesheetFixture() {
  const [browser, feedServer, cluster] = await Promise.all([
    launchBrowser(),
    startFeedServer(),
    startCluster({ schedulers: 0 }),
  ]);
  afterAll(() => Promise.all([browser.close(), cluster.stop(), feedServer.stop()]));

  const { openApp } = trackSessions(browser);

  async function createUser(events: FeedEvent[], settings: object = {}) {
    const api = await cluster.api.createUserClient();
    await api.put(SETTINGS_PATH, { me: [ME], ...settings });
    const feed = feedServer.serveFeed(createGoogleFeed(events));
    const { calendar } = await api.addAndSyncCalendar({ url: feed.url });
    return {
      api,
      getTimesheet: async () => (await api.get('/v1/timesheet', MARCH)).body,
      async replaceEvents(newEvents: FeedEvent[]): Promise<void> {
        feed.setResponses(createGoogleFeed(newEvents));
        await api.syncCalendar(calendar.id);
      },
      async openTimesheet(options?: BrowserContextOptions): Promise<Page> {
        const { page } = await openApp(api, options);
        await pushUrl(page, `/app/timesheet?from=${MARCH.from}`);
        return page;
      },
    };
  }

  return { createUser };
}
