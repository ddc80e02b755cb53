import { type ApiClient, createGoogleFeed, startCluster } from '@calbus/testkit';
import type { Locator, Page } from 'playwright-core';
import { afterAll, expect, test } from 'vitest';
import { sumAmounts } from '../src/format/amounts.ts';
import { launchBrowser } from './browser.ts';
import {
  ACME,
  ADDRESS,
  addTime,
  downloadFromMenu,
  MARCH,
  readDownload,
  SELLER,
  SETTINGS_PATH,
  selectOption,
} from './invoice-helpers.ts';
import {
  expectAccessible,
  getButton,
  getCard,
  navigateToScreen,
  POLL_OPTIONS,
  pushUrl,
  submitDialog,
  trackSessions,
  waitForText,
} from './page-helpers.ts';

const [browser, cluster] = await Promise.all([launchBrowser(), startCluster({ schedulers: 0 })]);
afterAll(() => Promise.all([browser.close(), cluster.stop()]));

const { openApp } = trackSessions(browser);

const getSettings = async (api: ApiClient) => (await api.get(SETTINGS_PATH)).body;

async function fillFields(container: Locator, valuesByLabel: Record<string, string>): Promise<void> {
  for (const [label, value] of Object.entries(valuesByLabel))
    await container.getByLabel(label, { exact: true }).last().fill(value);
}

/** Double-clicks the dialog's button, and drops the response of the request to `path` after it has taken effect. */
async function submitWithoutResponse(page: Page, label: string, path: string): Promise<void> {
  const dialog = page.getByRole('dialog');
  await page.route(`**${path}`, (route) => route.fetch().then(() => route.abort('connectionreset')));
  await getButton(dialog, label).evaluate((button) => [button.click(), button.click()]);
  await waitForText(dialog, 'The connection to calbus failed');
  await page.unroute(`**${path}`);
}

test('amounts are summed without loss', () => {
  expect(sumAmounts(['90071992547409.93', '0.01'])).toBe('90071992547409.94');
  expect(sumAmounts(['0.10', '-0.15'])).toBe('-0.05');
});

test('terms, numbering and the logo are saved, and a form keeps the settings that it does not show', async () => {
  const api = await cluster.api.createUserClient();
  const hiddenFields = {
    aliases: ['ACM'],
    address: ADDRESS,
    locale: 'es-AR',
    paymentDays: 0,
    appendix: true,
  };
  await api.put(SETTINGS_PATH, { seller: SELLER, clients: [{ ...ACME, ...hiddenFields }] });
  const { page } = await openApp(api);
  const dialog = page.getByRole('dialog');
  await navigateToScreen(page, 'Clients and rules');
  await getButton(page, 'Edit Acme').click();
  await getButton(dialog, 'Add a rate for a project').click();
  await selectOption(page, 'Per', 'Day');
  await fillFields(dialog, { 'Day rate': '1,200', 'Half a day is up to': '4:30' });
  await dialog.getByRole('combobox', { name: 'Project' }).last().fill('Audit');
  await dialog.getByRole('tab', { name: 'Retainer' }).click();
  await dialog.getByLabel('Monthly retainer').check();
  await fillFields(dialog, { 'Monthly fee': '2400', 'Included hours': '30', Discount: '2,5' });
  const year = new Date().getFullYear();
  await selectOption(page, 'First month', `January ${year}`, `January ${year}`);
  await selectOption(page, 'Last month', `June ${year}`, `June ${year}`);
  await getButton(dialog, 'Save').click();
  await waitForText(dialog, 'Day rate is not an amount');
  await expectAccessible(page);
  await fillFields(dialog, { 'Day rate': '1200' });
  await submitDialog(page, 'Save');
  await waitForText(
    page,
    `€2,400 a month for 30 h from January ${year} to June ${year} · €100.00 an hour, €1,200 a day for Audit`,
  );

  await getButton(page, 'Change the numbering').click();
  await fillFields(dialog, { Pattern: 'INV-{YYYY}', 'First sequence number': '42' });
  await getButton(dialog, 'Save').click();
  await waitForText(dialog, 'Must end in {N}');
  await fillFields(dialog, { Pattern: 'INV-{NNN}' });
  await waitForText(dialog, 'Example: INV-042');
  await submitDialog(page, 'Save');
  const { clients, seller, invoiceNumbering } = await getSettings(api);
  expect({ seller, invoiceNumbering }).toEqual({
    seller: SELLER,
    invoiceNumbering: { pattern: 'INV-{NNN}', first: 42 },
  });
  expect(clients).toEqual([
    {
      ...ACME,
      ...hiddenFields,
      id: expect.any(String),
      rates: [...ACME.rates, { project: 'Audit', daily: '1200' }],
      halfDayMinutes: 270,
      retainer: { from: `${year}-01-01`, to: `${year}-07-01`, monthly: '2400', includedMinutes: 1800 },
      discountPercent: '2.5',
    },
  ]);

  const uploadLogo = (buffer: Buffer) =>
    page.locator('input[type=file]').setInputFiles({ name: 'logo.png', mimeType: 'image/png', buffer });
  await uploadLogo(Buffer.alloc(600 * 1024));
  await waitForText(page, 'logo.png has 600 KiB, and the limit is 512 KiB');
  await uploadLogo(await page.screenshot({ clip: { x: 20, y: 20, width: 120, height: 32 } }));
  await expect
    .poll(() => page.getByAltText('Your logo').evaluate((image) => image.naturalWidth), POLL_OPTIONS)
    .toBe(120);
  await getButton(page, 'Remove the logo').click();
  await getButton(dialog, 'Remove').click();
  await getButton(page, 'Upload a logo').waitFor();
});

