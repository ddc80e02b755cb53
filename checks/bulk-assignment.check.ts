import { expect, test } from 'vitest';
import { getButton, getCard, submitDialog, waitForText } from '../apps/web/test/page-helpers.ts';
import {
  ACME,
  getRowCheckbox,
  getUndoBar,
  pressKeys,
  startTimesheetFixture,
} from '../apps/web/test/timesheet-helpers.ts';

const { createUser } = await startTimesheetFixture();

test('a selection spans pages and batches, follows live updates, and is undone field by field', async () => {
  const shifts = Array.from({ length: 41 }, (_, index) => ({
    uid: `shift${index}`,
    summary: `Shift ${index}`,
    start: `2026-03-03T09:${10 + index}`,
    end: `2026-03-03T09:${11 + index}`,
    rrule: 'FREQ=DAILY;COUNT=25',
  }));
  const release = { uid: 'release', summary: 'Release', start: '2026-03-01T23:00', end: '2026-03-02T01:00' };
  const audit = { uid: 'audit', summary: 'Audit', start: '2026-03-02T10:00' };
  const demo = { uid: 'demo', summary: 'Demo', start: '2026-03-02T12:00' };
  const user = await createUser([release, audit, demo, ...shifts], { clients: [ACME] });
  const { api, getTimesheet } = user;
  const findEntry = async (title: string) =>
    (await getTimesheet()).entries.find((entry) => entry.title === title);
  const { occurrence } = await findEntry('Audit');
  const adjustment = { title: 'Tax audit', minutes: 45, billable: false };
  await api.put('/v1/timesheet/adjustments', { occurrence, adjustment });
  await api.post('/v1/timesheet/entries', { date: '2026-03-02', minutes: 30, title: 'Travel' });
  const page = await user.openTimesheet({ locale: 'en-US' });
  const [undoBar, toolbar] = [getUndoBar(page), page.locator('.selection-toolbar')];
  const dialog = page.getByRole('dialog');

  await getRowCheckbox(page, 'Release').first().click();
  await waitForText(toolbar, '2 selected · 2.00 h');
  await getRowCheckbox(page, 'Demo').click({ modifiers: ['Shift'] });
  await waitForText(toolbar, '5 selected');
  await getButton(toolbar, 'Assign selected').click();
  await waitForText(dialog, 'An event that spans several days changes on all of them');
  await dialog.getByPlaceholder('Pick or type').fill('Acme');
  await dialog.getByPlaceholder('Optional').fill('Site');
  // While the dialog is open, one selected occurrence moves and another is deleted.
  await user.replaceEvents([release, { ...audit, start: '2026-03-02T15:00' }, ...shifts]);
  await waitForText(toolbar, '4 selected');
  await submitDialog(page, 'Assign');
  await waitForText(
    undoBar,
    'Assigned 4 entries to Acme · Site. Skipped 1 entry that changed in the meantime.',
  );
  const auditEntry = await findEntry('Tax audit');
  expect(auditEntry.adjustment).toEqual({ ...adjustment, client: 'Acme', project: 'Site' });
  await waitForText(getCard(page, 'Acme'), '€250.00');

  await api.put('/v1/timesheet/adjustments', {
    occurrence: auditEntry.occurrence,
    adjustment: { ...auditEntry.adjustment, minutes: 50 },
  });
  await getButton(undoBar, 'Undo').click();
  await waitForText(undoBar, 'Restored 4 entries.');
  const adjustments = await api.listAllItems('/v1/timesheet/adjustments');
  expect(adjustments.map((item) => item.adjustment)).toEqual([{ ...adjustment, minutes: 50 }]);
  expect(await findEntry('Travel')).toMatchObject({ client: null, project: null, minutes: 30 });

  await page.getByLabel('Filter entries').fill('shift');
  await page.locator('[data-row-index="49"]').press('Shift+ArrowDown');
  await waitForText(page, '51–100 of 1,025');
  await waitForText(toolbar, '2 selected');
  let requestCount = 0;
  await page.route('**/v1/timesheet/adjustments/batch', (route) =>
    ++requestCount === 2 ? route.fulfill({ status: 500 }) : route.continue(),
  );
  await pressKeys(page, 'Control+a', 'p');
  await waitForText(undoBar, 'Marked 1,000 entries as personal. Saving failed for 25 entries');
  await pressKeys(page, 'Control+z');
  await waitForText(undoBar, 'Restored');
  await getButton(page, 'Mark the rest as personal').click();
  await waitForText(undoBar, 'Marked 1,028 entries as personal.');
  expect((await getTimesheet()).entries).toMatchObject([{ title: 'Travel' }]);

  await getButton(page, 'Choose other dates').click();
  await getButton(dialog, 'Last week').click();
  await getButton(page, 'Next week').waitFor();
  expect(new Date(new URL(page.url()).searchParams.get('from')).getUTCDay()).toBe(0);
});

test('a bulk assignment keeps each project, unless the client is changed', async () => {
  const { api, getTimesheet, openTimesheet } = await createUser(
    [{ uid: 'design', summary: '[Acme][Site] Design', start: '2026-03-02T09:00' }],
    { clients: [{ ...ACME, aliases: ['ACM'] }] },
  );
  const manualEntry = { date: '2026-03-03', minutes: 30, title: 'Travel', client: 'Acme', project: 'Audit' };
  await api.post('/v1/timesheet/entries', manualEntry);
  const page = await openTimesheet();
  const dialog = page.getByRole('dialog');
  async function assignBothEntries(editForm: () => Promise<void>): Promise<string[]> {
    for (const title of ['Design', 'Travel']) await getRowCheckbox(page, title).check();
    await getButton(page, 'Assign selected').click();
    await editForm();
    await submitDialog(page, 'Assign');
    return (await getTimesheet()).entries.map(
      (entry) => `${entry.client} ${entry.project} ${entry.billable}`,
    );
  }
  const fillClient = (name: string) => dialog.getByPlaceholder('Pick or type').fill(name);

  const unbilledEntries = await assignBothEntries(async () => {
    await waitForText(dialog, 'Entries of Acme keep their projects');
    await fillClient('acm');
    await dialog.getByLabel('Billable').dispatchEvent('click');
  });
  expect(unbilledEntries).toEqual(['Acme Site false', 'Acme Audit false']);
  expect(await assignBothEntries(() => fillClient('Globex'))).toEqual([
    'Globex null false',
    'Globex null false',
  ]);
});
