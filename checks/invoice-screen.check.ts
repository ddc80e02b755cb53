import { startCluster } from '@calbus/testkit';
import { afterAll, expect, test } from 'vitest';
import { launchBrowser } from '../apps/web/test/browser.ts';
import {
  ACME,
  ADDRESS,
  addTime,
  downloadFromMenu,
  MARCH,
  SELLER,
  SETTINGS_PATH,
  selectOption,
} from '../apps/web/test/invoice-helpers.ts';
import {
  expectAccessible,
  getButton,
  getCard,
  navigateToScreen,
  POLL_OPTIONS,
  pushUrl,
  trackSessions,
  waitForText,
} from '../apps/web/test/page-helpers.ts';

const [browser, cluster] = await Promise.all([launchBrowser(), startCluster({ schedulers: 0 })]);
afterAll(() => Promise.all([browser.close(), cluster.stop()]));

const { openApp } = trackSessions(browser);

test('on a phone, the register keeps currencies apart, and is filtered, paged and downloaded', async () => {
  const api = await cluster.api.createUserClient();
  const details = { address: ADDRESS, vatCategory: 'S', vatRate: '19' };
  const clients = [ACME, { ...ACME, name: 'Globex', currency: 'USD' }].map((client) => ({
    ...client,
    ...details,
  }));
  await api.put(SETTINGS_PATH, { seller: SELLER, clients });
  const { page } = await openApp(api, { colorScheme: 'dark', viewport: { width: 390, height: 800 } });
  await getButton(page, 'Menu').click();
  await navigateToScreen(page, 'Invoices');
  await waitForText(page, 'No invoices yet');

  await Promise.all([
    addTime(api, 'Acme', 120),
    addTime(api, 'Globex', 60),
    addTime(api, 'Acme', 60, '2026-04-01'),
  ]);
  await api.post('/v1/invoices', { client: 'Acme', ...MARCH, issueDate: '2026-04-01' });
  await api.post('/v1/invoices', { client: 'Globex', ...MARCH, issueDate: '2026-04-02' });
  for (let index = 0; index < 24; index++)
    await api.post('/v1/invoices', { client: 'Acme', from: '2026-04-01', to: '2026-05-01', draft: true });
  const [overview, rows] = [
    getCard(page, 'Overview'),
    page.getByRole('table', { name: 'Invoices' }).locator('tbody tr'),
  ];
  await getButton(page, 'Earlier invoices').click();
  await expect
    .poll(() => rows.allInnerTexts(), POLL_OPTIONS)
    .toEqual([expect.stringContaining('2026-0001 · Acme')]);
  expect(await overview.getByText('Overdue').locator('+ div').innerText()).toBe('€238.00\nUS$119.00');

  await selectOption(page, 'Status', 'Overdue');
  await selectOption(page, 'Year or quarter of issue', 'Q2 2026');
  await waitForText(overview, 'Acme €200.00');
  await overview.getByText('USD', { exact: true }).click();
  await waitForText(overview, 'Globex US$100.00');
  await waitForText(page.getByRole('row', { name: 'VAT 19% · EUR' }), '€38.00');
  await expectAccessible(page);
  expect(await page.evaluate('document.documentElement.scrollWidth')).toBeLessThanOrEqual(390);
  await selectOption(page, 'Show one client', 'Globex');
  await expect.poll(() => rows.count(), POLL_OPTIONS).toBe(1);
  const csv = await downloadFromMenu(page, 'Register', 'CSV');
  expect([csv.includes('2026-0001'), csv.includes('2026-0002')]).toEqual([false, true]);
  expect(await downloadFromMenu(page, 'Register', 'XLSX')).toMatch(/^PK/);

  await pushUrl(page, '/app/invoices?status=draft');
  await page.getByRole('link', { name: 'Draft · Acme' }).first().click();
  await getButton(page, 'Delete this draft').click();
  await getButton(page.getByRole('dialog'), 'Delete').click();
  await page.waitForURL('**/app/invoices');
  expect((await api.get('/v1/invoices', { status: 'draft' })).body.items).toHaveLength(23);
});

test('removing the sample keeps a client that has an address, a charge or an invoice', async () => {
  const api = await cluster.api.createUserClient();
  const { page } = await openApp(api);
  await getButton(page, 'Try the sample calendar').click();
  await waitForText(getCard(page, 'Acme'), '€');
  const settings = (await api.get(SETTINGS_PATH)).body;
  settings.clients[0].address = ADDRESS;
  const { etag } = (await api.put(SETTINGS_PATH, settings)).body;
  const date = Temporal.Now.plainDateISO().subtract({ years: 1 }).toString();
  await api.post('/v1/timesheet/charges', {
    type: 'expense',
    client: 'Globex',
    date,
    title: 'Train',
    price: '80',
  });
  await api.post('/v1/invoices', { client: 'Initech', ...MARCH, draft: true });

  await getButton(page, 'Remove the sample').click();
  await waitForText(page, 'Start with a calendar');
  await expect.poll(async () => (await api.get(SETTINGS_PATH)).body.etag, POLL_OPTIONS).not.toBe(etag);
  expect((await api.get(SETTINGS_PATH)).body.clients).toEqual(settings.clients);
});
