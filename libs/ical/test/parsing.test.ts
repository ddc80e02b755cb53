import { describe, expect, test } from 'vitest';
import { buildCalendar, buildComponent, buildEvent, expandFeed, getStarts, scanFeed } from './fixtures.ts';

const START = 'DTSTART:20250106T090000Z';
const BASE_FEED = buildCalendar(
  buildEvent('UID:a', START, 'SUMMARY:Café €5 “late”'),
  buildEvent('UID:b | DTSTART:20250107'),
);
const getFirstOccurrence = async (...lines: string[]) =>
  (await expandFeed(buildCalendar(buildEvent('UID:a', START, ...lines)))).occurrences[0];
const getWarningCodes = ({ warnings }) => warnings.map(({ code }) => code);

describe('encoding and line format variants', () => {
  test.each([
    ['LF line breaks', BASE_FEED.replaceAll('\r', '')],
    ['CR line breaks', BASE_FEED.replaceAll('\n', '')],
    ['doubled CRs', BASE_FEED.replaceAll('\r', '\r\r')],
    ['blank lines inside a fold', BASE_FEED.replace('Café', 'Ca\r\n\r\n\tfé')],
    ['a byte order mark and white space', `\ufeff \r\n\n\t  ${BASE_FEED}`],
    ['an inline image', BASE_FEED.replace('UID:b', 'IMAGE;VALUE=BINARY;ENCODING=BASE64:AA==\r\n$&')],
    ['no final line break', BASE_FEED.trimEnd()],
    ['text after END:VCALENDAR', `${BASE_FEED}<script>track()</script>\r\n\0\x1a`],
    ['text on the END:VCALENDAR line', `${BASE_FEED.trimEnd()}<!-- cached -->`],
    ['trailing spaces', BASE_FEED.replace(/^(BEGIN|END|DTSTART).*/gm, '$& \t')],
    ['spaces after every line', BASE_FEED.replace('Café', 'Ca\r\n fé').replaceAll('\r', '  \r')],
    ['a fold with two spaces inside a time', BASE_FEED.replace('T0900', 'T09\r\n  00')],
    ['names in lower case', BASE_FEED.replace(/^(BEGIN|END):.*|^[A-Z]+/gm, (name) => name.toLowerCase())],
  ])('%s', async (_, text) => {
    expect(await expandFeed(text)).toEqual(await expandFeed(BASE_FEED));
  });

  test('a fold inside a character', async () => {
    const bytes = Buffer.from(BASE_FEED);
    const foldIndex = bytes.indexOf('€') + 1;
    const folded = Buffer.concat([
      bytes.subarray(0, foldIndex),
      Buffer.from('\r\n '),
      bytes.subarray(foldIndex),
    ]);
    expect(await expandFeed(folded)).toEqual(await expandFeed(BASE_FEED));
  });

  const windows1252Bytes = Buffer.from(
    BASE_FEED.replace('€', '\x80').replace('“', '\x93').replace('”', '\x94'),
    'latin1',
  );
  test.each([
    ['windows-1252', windows1252Bytes],
    ['utf-16le', Buffer.from(`\ufeff${BASE_FEED}`, 'utf16le')],
    ['utf-16be', Buffer.from(BASE_FEED, 'utf16le').swap16()],
  ])('decodes %s with the charset option', async (charset, bytes) => {
    expect(await expandFeed(bytes, { charset })).toEqual(await expandFeed(BASE_FEED));
  });

  const bomFeed = `\ufeff${BASE_FEED}`;
  test.each([
    ['UTF-8', 'iso-8859-1', Buffer.from(bomFeed)],
    ['UTF-8', 'utf-16le', Buffer.from(bomFeed)],
    ['UTF-16LE', undefined, Buffer.from(bomFeed, 'utf16le')],
    ['UTF-16LE', 'utf-16be', Buffer.from(bomFeed, 'utf16le')],
    ['UTF-16BE', 'windows-1252', Buffer.from(bomFeed, 'utf16le').swap16()],
  ])('a %s byte order mark takes precedence over the charset %s', async (_, charset, bytes) => {
    expect(await expandFeed(bytes, { charset })).toEqual(await expandFeed(BASE_FEED));
    expect(scanFeed(bytes, () => 1, charset).events[0].parseEvent().event.summary).toBe('Café €5 “late”');
  });

  test.each([
    '<br />\n<b>Deprecated</b>: strftime() in <b>export.php</b><br />\n',
    '[06-Jan-2025] cache miss\r\n\r\n',
    'Content-Type: text/calendar\r\n\r\n',
    `${'x'.repeat(100_000)}\n`,
  ])('lines above BEGIN:VCALENDAR are skipped with a warning (%#)', async (preamble) => {
    const result = await expandFeed(preamble + BASE_FEED);
    expect(result.occurrences).toEqual((await expandFeed(BASE_FEED)).occurrences);
    expect(getWarningCodes(result)).toEqual(['bad_line']);
  });

  test('invalid bytes keep the event and produce a warning that names charset', async () => {
    const { occurrences, warnings } = await expandFeed(windows1252Bytes);
    expect(occurrences).toHaveLength(2);
    expect(warnings).toEqual([
      { code: 'bad_encoding', message: expect.stringContaining('charset'), line: 6, uid: 'a' },
    ]);
    expect(getWarningCodes(await expandFeed(BASE_FEED.replace('€', '\ufffd')))).toEqual([]);
  });

  test('concatenated files', async () => {
    const secondFeed = buildCalendar(buildEvent('UID:c | DTSTART:20250108'));
    expect(await getStarts(`${BASE_FEED.trimEnd()}\ufeff${secondFeed}`)).toHaveLength(3);
    expect(await getStarts(`${BASE_FEED}notes\r\n${secondFeed}`)).toHaveLength(3);
    expect(await getStarts(BASE_FEED.replace('END:VCALENDAR', '') + secondFeed)).toHaveLength(3);
  });
});

