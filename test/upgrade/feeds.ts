// The feeds that record.ts syncs. The test does not import them: it reads the copies in the fixture.

/** Each argument holds content lines separated by ` | `. */
function formatEvent(...lines: string[]): string[] {
  const contentLines = lines.flatMap((line) => line.split(' | '));
  return ['BEGIN:VEVENT', 'DTSTAMP:20250101T000000Z', ...contentLines, 'END:VEVENT'];
}

function formatCalendar(header: string[], ...components: string[][]): string {
  const lines = ['BEGIN:VCALENDAR', 'VERSION:2.0', 'PRODID:-//example.com//Fixture//EN', ...header];
  return `${[...lines, ...components.flat(), 'END:VCALENDAR'].join('\r\n')}\r\n`;
}

/** A TZID that is no IANA or Windows name, so its definition is stored with each version. */
function formatPlantZone(daylightOffset: string): string[] {
  return [
    'BEGIN:VTIMEZONE | TZID:Plant Time',
    'BEGIN:STANDARD | DTSTART:19701101T020000 | RRULE:FREQ=YEARLY;BYMONTH=11;BYDAY=1SU',
    `TZOFFSETFROM:${daylightOffset} | TZOFFSETTO:+0315 | END:STANDARD`,
    'BEGIN:DAYLIGHT | DTSTART:19700315T020000 | RRULE:FREQ=YEARLY;BYMONTH=3;BYDAY=3SU',
    `RDATE:19690316T020000 | TZOFFSETFROM:+0315 | TZOFFSETTO:${daylightOffset} | END:DAYLIGHT`,
    'END:VTIMEZONE',
  ].flatMap((line) => line.split(' | '));
}

const BERLIN = 'TZID=Europe/Berlin';

/**
 * Revision 2 edits, overrides and deletes. Revision 3 drops past events and redefines a zone. Revision 4 is
 * synced only after the upgrade: it edits one series, and lists an archived event again.
 * Every series ends, so a published feed has the same content on any later date.
 */
