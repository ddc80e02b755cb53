import { expect, test } from 'vitest';
import { getButton, waitForText } from '../apps/web/test/page-helpers.ts';
import { getUndoBar, ME, SETTINGS_PATH, startTimesheetFixture } from '../apps/web/test/timesheet-helpers.ts';

const { createUser } = await startTimesheetFixture();

test('an acceptance and its undo wait for no suggestions, and leave tagged time with its client', async () => {
  const { api, getTimesheet, openTimesheet } = await createUser(
    [
      {
        uid: 'roadmap',
        summary: 'Roadmap',
        start: '2026-03-02T09:00',
        rrule: 'FREQ=WEEKLY;COUNT=3',
        organizer: ME,
        attendees: [ME, 'pm@acme.example'],
      },
      { uid: 'workshop', summary: '[Acme] Workshop', start: '2026-03-03T09:00' },
      { uid: 'support', summary: '[Initech] Support', start: '2026-03-04T09:00' },
    ],
    { rules: [{ match: { title: 'Workshop' }, client: 'Umbrella' }] },
  );
  const { totals } = await getTimesheet();
  const page = await openTimesheet();
  const [acceptButton, undoBar] = [getButton(page, 'Accept Acme'), getUndoBar(page)];
  await acceptButton.waitFor();
  const { promise: release, resolve: releaseResponses } = Promise.withResolvers<void>();
  await page.route('**/v1/timesheet/suggestions?*', (route) => release.then(() => route.continue()));

  await acceptButton.click();
  await waitForText(undoBar, 'Assigned 3 entries to Acme.');
  expect(await acceptButton.count()).toBe(0);
  await page.keyboard.press('Control+z');
  await waitForText(undoBar, 'Removed 1 rule for Acme.');
  expect((await api.get(SETTINGS_PATH)).body.clients).toEqual([]);
  expect((await getTimesheet()).totals).toEqual(totals);
  releaseResponses();
  await acceptButton.waitFor();
});