test('a timesheet becomes an invoice that is issued once, paid once, credited and refunded', async () => {
  const api = await cluster.api.createUserClient();
  await api.put(SETTINGS_PATH, { clients: [ACME], invoiceNumbering: { pattern: 'INV-{NNN}' } });
  // An event of more than 24 hours is a blocking review item.
  const fair = { uid: 'fair', start: '2026-03-09T09:00', end: '2026-03-10T15:00', summary: '[Acme] Fair' };
  await api.addAndSyncCalendar(createGoogleFeed([fair]));
  const { page } = await openApp(api);
  const [dialog, preview, summary] = [
    page.getByRole('dialog'),
    getCard(page, 'Preview'),
    getCard(page, 'Summary'),
  ];
  const listInvoices = () => api.listAllItems('/v1/invoices');
  async function createDraft(): Promise<void> {
    await pushUrl(page, `/app/invoices?${new URLSearchParams({ new: '1', client: 'Acme', ...MARCH })}`);
    await submitDialog(page, 'Create draft');
    await waitForText(preview, '€3,000.00');
  }
  await createDraft();
  await page.goBack();
  await page.getByRole('table', { name: 'Invoices' }).waitFor();
  await createDraft();
  expect(await listInvoices()).toHaveLength(1);
  expect(await getButton(page, 'Issue').isDisabled()).toBe(true);
  expect(await page.getByRole('link', { name: 'Review in the timesheet' }).getAttribute('href')).toBe(
    `/app/timesheet?${new URLSearchParams(MARCH)}`,
  );
  await expectAccessible(page);

  await getButton(page, 'Complete your details').click();
  await dialog.locator('[data-path=name][aria-invalid=true]:focus').waitFor();
  await fillFields(dialog, {
    'Legal name': SELLER.name,
    Street: '1 Example St',
    City: 'Berlin',
    'VAT ID': '123',
  });
  await selectOption(page, 'Country', 'Germany', 'Germ');
  await getButton(dialog, 'Save').click();
  await waitForText(dialog, 'Must start with a country code');
  await fillFields(dialog, { 'VAT ID': SELLER.vatId });
  await submitDialog(page, 'Save');
  await getButton(page, 'Complete the client').click();
  await dialog.locator('[data-path="address.street"]:focus').waitFor();
  await fillFields(dialog, {
    'Legal name': 'Acme <b>Ltd</b>',
    Street: '2 Example St',
    City: 'Dublin',
    'VAT rate': '19',
  });
  await selectOption(page, 'Country', 'Ireland', 'Irel');
  await selectOption(page, 'VAT treatment', 'Charge VAT');
  await expectAccessible(page);
  await submitDialog(page, 'Save');
  await waitForText(preview, '€3,570.00');
  await waitForText(preview, 'Acme <b>Ltd</b>');
  await getButton(page, 'Edit this draft').click();
  expect(await dialog.getByLabel('Issue date').inputValue()).toBe('');
  await fillFields(dialog, { Note: 'Thank you', 'Issue date': '2026-04-01' });
  await submitDialog(page, 'Save');
  expect(await readDownload(page, getButton(page, 'Draft PDF'))).toMatch(/^%PDF/);

  await addTime(api, 'Acme', 60);
  await getButton(page, 'Issue').click();
  await waitForText(dialog, 'now €3,689.00 instead of €3,570.00');
  expect(await getButton(dialog, 'Issue anyway').isDisabled()).toBe(true);
  await addTime(api, 'Acme', 60);
  await dialog.getByRole('checkbox').check();
  await getButton(dialog, 'Issue anyway').click();
  await waitForText(dialog, 'Not issued. The draft has changed, and its total is now €3,808.00');
  expect(await listInvoices()).toMatchObject([{ status: 'draft' }]);
  // Another tab recalculates the draft just before the request arrives.
  await page.route(
    '**/issue',
    async (route) => {
      await addTime(api, 'Acme', 60);
      const [{ id, draftOptions }] = await listInvoices();
      await api.put(`/v1/invoices/${id}`, { client: 'Acme', ...MARCH, ...draftOptions });
      await route.continue();
    },
    { times: 1 },
  );
  await dialog.getByRole('checkbox').check();
  await getButton(dialog, 'Issue anyway').click();
  await waitForText(dialog, 'now €3,927.00 instead of €3,808.00');
  await dialog.getByRole('checkbox').check();
  await submitWithoutResponse(page, 'Issue anyway', '/issue');
  await submitDialog(page, 'Issue anyway');
  await waitForText(summary, 'Overdue');
  const invoices = await listInvoices();
  expect(invoices).toMatchObject([
    { number: 'INV-001', totalAmount: '3927.00', issueDate: '2026-04-01', note: 'Thank you' },
  ]);
  expect(await downloadFromMenu(page, 'Download', 'PDF')).toContain('factur-x.xml');
  expect(await downloadFromMenu(page, 'Download', 'UBL')).toContain('<cbc:ID>INV-001');
  expect(await downloadFromMenu(page, 'Download', 'CII')).toContain('CrossIndustryInvoice');

  await getButton(page, 'Record a payment').click();
  expect(await dialog.getByLabel('Amount').inputValue()).toBe('3927.00');
  await dialog.getByLabel('Amount').fill('1000,50');
  await submitWithoutResponse(page, 'Record', '/payments');
  await submitDialog(page, 'Record');
  await waitForText(summary, '€2,926.50');
  await getButton(page, 'Record a payment').click();
  await api.post(`/v1/invoices/${invoices[0].id}/payments`, { date: '2026-04-02', amount: '7.50' });
  await getButton(dialog, 'Record').click();
  await waitForText(dialog, 'Not recorded, because the balance has changed');
  await waitForText(dialog, 'Acme owes €2,919.00');
  expect(await dialog.getByLabel('Amount').inputValue()).toBe('');
  await submitDialog(page, 'Cancel');
  await getButton(page, 'Delete the payment of €7.50').click();
  await getButton(dialog, 'Delete').click();
  await waitForText(summary, '€2,926.50');

  await getButton(page, 'Issue a credit note').click();
  await waitForText(dialog, 'The €1,000.50 that Acme has paid becomes a refund');
  await submitDialog(page, 'Issue credit note');
  await waitForText(preview, '-€3,927.00');
  await summary.getByRole('link', { name: 'Invoice INV-001' }).click();
  await summary.getByRole('link', { name: 'Credit note INV-002' }).waitFor();
  await getButton(page, 'Record a refund').click();
  await submitDialog(page, 'Record');
  await waitForText(summary, 'Credited');
  await page.getByRole('link', { name: 'All invoices' }).click();
  await waitForText(page.getByRole('row', { name: 'INV-002' }), '-€3,927.00');
  await waitForText(page.getByRole('row', { name: 'VAT 19%' }), '€0.00');
  await expectAccessible(page);
  expect((await listInvoices())[1].payments.map(({ amount }) => amount)).toEqual(['1000.50', '-1000.50']);
});