describe('quoted-printable text', () => {
  const HEADER = 'SUMMARY;ENCODING=QUOTED-PRINTABLE';
  const buildFeed = (line: string) => buildCalendar(buildEvent(START, line, 'DTEND:20250106T100000Z'));

  test.each([
    ['escapes', `${HEADER}:M=C3=B8de =3D 1=0D=0A2`, 'Møde = 1\n2'],
    ['a CHARSET', `${HEADER};CHARSET=ISO-8859-1:M=F8de`, 'Møde'],
    ['an unescaped trail byte', `${HEADER};CHARSET=Shift_JIS:=83e=83X=83g`, 'テスト'],
    ['the vCalendar form', 'summary;quoted-printable:M=c3=b8de', 'Møde'],
    ['soft line breaks', `${HEADER}:M=C3=\r\n=B8de om=\r\n budget=\r\ntet`, 'Møde om budgettet'],
    [
      'continuations that resemble properties',
      `${HEADER}:=\r\nEnd: noon, =\r\nX-ray: 2`,
      'End: noon, X-ray: 2',
    ],
    ['folds, also inside an escape', `${HEADER}:M=\r\n C3=B\r\n 8d\r\n e`, 'Møde'],
    ['a soft line break at the end', `${HEADER}:M=C3=B8de=`, 'Møde'],
    ['unescaped non-ASCII text', `${HEADER}:M=C3=B8de på café`, 'Møde på café'],
    ['an escaped NUL', `${HEADER}:a=00b`, 'ab'],
    ['no ENCODING', 'SUMMARY:a=3D=\r\n b=', 'a=3D=b='],
  ])('%s', async (_, line, summary) => {
    expect(await expandFeed(buildFeed(line))).toMatchObject({
      occurrences: [{ summary, end: '2025-01-06T10:00:00Z' }],
      warnings: [],
    });
    expect(scanFeed(buildFeed(line), () => 1).events[0].parseEvent().event.summary).toBe(summary);
  });

  test("escapes use the feed's charset by default, and stay undecoded if it does not match", async () => {
    const feed = buildFeed(`${HEADER}:M=F8de`);
    expect((await expandFeed(feed, { charset: 'windows-1252' })).occurrences[0].summary).toBe('Møde');
    expect(await expandFeed(feed)).toMatchObject({
      occurrences: [{ summary: 'M=F8de' }],
      warnings: [{ code: 'bad_encoding' }],
    });
  });
});

