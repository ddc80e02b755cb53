import type { FeedEvent } from '@calbus/testkit';
import type { Locator } from 'playwright-core';
import { expect, test } from 'vitest';
import { expectAccessible, getButton, getCard, submitDialog, waitForText } from './page-helpers.ts';
import {
  ACME,
  getRowCheckbox,
  getUndoBar,
  MARCH,
  ME,
  pressKeys,
  SETTINGS_PATH,
  startTimesheetFixture,
} from './timesheet-helpers.ts';

const { createUser } = await startTimesheetFixture();

const MAX_TAB_PRESSES = 60;

const waitForFocus = (locator: Locator) => locator.and(locator.page().locator(':focus')).waitFor();

async function tabToElement(locator: Locator, key = 'Tab'): Promise<void> {
  const element = await locator.elementHandle();
  const isFocused = () => element.evaluate((node) => node === document.activeElement);
  for (let pressCount = 0; pressCount < MAX_TAB_PRESSES && !(await isFocused()); pressCount++)
    await locator.page().keyboard.press(key);
  expect(await isFocused()).toBe(true);
}

/** Creates `count` weekly occurrences of one hour. */
function createSeries(summary: string, start: string, count: number, guest?: string): FeedEvent {
  const participants = guest && { organizer: ME, attendees: [ME, guest] };
  return { uid: start, summary, start, rrule: `FREQ=WEEKLY;COUNT=${count}`, ...participants };
}

test('the keyboard alone leads from an untagged calendar to a new invoice', async () => {
  const { api, getTimesheet, openTimesheet } = await createUser([
    createSeries('Roadmap', '2026-03-02T09:00', 5, 'pm@acme.example'),
    createSeries('Migration', '2026-03-03T09:00', 4, 'cto@globex.example'),
    ...['Dentist', 'Slides', 'Report', 'Haircut', 'Yoga'].map((summary, index) =>
      createSeries(summary, `2026-03-1${index}T14:00`, 1),
    ),
  ]);
  const page = await openTimesheet();
  const [suggestions, undoBar] = [getCard(page, 'Suggestions'), getUndoBar(page)];
  const acmeCard = getCard(page, 'Acme Ltd');
  await waitForText(suggestions, '5.00 h in 5 entries');
  expect(await suggestions.getByRole('listitem').first().innerText()).toMatch(
    /a guest is from acme\.example[\s\S]*Such as “Roadmap”/,
  );

  await tabToElement(suggestions.getByLabel('Client for the suggestion Acme'));
  await page.keyboard.type('Acme Ltd');
  await pressKeys(page, 'Enter');
  await waitForText(undoBar, 'Assigned 5 entries to Acme Ltd.');
  await waitForFocus(getButton(suggestions, 'Accept Globex'));
  await pressKeys(page, 'Enter');
  await waitForText(undoBar, 'Assigned 4 entries to Globex.');
  await waitForFocus(undoBar);
  await pressKeys(page, 'Control+z');
  await getButton(suggestions, 'Accept Globex').waitFor();
  expect((await api.get(SETTINGS_PATH)).body.clients).toMatchObject([{ name: 'Acme Ltd' }]);
  await tabToElement(getButton(suggestions, 'Accept Globex'), 'Shift+Tab');
  await pressKeys(page, 'Enter');
  await waitForFocus(undoBar);

  await tabToElement(getButton(page, 'Select entries'), 'Shift+Tab');
  await pressKeys(page, 'Enter', 'ArrowDown');
  await waitForFocus(getRowCheckbox(page, 'Dentist'));
  await pressKeys(page, 'p');
  await waitForText(undoBar, 'Marked 1 entry as personal.');
  await waitForFocus(getRowCheckbox(page, 'Slides'));
  await pressKeys(page, 'Shift+ArrowDown', 'Shift+ArrowDown', 'Shift+ArrowUp');
  await waitForText(page, '2 selected · 2.00 h');
  await expectAccessible(page);
  await pressKeys(page, 'a');
  await waitForFocus(page.getByRole('dialog').getByPlaceholder('Pick or type'));
  await page.keyboard.type('acme ltd');
  await pressKeys(page, 'Enter');
  await waitForText(undoBar, 'Assigned 2 entries to Acme Ltd.');
  await waitForFocus(getRowCheckbox(page, 'Haircut'));

  await tabToElement(getButton(undoBar, 'Set a rate'));
  await pressKeys(page, 'Enter');
  await waitForFocus(page.getByRole('dialog').getByLabel('Hourly rate'));
  await page.keyboard.type('100');
  await pressKeys(page, 'Enter');
  await undoBar.getByRole('link', { name: 'Create invoice' }).waitFor();
  await page.getByRole('dialog').waitFor({ state: 'hidden' });
  await waitForText(acmeCard, '700.00');

  await tabToElement(getButton(page, 'Mark the rest as personal'), 'Shift+Tab');
  await pressKeys(page, 'Enter');
  await waitForText(undoBar, 'Marked 2 entries as personal.');
  await waitForFocus(undoBar);
  const { totals, leftOut } = await getTimesheet();
  expect(totals.map(({ client, minutes }) => [client, minutes])).toEqual([
    ['Acme Ltd', 420],
    ['Globex', 240],
  ]);
  expect(leftOut.map(({ title }) => title)).toEqual(['Dentist', 'Haircut', 'Yoga']);

  await tabToElement(acmeCard.getByRole('link', { name: 'Create invoice' }), 'Shift+Tab');
  await pressKeys(page, 'Enter');
  await page.waitForURL('**/app/invoices?new=1&client=Acme+Ltd&from=2026-03-01&to=2026-04-01');
});

