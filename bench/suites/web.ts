import { createLargeFeed } from '@calbus/testkit';
import type { Browser } from 'playwright-core';
import { launchBrowser, openSignedInPage } from '../../apps/web/test/browser.ts';
import { LoadDriver } from '../load-driver.ts';
import {
  type BenchContext,
  createRange,
  mapConcurrently,
  measureTasks,
  type ResultRow,
  runWithCluster,
  SYNC_CONCURRENCY,
  type Timings,
  toResultTable,
} from '../measure.ts';

const ACCOUNTS = [
  { name: '50 events', calendarCount: 1, seriesCount: 50 },
  { name: '2,000 events', calendarCount: 1, seriesCount: 2000 },
  { name: '300 × 50 events', calendarCount: 300, seriesCount: 50 },
];

async function measureScreens(
  { cluster, feedServer }: BenchContext,
  browser: Browser,
  { calendarCount, seriesCount }: (typeof ACCOUNTS)[number],
): Promise<Timings> {
  const api = await cluster.api.createUserClient();
  const driver = new LoadDriver(api);
  await mapConcurrently(SYNC_CONCURRENCY, createRange(calendarCount), (seed) =>
    driver.addCalendar(feedServer.serveFeed(createLargeFeed({ seriesCount, seed: 500 + seed })).url),
  );
  const { page, navigateToPath } = await openSignedInPage(browser, api);
  // Polls on every animation frame, because Playwright's polling interval backs off to 500 ms.
  const waitForRender = (text: string) =>
    page.evaluate(`new Promise(function checkFrame(resolve) {
      const isRendered = document.body.textContent.includes('${text}') && !document.querySelector('[aria-label=Loading], [aria-busy=true]');
      requestAnimationFrame(() => (isRendered ? resolve() : checkFrame(resolve)));
    })`);
  const loadScreen = (path: string, text: string) => navigateToPath(path).then(() => waitForRender(text));
  async function openNextMonth(expectedText: string): Promise<void> {
    await page.evaluate(`document.querySelector('[aria-label="Next month"]').click()`);
    await waitForRender(expectedText);
  }
  const formatExpectedMonth = (runIndex: number): string =>
    new Date(Date.UTC(2026, 6 + runIndex, 15)).toLocaleDateString('en-GB', {
      month: 'long',
      year: 'numeric',
    });

  // Each run queries a different window, so that none is served from the gateway's page cache.
  const timings = await measureTasks({
    'load the calendars': () => loadScreen('/app/calendars', 'In sync'),
    "load a month's schedule": (runIndex) =>
      loadScreen(`/app/schedule?date=2026-0${runIndex + 1}-01`, 'Times are in'),
    "step to the next month's schedule": (runIndex) => openNextMonth(formatExpectedMonth(runIndex)),
    "load a month's timesheet": (runIndex) =>
      loadScreen(`/app/timesheet?from=2026-0${runIndex + 1}-01`, 'Entries'),
    "step to the next month's timesheet": (runIndex) => openNextMonth(formatExpectedMonth(runIndex)),
    "load a year's timesheet": () => loadScreen('/app/timesheet?from=2026-01-01&to=2027-01-01', 'Entries'),
  });
  await page.close();
  return timings;
}

/** Times the web app in Chromium, from a navigation or click until the screen is rendered with its data. */
export function runWebSuite(): Promise<ResultRow[]> {
  return runWithCluster({}, async (context) => {
    const browser = await launchBrowser();
    try {
      return toResultTable(
        await mapConcurrently(1, ACCOUNTS, async (account) => [
          account.name,
          await measureScreens(context, browser, account),
        ]),
      );
    } finally {
      await browser.close();
    }
  });
}
