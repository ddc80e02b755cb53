import { once } from 'node:events';
import { type AddressInfo, createServer } from 'node:net';
import { type Browser, launch } from 'puppeteer-core';
import { findExecutable } from '../apps/web/test/browser.ts';

const MACOS_FIREFOX_PATH = '/Applications/Firefox.app/Contents/MacOS/firefox';

/** Disables telemetry, updates and background requests, beyond those that Puppeteer's profile disables. */
const OFFLINE_PREFERENCES = {
  'app.normandy.enabled': false,
  'app.shield.optoutstudies.enabled': false,
  'app.update.auto': false,
  'browser.region.network.url': '',
  'browser.region.update.enabled': false,
  'browser.safebrowsing.update.enabled': false,
  'dom.push.connection.enabled': false,
  'extensions.blocklist.enabled': false,
  'extensions.systemAddon.update.enabled': false,
  'network.captive-portal-service.enabled': false,
  'network.dns.disablePrefetch': true,
  'network.trr.mode': 5,
  'services.settings.server': 'data:,#remote-settings-dummy/v1',
  'toolkit.telemetry.enabled': false,
  'toolkit.telemetry.server': '',
  'toolkit.telemetry.unified': false,
};

/**
 * Launches the installed Firefox, and controls it through WebDriver BiDi. Playwright's BiDi channel requires
 * `emulation.setMediaFeaturesOverride`, which Firefox ESR lacks.
 */
export async function launchFirefox(downloadDirectory: string): Promise<Browser> {
  const executablePath = findExecutable(['firefox-esr', 'firefox'], MACOS_FIREFOX_PATH);
  if (!executablePath) throw new Error('This check requires `firefox-esr` or `firefox` on PATH.');
  // Firefox sends every non-loopback request to this proxy, which forwards nothing.
  const proxy = createServer((socket) => socket.destroy()).unref();
  await once(proxy.listen(0, '127.0.0.1'), 'listening');
  const { port } = proxy.address() as AddressInfo;
  const browser = await launch({
    browser: 'firefox',
    defaultViewport: { width: 1360, height: 900 },
    timeout: 120_000,
    executablePath,
    // A release build ignores `services.settings.server` without this variable.
    env: { ...process.env, MOZ_REMOTE_SETTINGS_DEVTOOLS: '1' },
    extraPrefsFirefox: {
      ...OFFLINE_PREFERENCES,
      'browser.download.folderList': 2,
      'browser.download.dir': downloadDirectory,
      'browser.download.alwaysOpenPanel': false,
      'pdfjs.disabled': true,
      'network.proxy.type': 1,
      'network.proxy.socks': '127.0.0.1',
      'network.proxy.socks_port': port,
      'network.proxy.socks5_remote_dns': true,
      'network.proxy.failover_direct': false,
      'network.proxy.allow_bypass': false,
      'ui.prefersReducedMotion': 1,
    },
  });
  browser.on('disconnected', () => void proxy.close());
  return browser;
}