test('cards show day rates, retainers, charges and invoices, and a rule that spans clients', async () => {
  const retainer = { from: '2026-02-01', monthly: '400.00', includedMinutes: 90, rollover: true };
  const address = { street: '1 Example St', postalCode: '10115', city: 'Berlin', country: 'DE' };
  const invoiceDetails = { address, vatCategory: 'S', vatRate: '19' };
  const { api, getTimesheet, openTimesheet } = await createUser(
    [
      createSeries('[Acme] Workshop', '2026-03-02T09:00', 3),
      createSeries('[Acme] Call', '2026-03-02T14:00', 1),
      createSeries('Weekly', '2026-03-03T09:00', 3, 'cto@globex.example'),
      createSeries('Weekly', '2026-03-25T09:00', 1, 'pm@acme.example'),
    ],
    {
      seller: { name: 'Example Consulting', vatId: 'DE123456789', email: ME, address },
      rules: [{ match: { titleWords: 'weekly' }, client: 'Globex' }],
      clients: [
        { ...ACME, ...invoiceDetails, rates: [{ daily: '960.00' }] },
        { ...ACME, name: 'Globex', retainer },
        { ...ACME, name: 'Initech' },
      ],
    },
  );
  const invoiceResponse = await api.post('/v1/invoices', {
    client: 'Acme',
    from: MARCH.from,
    to: '2026-03-20',
  });
  expect(invoiceResponse.body).toHaveProperty('invoice');
  const page = await openTimesheet({ colorScheme: 'dark' });
  const dialog = page.getByRole('dialog');
  const [acmeCard, globexCard, initechCard] = ['Acme', 'Globex', 'Initech'].map((name) =>
    getCard(page, name),
  );
  const getRow = (name: string) => page.getByRole('row', { name }).first();

  await waitForText(page, 'It matches meetings with globex.example');
  expect(await getRow('Workshop').innerText()).toMatch(/€960\.00 a day[\s\S]*0\.5 days\s+€480\.00/);
  await waitForText(getRow('Call'), 'Covered by the day’s other entries');
  await waitForText(getRow('Weekly'), 'Included in the retainer');
  await waitForText(acmeCard, '1.5 days');
  await waitForText(globexCard, '€500.00');
  expect(await globexCard.locator('canvas').getAttribute('aria-label')).toContain(
    '4.00 h used of 3.00 h (1.50 h rolled over), 1.00 h overage from Wed 25 Mar',
  );
  expect(await acmeCard.getByRole('link', { name: 'Invoiced' }).getAttribute('href')).toBe(
    `/app/invoices?invoice=${invoiceResponse.body.invoice.id}`,
  );
  expect(await acmeCard.getByRole('button', { name: 'Lock' }).count()).toBe(0);

  async function fillCharge(type: string, client: string, date: string, price: string): Promise<void> {
    await getButton(page, 'Add a charge').click();
    await dialog.getByLabel(type).check();
    await dialog.getByPlaceholder('Pick one').fill(client);
    await dialog.getByLabel('Description').fill(`${type} for ${client}`);
    await dialog.getByLabel('Day').fill(date);
    await dialog.getByLabel('Price').fill(price);
  }
  await fillCharge('Expense', 'Acme', '2026-03-10', '0,35');
  await waitForText(dialog, 'The next open day is 20 Mar 2026');
  await dialog.getByLabel('Day').fill('2026-03-24');
  await dialog.getByLabel('Quantity').fill('120');
  await submitDialog(page, 'Save');
  await waitForText(acmeCard, '€1,482.00');
  await waitForText(acmeCard, '1.5 days · €1,440.00');
  await waitForText(acmeCard.getByText('Not locked').locator('..'), '€42.00');
  expect(await acmeCard.getByRole('link', { name: 'Create invoice' }).getAttribute('href')).toContain(
    'from=2026-03-20&to=2026-04-01',
  );

  await fillCharge('Discount', 'Initech', '2026-03-10', '50');
  await submitDialog(page, 'Save');
  await waitForText(initechCard, '-€50.00');
  await page.getByRole('tab', { name: 'Charges' }).click();
  await waitForText(getRow('Expense for Acme'), '120 × €0.35');
  await getButton(page, 'Edit Discount for Initech on Tue 10 Mar').click();
  await dialog.getByLabel('Fixed fee').check();
  await submitDialog(page, 'Save');
  expect((await getTimesheet()).totals.map(({ amount }) => amount)).toEqual(['1482.00', '500.00', '50.00']);
  await waitForText(page, '€2,032.00');
  await expectAccessible(page);
  await getButton(page, 'Edit Discount for Initech on Tue 10 Mar').click();
  await submitDialog(page, 'Delete');
  await initechCard.waitFor({ state: 'hidden' });

  await getButton(page, 'Next month').click();
  await waitForText(globexCard, '0.00 h used of 1.50 h, 1.50 h left');
  await waitForText(globexCard, '€400.00');

  // A fee that changes after its month is locked is corrected through a review item.
  const settings = (await api.get(SETTINGS_PATH)).body;
  await api.post('/v1/timesheet/locks', { client: 'Globex', from: '2026-04-01', to: '2026-04-16' });
  const globex = { ...settings.clients[1], retainer: { ...retainer, monthly: '450.00' } };
  await api.put(SETTINGS_PATH, { ...settings, clients: settings.clients.with(1, globex) });
  await page.getByRole('button', { name: 'Correct it: For 2026-04' }).click();
  await waitForText(globexCard.getByText('Not locked').locator('..'), '€50.00');

  await page.clock.setFixedTime('2026-03-10T12:00Z');
  // The app keeps a reference to the Temporal object that the clock replaces.
  await page.reload();
  await getButton(page, 'Previous month').click();
  await waitForText(
    globexCard,
    '2.00 h used of 3.00 h (1.50 h rolled over), 1.00 h left. With 2.00 h planned: 1.00 h overage from Wed 25 Mar',
  );
});
