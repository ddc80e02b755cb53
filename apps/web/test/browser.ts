import { existsSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import type { ApiClient } from '@calbus/testkit';
import axe from 'axe-core';
import { type Browser, type BrowserContextOptions, chromium, type Page } from 'playwright-core';

const CHROMIUM_EXECUTABLE_NAMES = ['chromium', 'chromium-browser', 'google-chrome'];
const MACOS_CHROME_PATH = '/Applications/Google Chrome.app/Contents/MacOS/Google Chrome';

/** Returns the first of `names` that is in a directory of PATH, or else `fallbackPath` if it exists. */
export function findExecutable(names: string[], fallbackPath: string): string | undefined {
  const pathCandidates = (process.env.PATH ?? '')
    .split(delimiter)
    .flatMap((directory) => names.map((name) => join(directory, name)));
  return [...pathCandidates, fallbackPath].find(existsSync);
}

function findChromium(): string {
  const executablePath =
    process.env.CHROMIUM_PATH || findExecutable(CHROMIUM_EXECUTABLE_NAMES, MACOS_CHROME_PATH);
  if (executablePath) return executablePath;
  throw new Error(
    "The web app's tests need Chromium or Chrome. Install it (`apt-get install chromium`), or set CHROMIUM_PATH.",
  );
}

export async function launchBrowser(): Promise<Browser> {
  return chromium.launch({
    executablePath: findChromium(),
    args: [
      '--disable-gpu',
      '--disable-quic',
      '--no-first-run',
      '--disable-background-networking',
      '--disable-component-update',
      '--disable-sync',
    ],
  });
}

export interface PageSession {
  page: Page;
  /** Uncaught errors, Content Security Policy violations, and cross-origin requests. */
  pageErrors: string[];
  navigateToPath(path: string): Promise<unknown>;
}

export async function openPage(
  browser: Browser,
  url: string,
  options: BrowserContextOptions = {},
): Promise<PageSession> {
  const page = await browser.newPage({
    locale: 'en-GB',
    timezoneId: 'Europe/Copenhagen',
    viewport: { width: 1360, height: 900 },
    reducedMotion: 'reduce',
    ...options,
  });
  page.setDefaultTimeout(20_000);
  const pageErrors: string[] = [];
  const { origin } = new URL(url);
  page.on('pageerror', (error) => pageErrors.push(error.message));
  page.on('console', (message) => {
    // Chromium logs every HTTP error status and dropped connection. The app handles those, so they are ignored.
    if (message.type() === 'error' && !/^(Failed to load resource|WebSocket connection)/.test(message.text()))
      pageErrors.push(message.text());
  });
  page.on('request', (request) => new URL(request.url()).origin !== origin && pageErrors.push(request.url()));
  await page.goto(url);
  return { page, pageErrors, navigateToPath: (path) => page.goto(origin + path) };
}

/** Opens the app through a sign-in link, like the one that `npm start` prints. */
export async function openSignedInPage(
  browser: Browser,
  api: ApiClient,
  options?: BrowserContextOptions,
): Promise<PageSession> {
  const session = await openPage(browser, await createSignInLink(api), options);
  await session.page.waitForURL('**/app/calendars');
  return session;
}

export async function createSignInLink(api: ApiClient): Promise<string> {
  return (await api.post('/v1/sign-in-links', {})).body.url;
}

/** Returns the WCAG violations that axe reports for the current state of `page`. */
export async function getAccessibilityViolations(page: Page): Promise<string[]> {
  await page.mouse.move(0, 0);
  await page
    .locator('[aria-label=Loading], [role=tooltip], [data-loading]')
    .first()
    .waitFor({ state: 'detached' });
  if (!(await page.evaluate('window.axe !== undefined'))) await page.evaluate(axe.source);
  const { violations } = await page.evaluate<axe.AxeResults>(`axe.run({
    preload: false,
    resultTypes: ['violations'],
    runOnly: ['wcag2a', 'wcag2aa', 'wcag21a', 'wcag21aa', 'wcag22aa'],
  })`);
  return violations.flatMap(({ id, nodes }) =>
    nodes.slice(0, 3).map((node) => `${id}: ${node.html.slice(0, 200)} ${node.failureSummary}`),
  );
}
