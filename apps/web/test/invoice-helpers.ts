import { readFile } from 'node:fs/promises';
import type { ApiClient } from '@calbus/testkit';
import type { Locator, Page } from 'playwright-core';
import { getButton } from './page-helpers.ts';

export const SETTINGS_PATH = '/v1/timesheet/settings';
export const MARCH = { from: '2026-03-01', to: '2026-04-01' };
export const ADDRESS = { street: '1 Example St', postalCode: '10115', city: 'Berlin', country: 'DE' };
export const SELLER = { name: 'Example Consulting', vatId: 'DE123456789', address: ADDRESS };
export const ACME = { name: 'Acme', currency: 'EUR', rates: [{ hourly: '100.00' }] };

export const addTime = (api: ApiClient, client: string, minutes: number, date = '2026-03-03') =>
  api.post('/v1/timesheet/entries', { client, minutes, date });

export async function selectOption(
  page: Page,
  label: string,
  option: string,
  searchText?: string,
): Promise<void> {
  const input = page.getByRole('combobox', { name: label, exact: true }).last();
  await (searchText ? input.fill(searchText) : input.click());
  await page.getByRole('option', { name: option, exact: true }).click();
}

export async function readDownload(page: Page, control: Locator): Promise<string> {
  const [download] = await Promise.all([page.waitForEvent('download'), control.click()]);
  return readFile(await download.path(), 'latin1');
}

export async function downloadFromMenu(page: Page, menuLabel: string, itemLabel: string): Promise<string> {
  await getButton(page, menuLabel).click();
  return readDownload(page, page.getByRole('menuitem', { name: itemLabel }));
}