describe('METHOD:CANCEL', () => {
  const series = buildEvent('UID:a', START, 'RRULE:FREQ=DAILY;COUNT=3 | STATUS:CONFIRMED');

  test('cancels the events of its own VCALENDAR only', async () => {
    const otherCalendar = buildCalendar('METHOD:REQUEST', buildEvent('UID:b | DTSTART:20250201'));
    expect(await getStarts(buildCalendar('method:Cancel', series) + otherCalendar)).toEqual(['2025-02-01']);
  });

  test('cancels one instance of an earlier invitation', async () => {
    const cancellation = buildEvent('UID:a | RECURRENCE-ID:20250107T090000Z | SEQUENCE:1');
    expect(
      await getStarts(buildCalendar('METHOD:REQUEST', series) + buildCalendar('METHOD:CANCEL', cancellation)),
    ).toEqual(['2025-01-06T09:00:00Z', '2025-01-08T09:00:00Z']);
  });

  test('changes the fingerprint of an otherwise identical event', () => {
    const getFingerprint = (method: string) =>
      scanFeed(buildCalendar(`METHOD:${method}`, series)).events[0].fingerprint;
    expect(getFingerprint('CANCEL')).not.toBe(getFingerprint('REQUEST'));
  });

  test('produces a warning below an event', async () => {
    expect(getWarningCodes(await expandFeed(buildCalendar(series, 'METHOD:CANCEL')))).toEqual([
      'bad_nesting',
    ]);
  });
});

describe('rejected input', () => {
  test.each([
    ['', 'empty'],
    [' \r\n', 'empty'],
    ['<!DOCTYPE html><html>', 'web page'],
    ['{"error":"gone"}', 'JSON'],
    ['BEGIN:VCARD\r\nEND:VCARD', 'contact card'],
    ['{}', 'JSON'],
    [Buffer.from(BASE_FEED, 'utf16le'), 'charset'],
    ['<br />\nFatal error: out of memory\n', 'web page'],
    [`<!DOCTYPE html>\n<pre>\n${BASE_FEED}</pre>`, 'web page'],
    [`PK\x03\x04work.ics\n${BASE_FEED}`, 'zip archive'],
    [`VERSION:2.0\r\n${buildEvent(START)}\r\nEND:VCALENDAR\r\n${BASE_FEED}`, 'BEGIN:VCALENDAR'],
    [BASE_FEED.replaceAll('\n', '\n  '), 'indented'],
    [buildEvent(START), 'BEGIN:VCALENDAR'],
  ])('content that is not a calendar (%#)', async (text, expectedReason) => {
    await expect(expandFeed(text)).rejects.toMatchObject({
      code: 'not_a_calendar',
      message: expect.stringContaining(expectedReason),
    });
  });

  test('a file truncated at any offset', async () => {
    for (let length = 'BEGIN:VCALENDAR'.length; length < BASE_FEED.trimEnd().length; length++)
      await expect(expandFeed(BASE_FEED.slice(0, length))).rejects.toMatchObject({ code: 'truncated' });
    await expect(expandFeed(BASE_FEED + BASE_FEED.slice(0, 60))).rejects.toMatchObject({ code: 'truncated' });
    await expect(expandFeed(`${BASE_FEED.slice(0, 60)}\r\n${BASE_FEED}`)).rejects.toMatchObject({
      code: 'truncated',
    });
  });

  test('components nested more than 16 deep', async () => {
    const buildNestedComponents = (depth: number) =>
      depth ? buildComponent('X-PART', buildNestedComponents(depth - 1)) : '';
    expect(await getStarts(buildCalendar(buildEvent(START, buildNestedComponents(14))))).toHaveLength(1);
    await expect(
      expandFeed(buildCalendar(buildEvent(START, buildNestedComponents(15)))),
    ).rejects.toMatchObject({ code: 'too_large' });
  });

  test('an event of more than 32 MiB, but not an attachment', async () => {
    const oversizedValue = 'A'.repeat(33 * 2 ** 20);
    await expect(getFirstOccurrence(`DESCRIPTION:${oversizedValue}`)).rejects.toMatchObject({
      code: 'too_large',
    });
    expect(
      await getFirstOccurrence(`ATTACH;ENCODING=BASE64:${oversizedValue}`, 'SUMMARY:kept'),
    ).toMatchObject({ summary: 'kept' });
  });

  test.each([
    { from: 'soon' },
    { to: '2025-02-30' },
    { to: '2020-01-01' },
    { tz: 'Mars/Base' },
    { charset: 'x' },
  ])('the invalid option %o', (options) =>
    expect(expandFeed(BASE_FEED, options)).rejects.toThrow(RangeError),
  );
});

