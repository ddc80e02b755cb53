import { TimesheetSettings } from '@calbus/protocol';
import { createGoogleFeed } from '@calbus/testkit';
import { expect, it } from 'vitest';
import { buildTimesheetFromFile } from '../src/index.ts';
import { getMinutesByClient, MARCH } from './fixtures.ts';

const declinedAttendees = [{ email: 'me@example.com', partstat: 'DECLINED' }];
const feed = createGoogleFeed(
  [
    { uid: 'weekly', summary: '[Acme] Weekly', start: '2026-02-02T09:00', rrule: 'FREQ=WEEKLY' },
    { uid: 'party', summary: '[Acme] Party', start: '2026-03-06T15:00', attendees: declinedAttendees },
    { uid: 'dentist', start: '2026-03-10T08:00' },
  ],
  { name: 'me@example.com' },
);

async function buildMarchTimesheet(feedText: string, settings = {}) {
  const request = { ...MARCH, settings: TimesheetSettings.parse(settings) };
  return (await buildTimesheetFromFile(Buffer.from(feedText), request)).timesheet;
}

it("infers `me` from a Google feed's name unless it is set", async () => {
  const timesheet = await buildMarchTimesheet(feed);
  expect(getMinutesByClient(timesheet)).toEqual({ Acme: 300, null: 60 });
  expect(timesheet).toMatchObject({ leftOut: [{ reason: 'declined', title: 'Party' }], staleCalendars: [] });
  expect(getMinutesByClient(await buildMarchTimesheet(feed, { me: [] }))).toEqual({ Acme: 360, null: 60 });
});

it("matches a rule against the file's calendar name", async () => {
  const rules = [{ match: { calendar: 'me@example.com' }, client: 'Beta' }];
  expect(getMinutesByClient(await buildMarchTimesheet(feed, { rules }))).toEqual({ Acme: 300, Beta: 60 });
});

it('rejects a series that exceeds the entry limit, and reports its UID', async () => {
  const unboundedFeed = createGoogleFeed([
    { uid: 'tick', start: '2026-03-01T00:00', rrule: 'FREQ=SECONDLY' },
  ]);
  await expect(buildMarchTimesheet(unboundedFeed)).rejects.toMatchObject({
    code: 'too_many_occurrences',
    details: { uid: 'tick' },
  });
});

it('counts free time unless a rule matches it, asks about tentative time, and omits a working location', async () => {
  const createEvent = (summary: string, day: number, line: string) => ({
    uid: summary,
    summary,
    start: `2026-03-0${day}T09:00`,
    extraLines: [line],
  });
  const feedText = createGoogleFeed([
    createEvent('Webinar', 2, 'X-MICROSOFT-CDO-BUSYSTATUS:FREE'),
    createEvent('Workshop', 3, 'X-MICROSOFT-CDO-BUSYSTATUS:TENTATIVE'),
    createEvent('Branch office', 4, 'X-GOOGLE-EVENT-TYPE:workingLocation'),
  ]);
  const timesheet = await buildMarchTimesheet(feedText, { rules: [{ client: 'Acme' }] });
  expect(getMinutesByClient(timesheet)).toEqual({ Acme: 120 });
  expect(timesheet.leftOut).toMatchObject([{ reason: 'working_location', title: 'Branch office' }]);
  expect(timesheet.review).toContainEqual(
    expect.objectContaining({ code: 'tentative_invitation', title: 'Workshop' }),
  );

  const rules = [{ match: { showAs: 'free' }, excluded: true }, { client: 'Acme' }];
  expect((await buildMarchTimesheet(feedText, { rules })).entries).toMatchObject([{ title: 'Workshop' }]);
});
