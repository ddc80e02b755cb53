import type { Locator, Page } from 'playwright-core';
import { getButton } from './page-helpers.ts';

export const getCalendarRow = (page: Page, name: string) =>
  page.getByRole('row').filter({ has: getButton(page, name) });

/** Waits for the previous dialog to close, and opens the one of a calendar's menu item. */
export async function openMenuItem(page: Page, calendarName: string, itemName: string): Promise<Locator> {
  await page.getByRole('dialog').waitFor({ state: 'hidden' });
  await getButton(page, `More for ${calendarName}`).click();
  await page.getByRole('menuitem', { name: itemName }).click();
  return page.getByRole('dialog');
}

/** `files` are pairs of a name and its content. */
export function dropFiles(container: Page | Locator, files: [string, string | Buffer][]): Promise<void> {
  const fileBytes = files.map(([name, content]) => [name, [...Buffer.from(content)]]);
  return container.getByRole('button', { name: /^Drop / }).evaluate((dropzone, entries) => {
    const dataTransfer = new DataTransfer();
    for (const [name, bytes] of entries) dataTransfer.items.add(new File([new Uint8Array(bytes)], name));
    dropzone.dispatchEvent(new DragEvent('drop', { dataTransfer, bubbles: true, cancelable: true }));
  }, fileBytes);
}