describe('a malformed event produces a warning and does not affect other events', () => {
  const expandBetweenValidEvents = (malformedEvent: string) =>
    expandFeed(buildCalendar(buildEvent('UID:a', START), malformedEvent, buildEvent('UID:z', START)));

  test.each([
    ['bad_line', 3, 10, buildEvent('UID:m', START, 'no colon here')],
    ['bad_line', 3, 11, buildEvent('UID:m', START, 'DESCRIPTION:Agenda', 'Begin: noon')],
    ['bad_value', 3, 10, buildEvent('UID:m', START, 'DTEND:later')],
    ['bad_value', 3, 10, buildEvent('UID:m', START, 'EXDATE:20250231')],
    ['bad_value', 3, 10, buildEvent('UID:m', START, 'DURATION:P20M')],
    ['bad_value', 3, 10, buildEvent('UID:m', START, 'DURATION:P1M2D')],
    ['bad_rule', 3, 10, buildEvent('UID:m', START, 'RRULE:FREQ=OFTEN')],
    ['bad_rule', 3, 10, buildEvent('UID:m', START, 'RRULE:FREQ=DAILY;INTERVAL=-1')],
    ['bad_rule', 3, 10, buildEvent('UID:m', START, 'RRULE:RSCALE=MARTIAN;FREQ=YEARLY')],
    ['repeated_property', 3, 10, buildEvent('UID:m', START, 'DTSTART:20300101')],
    ['control_character', 3, 10, buildEvent('UID:m', START, 'SUMMARY:a\0b')],
    ['end_before_start', 3, 10, buildEvent('UID:m', START, 'DURATION:-PT1H')],
    ['bad_event', 2, 9, buildEvent('UID:m | DTSTART:20251301T090000Z')],
    ['bad_event', 2, 7, buildEvent('UID:m')],
    ['bad_event', 2, 10, buildEvent('UID:m', START, 'RECURRENCE-ID:x')],
    ['bad_nesting', 3, 7, `BEGIN:VEVENT | UID:m | ${START}`],
    ['bad_nesting', 3, 9, `UID:m | ${START} | END:VEVENT`],
    ['bad_nesting', 3, 10, buildEvent('UID:m', START, 'BEGIN:VALARM')],
  ])('%s (%#)', async (code, expectedCount, line, malformedEvent) => {
    const { occurrences, warnings } = await expandBetweenValidEvents(malformedEvent);
    expect(occurrences).toHaveLength(expectedCount);
    expect(warnings).toMatchObject([{ code, line }]);
  });

  test('line numbers count folds, blank lines and attachments', async () => {
    const { warnings } = await expandFeed(
      buildCalendar(buildEvent('UID:m', 'ATTACH:a\r\n b\r\n c\r\n', START, 'junk')),
    );
    expect(warnings).toMatchObject([{ line: 10, uid: 'm' }]);
  });

  test('warnings are capped', async () => {
    const { warnings } = await expandFeed(buildCalendar(...Array(150).fill(buildEvent('UID:m'))));
    expect(warnings).toHaveLength(100);
    expect(warnings.at(-1)).toEqual({
      code: 'too_many_warnings',
      message: '51 more warnings are not shown.',
    });
  });
});

