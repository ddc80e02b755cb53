import type { ApiClient } from '@calbus/testkit';
import type { Browser, BrowserContextOptions, Locator, Page } from 'playwright-core';
import { afterEach, expect } from 'vitest';
import { getAccessibilityViolations, openSignedInPage, type PageSession } from './browser.ts';

/** Registers a hook that closes `openSessions` after each test, and fails the test if any has `pageErrors`. */
export function trackSessions(browser: Browser) {
  const openSessions: PageSession[] = [];
  afterEach(async () => {
    const closedSessions = openSessions.splice(0);
    await Promise.all(closedSessions.map(({ page }) => page.close()));
    expect(closedSessions.flatMap(({ pageErrors }) => pageErrors)).toEqual([]);
  });

  async function openApp(api: ApiClient, options?: BrowserContextOptions): Promise<PageSession> {
    const session = await openSignedInPage(browser, api, options);
    openSessions.push(session);
    return session;
  }

  return { openSessions, openApp };
}

/** Gives `expect.poll` the timeout of a locator. Its default is 1 s. */
export const POLL_OPTIONS = { timeout: 20_000 };

export const getButton = (container: Page | Locator, name: string) =>
  container.getByRole('button', { name, exact: true });
export const waitForText = (container: Page | Locator, text: string) =>
  container.getByText(text).filter({ visible: true }).first().waitFor();
export const navigateToScreen = (page: Page, screen: string) =>
  page.getByRole('navigation').getByText(screen).click();
/** Opens `url` without a page load. */
export const pushUrl = (page: Page, url: string) =>
  page.evaluate((url) => history.pushState(null, '', url), url);
export const getCard = (page: Page, name: string) => page.getByRole('region', { name });
export const expectAccessible = async (page: Page) =>
  expect(await getAccessibilityViolations(page)).toEqual([]);

export async function submitDialog(page: Page, submitLabel: string): Promise<void> {
  const form = page.getByRole('dialog').locator('form');
  await getButton(form, submitLabel).click();
  await form.waitFor({ state: 'hidden' });
}