export function createWorkFeed(revision: 1 | 2 | 3 | 4): string {
  const events = [
    revision !== 3 &&
      formatEvent('UID:kickoff | SUMMARY:Acme kickoff | DTSTART:20250203T090000Z | DTEND:20250203T103000Z'),
    revision < 3 &&
      formatEvent(
        'UID:onboarding | SUMMARY:Acme onboarding | RRULE:FREQ=DAILY;COUNT=2',
        `DTSTART;${BERLIN}:20250204T140000 | DURATION:PT1H`,
      ),
    formatEvent(
      'UID:standup | SUMMARY:Acme standup | CATEGORIES:Meeting,Acme',
      `DTSTART;${BERLIN}:20250317T090000 | DTEND;${BERLIN}:20250317T092000`,
      'RRULE:FREQ=WEEKLY;BYDAY=MO,TH;UNTIL=20250404T000000Z',
      ...(revision > 1 ? [`EXDATE;${BERLIN}:20250320T090000`] : []),
      `RDATE;${BERLIN}:20250322T110000 | RDATE;VALUE=PERIOD:20250323T100000Z/PT45M`,
    ),
    revision > 1 &&
      formatEvent(
        `UID:standup | RECURRENCE-ID;${BERLIN}:20250324T090000 | SEQUENCE:2 | SUMMARY:Acme standup (moved)`,
        `DTSTART;${BERLIN}:20250325T160000 | DTEND;${BERLIN}:20250325T164000`,
      ),
    formatEvent(
      'UID:inspection | SUMMARY:Plant inspection | CATEGORIES:Field | RRULE:FREQ=WEEKLY;COUNT=4',
      'DTSTART;TZID=Plant Time:20250305T150000 | DTEND;TZID=Plant Time:20250305T163000',
    ),
    revision > 1 &&
      formatEvent(
        'UID:inspection | RECURRENCE-ID;RANGE=THISANDFUTURE;TZID=Plant Time:20250319T150000',
        'SUMMARY:Plant inspection (late shift) | CATEGORIES:Field',
        'DTSTART;TZID=Plant Time:20250319T180000 | DTEND;TZID=Plant Time:20250319T190000',
      ),
    formatEvent(
      `UID:review | SUMMARY:Design review${revision === 4 ? ' (final)' : ''} | SEQUENCE:${Math.min(revision, 2)}`,
      `DTSTART:20250304T130000Z | DTEND:20250304T${revision > 1 ? '1510' : '1400'}00Z | STATUS:CONFIRMED`,
      'DESCRIPTION:Agenda:\\nbudget\\, "scope" and the team\'s résumé | LOCATION:Room 4',
      'ORGANIZER;CN=Project office:mailto:office@globex.example.com',
      'ATTENDEE;CN=Consulting;PARTSTAT=ACCEPTED;ROLE=REQ-PARTICIPANT:mailto:consulting@example.com',
      'ATTENDEE;PARTSTAT=TENTATIVE;ROLE=OPT-PARTICIPANT:mailto:finance@globex.example.com',
    ),
    formatEvent('UID:overlap | SUMMARY:Acme incident | DTSTART:20250304T133000Z | DURATION:PT25M'),
    formatEvent(
      'UID:declined | SUMMARY:Acme sales call | DTSTART:20250306T130000Z | DURATION:PT1H',
      'ATTENDEE;PARTSTAT=DECLINED:mailto:consulting@example.com',
    ),
    formatEvent(
      'UID:cancelled | SUMMARY:Acme demo | STATUS:CANCELLED | DTSTART:20250307T130000Z | DURATION:PT1H',
    ),
    formatEvent(
      'UID:workshop | SUMMARY:Acme workshop | DTSTART;VALUE=DATE:20250310 | DTEND;VALUE=DATE:20250312',
    ),
    formatEvent(
      'UID:floating | SUMMARY:Lunch | TRANSP:TRANSPARENT | DTSTART:20250313T120000 | DTEND:20250313T130000',
    ),
    formatEvent(
      'UID:private | SUMMARY:Appointment | CLASS:PRIVATE | DTSTART:20250314T220000Z | DURATION:P1DT2H',
    ),
    formatEvent('SUMMARY:Event without a UID | DTSTART:20250318T100000Z | DURATION:PT30M'),
    revision === 1 &&
      formatEvent('UID:deleted | SUMMARY:Acme retro | DTSTART:20250327T130000Z | DURATION:PT1H'),
    // From revision 2 on this event is unreadable, so its stored form is kept with a warning.
    formatEvent(
      `UID:unreadable | SUMMARY:Audit | DTSTART:${revision > 1 ? 'invalid' : '20250328T130000Z'} | DURATION:PT1H`,
    ),
    formatEvent(
      'UID:unknown-zone | SUMMARY:Supplier call | DTSTART;TZID=Undefined Zone:20250326T080000 | DURATION:PT1H',
    ),
  ];
  return formatCalendar(
    ['X-WR-CALNAME:Work', 'X-WR-TIMEZONE:Europe/Berlin', 'REFRESH-INTERVAL;VALUE=DURATION:PT20M'],
    formatPlantZone(revision < 3 ? '+0415' : '+0445'),
    ...events.filter((event) => event !== false),
  );
}

/** Declares no time zone, and contains characters whose encoding depends on the charset of the upload. */
export function createUploadFeed(): string {
  return formatCalendar(
    [],
    formatEvent('UID:floating | SUMMARY:Café planning | DTSTART:20250321T080000 | DTEND:20250321T091000'),
    formatEvent(
      'UID:closing | SUMMARY:Monthly closing | DTSTART;VALUE=DATE:20250131',
      'RRULE:FREQ=MONTHLY;BYMONTHDAY=-1 | EXRULE:FREQ=YEARLY;BYMONTH=4;BYMONTHDAY=30 | EXDATE;VALUE=DATE:20250228',
    ),
    formatEvent(
      'UID:closing | RECURRENCE-ID;VALUE=DATE:20250331 | SUMMARY:Quarterly closing | DTSTART;VALUE=DATE:20250329',
    ),
  );
}

export function createSingleEventFeed(uid: string, summary: string): string {
  return formatCalendar(
    [],
    formatEvent(`UID:${uid} | SUMMARY:${summary} | DTSTART:20250312T170000Z | DURATION:PT50M`),
  );
}