describe('fields', () => {
  test('an absent property is null, and an empty one is an empty string', async () => {
    expect((await expandFeed(buildCalendar(buildEvent(START, 'LOCATION:')))).occurrences).toEqual([
      {
        uid: null,
        recurrenceId: null,
        start: '2025-01-06T09:00:00Z',
        end: '2025-01-06T09:00:00Z',
        allDay: false,
        summary: null,
        description: null,
        location: '',
        url: null,
        conferences: [],
        categories: [],
        status: null,
        class: null,
        transparent: false,
        showAs: 'busy',
        organizer: null,
        attendees: [],
      },
    ]);
  });

  test('escapes are processed left to right, and trailing spaces in text are preserved', async () => {
    const { summary } = await getFirstOccurrence(String.raw`SUMMARY;ALTREP="cid:a;b":C:\\new\, \N\temp\; `);
    expect(summary).toBe('C:\\new, \n\\temp; ');
  });

  test('malformed parameters are ignored without a warning', async () => {
    const { occurrences, warnings } = await expandFeed(
      buildCalendar(
        buildEvent('DTSTART; X-É=1;FLAG;;tzid = Asia/Tokyo:20250106T090000', 'SUMMARY;X=5" disk:a'),
      ),
    );
    expect([occurrences[0].start, occurrences[0].summary, warnings]).toEqual([
      '2025-01-06T00:00:00Z',
      'a',
      [],
    ]);
  });

  test('lines that are equal up to a quoted colon keep their own parameters', async () => {
    const { attendees } = await getFirstOccurrence(
      'ATTENDEE;CN="Desk: east":mailto:a@x',
      'ATTENDEE;CN="Desk: west":mailto:b@x',
    );
    expect(attendees).toMatchObject([
      { name: 'Desk: east', email: 'a@x' },
      { name: 'Desk: west', email: 'b@x' },
    ]);
  });

  test('organizer, attendees, categories, status and transparency', async () => {
    expect(
      await getFirstOccurrence(
        'ORGANIZER;CN="Desk, Front":MAILTO:desk@example.com',
        `ATTENDEE;MEMBER="mailto:a@x","mailto:b@x";cn=Room ^'A^';partstat=declined;ROLE=OPT-PARTICIPANT:mailto:a@example.com`,
        'ATTENDEE;EMAIL=b@example.com:urn:uuid:1 | ATTENDEE;CN=Guest:invalid:nomail',
        'CATEGORIES:Work, R\\,D | CATEGORIES:Work,Travel | STATUS:tentative | TRANSP:TRANSPARENT',
      ),
    ).toMatchObject({
      organizer: { email: 'desk@example.com', name: 'Desk, Front' },
      attendees: [
        { email: 'a@example.com', name: 'Room "A"', status: 'DECLINED', role: 'OPT-PARTICIPANT' },
        { email: 'b@example.com', name: null, status: null },
        { email: null, name: 'Guest' },
      ],
      categories: ['Work', 'R,D', 'Travel'],
      status: 'TENTATIVE',
      transparent: true,
    });
  });

  test('the URL, conferences and class', async () => {
    expect(
      await getFirstOccurrence(
        'URL;VALUE=URI:https://example.com/e?ids=1\\,2 | CLASS:confidential',
        'X-GOOGLE-CONFERENCE:https://meet.example.com/a | CONFERENCE;VALUE=URI;LABEL=Video:https://meet.example.com/a',
        'CONFERENCE;FEATURE=PHONE:tel:+1-555-0100,,42 | X-MICROSOFT-SKYPETEAMSMEETINGURL:https://teams.example.com/b',
      ),
    ).toMatchObject({
      url: 'https://example.com/e?ids=1,2',
      class: 'CONFIDENTIAL',
      conferences: [
        { url: 'https://meet.example.com/a', label: 'Video' },
        { url: 'tel:+1-555-0100,,42', label: null },
        { url: 'https://teams.example.com/b', label: null },
      ],
    });
  });

  test.each([
    ['X-MICROSOFT-CDO-BUSYSTATUS:FREE | TRANSP:OPAQUE', 'free', true],
    ['X-MICROSOFT-CDO-BUSYSTATUS:WORKINGELSEWHERE', 'free', true],
    ['X-MICROSOFT-CDO-BUSYSTATUS:TENTATIVE | TRANSP:TRANSPARENT', 'free', true],
    ['x-microsoft-cdo-busystatus:Tentative | STATUS:CONFIRMED', 'tentative', false],
    ['STATUS:TENTATIVE', 'tentative', false],
    ['X-MICROSOFT-CDO-BUSYSTATUS:OOF | X-MICROSOFT-CDO-INTENDEDSTATUS:FREE', 'busy', false],
    ['X-GOOGLE-EVENT-TYPE:workingLocation | SUMMARY:Library', 'working_location', true],
    ['X-GOOGLE-EVENT-TYPE:focusTime', 'busy', false],
  ])('%s is shown as %s', async (lines, showAs, transparent) => {
    expect(await getFirstOccurrence(lines)).toMatchObject({ showAs, transparent });
  });

  test.each([
    ['UID:a@google.com | SUMMARY:Office | CLASS:PUBLIC', 'working_location'],
    ['UID:a@google.com | SUMMARY:Office', 'free'],
    ['UID:a@google.com | SUMMARY:Office move | CLASS:PUBLIC', 'free'],
    ['UID:a@example.com | SUMMARY:Office | CLASS:PUBLIC', 'free'],
  ])('a transparent event with %s is shown as %s', async (lines, showAs) => {
    const { occurrences } = await expandFeed(buildCalendar(buildEvent(START, 'TRANSP:TRANSPARENT', lines)));
    expect(occurrences).toMatchObject([{ showAs }]);
  });

  test('VALARM and VTODO properties are not applied to events', async () => {
    const alarm = buildComponent(
      'VALARM',
      'UID:x | SUMMARY:Ring | DURATION:PT5M | ATTENDEE:mailto:x@example.com',
    );
    const { occurrences } = await expandFeed(
      buildCalendar(buildComponent('VTODO', START), buildEvent(alarm, 'UID:a', START)),
    );
    expect(occurrences).toMatchObject([
      { uid: 'a', summary: null, end: '2025-01-06T09:00:00Z', attendees: [] },
    ]);
  });
});
