import { describe, expect, test } from 'vitest';
import {
  DAY_MS,
  expandSeries,
  formatInstant,
  getIanaZone,
  getZoneUsage,
  groupSeries,
  HOUR_MS,
  parseWindow,
  parseWindowBound,
  toWallTime,
  ZoneResolver,
} from '../src/index.ts';
import {
  buildCalendar,
  buildCentralEuropeZone,
  buildComponent,
  buildEvent,
  expandFeed,
  getSpans,
  getStarts,
  scanFeed,
} from './fixtures.ts';

const buildFixedZone = (tzid: string, offset: string) =>
  buildComponent(
    'VTIMEZONE',
    `TZID:${tzid}`,
    buildComponent('STANDARD', `DTSTART:19700101T000000 | TZOFFSETFROM:${offset} | TZOFFSETTO:${offset}`),
  );

describe('zones', () => {
  test.each([
    ['Asia/Kolkata', '06:30'],
    ['asia/kathmandu', '06:15'],
    ['Australia/Lord_Howe', '01:30'],
    ['America/St_Johns', '14:30'],
    ['AUS Eastern Standard Time', '02:00'],
    ['Pacific Daylight Time', '19:00'],
    ['/vendor.example/2005_1/America/Argentina/Buenos_Aires', '15:00'],
    ['"(UTC+01:00) Amsterdam, Berlin, Bern, Rome, Stockholm, Vienna"', '10:00'],
    ['(UTC+09:00) Osaka, Sapporo, Tokyo', '03:00'],
    ['"(GMT-05:00) Eastern Time (US & Canada)"', '16:00'],
    ['"(UTC-07:00) Arizona"', '19:00'],
    ['"(UTC) Dublin, Edinburgh, Lisbon, London"', '11:00'],
    ['GMT+0530', '06:30'],
    ['-03', '15:00'],
    ['+9', '03:00'],
    ['"UTC−04:00"', '16:00'],
    ['"(UTC) Temps universel coordonné"', '12:00'],
    ['"(UTC-02:00) Tiempo universal coordinado-02"', '14:00'],
    ['"(UTC) Casablanca"', '11:00'],
  ])('noon in July in %s', async (tzid, time) => {
    const { occurrences, warnings } = await expandFeed(
      buildCalendar(buildEvent(`DTSTART;TZID=${tzid}:20250701T120000`)),
    );
    expect([occurrences[0].start, warnings]).toEqual([`2025-07-01T${time}:00Z`, []]);
  });

  test('an IANA name takes precedence over a VTIMEZONE, and a VTIMEZONE over an inferred zone', async () => {
    const getStartsInZone = (tzid: string) =>
      getStarts(
        buildCalendar(buildEvent(`DTSTART;TZID=${tzid}:20250701T120000`), buildFixedZone(tzid, '+0800')),
      );
    expect(await getStartsInZone('Europe/Paris')).toEqual(['2025-07-01T10:00:00Z']);
    expect(await getStartsInZone('/x/Europe/Paris')).toEqual(['2025-07-01T04:00:00Z']);
    expect(await getStartsInZone('BST')).toEqual(['2025-07-01T04:00:00Z']);
  });

  const getSummerStart = async (tzid: string, ...parts: string[]) =>
    (await getStarts(buildCalendar(...parts, buildEvent(`DTSTART;TZID="${tzid}":20250701T120000`))))[0];

  test.each([
    ['GMT', '+0000', '+0100', '11:00'],
    ['mst', '-0700', '-0600', '18:00'],
    ['EST', '+1000', '+1000', '02:00'],
    ['UTC', '+0000', '+0100', '12:00'],
  ])('noon in July in %s, defined as %s and %s', async (tzid, standardOffset, summerOffset, time) => {
    const zone = buildCentralEuropeZone(tzid).replace(/\+0[12]00/g, (offset) =>
      offset === '+0100' ? standardOffset : summerOffset,
    );
    expect(await getSummerStart(tzid, zone)).toBe(`2025-07-01T${time}:00Z`);
  });

  test('an abbreviation that is undefined, or defined as its fixed offset, is the IANA zone', async () => {
    expect(await getSummerStart('MST')).toBe('2025-07-01T19:00:00Z');
    const { zones } = scanFeed(buildCalendar(buildFixedZone('MST', '-0700'))).metadata;
    expect(new ZoneResolver(zones).getZoneSignature('MST')).toBe(new ZoneResolver().getZoneSignature('MST'));
  });

  test('a Windows zone defined as fixed is fixed only beside a numbered twin', async () => {
    const name = 'Romance Standard Time';
    const [fixedZone, twinZone] = [buildFixedZone(name, '+0100'), buildCentralEuropeZone(`${name} 2`)];
    expect(await getSummerStart(name, fixedZone)).toBe('2025-07-01T10:00:00Z');
    expect(await getSummerStart(name, fixedZone, twinZone)).toBe('2025-07-01T11:00:00Z');
    expect(await getSummerStart(`${name} 2`, twinZone, fixedZone)).toBe('2025-07-01T10:00:00Z');
  });

  test.each([
    ['(UTC+09:00) 大阪、札幌、東京', 'Europe/Oslo', '03:00', 'offset that it states'],
    ['(UTC+01:00) Mitteleuropa', 'America/Lima', '11:00', 'offset that it states'],
    ['(UTC+01:00) Mitteleuropa', '(UTC+01:00) Mitteleuropa', '11:00', 'offset that it states'],
    ['(UTC+01:00) Mitteleuropa', 'Europe/Oslo', '10:00', 'floating'],
  ])('the unknown zone %s in a calendar in %s', async (tzid, calendarZone, time, expectedMessage) => {
    const event = buildEvent(`DTSTART;TZID="${tzid}":20250701T120000`);
    expect(await expandFeed(buildCalendar(`X-WR-TIMEZONE:${calendarZone}`, event))).toMatchObject({
      occurrences: [{ start: `2025-07-01T${time}:00Z` }],
      warnings: [{ code: 'unknown_zone', message: expect.stringContaining(expectedMessage) }],
    });
  });

  test('a VTIMEZONE matches the tz database for decades', async () => {
    const buildWeeklyFeed = (tzid: string) =>
      buildCalendar(
        buildCentralEuropeZone('Custom'),
        buildEvent(`DTSTART;TZID=${tzid}:20000102T023000 | RRULE:FREQ=WEEKLY`),
      );
    const window = { from: '2000-01-01', to: '2090-01-01' };
    expect(await getStarts(buildWeeklyFeed('Custom'), window)).toEqual(
      await getStarts(buildWeeklyFeed('Europe/Berlin'), window),
    );
  });

  test('a VTIMEZONE whose rules have ended keeps its last offset', async () => {
    const expiredZone = buildCentralEuropeZone('Custom')
      .replace('BYMONTH=10', '$&;UNTIL=20101031T010000Z')
      .replace('BYMONTH=3', '$&;UNTIL=20110327T010000Z');
    expect(
      await getStarts(buildCalendar(expiredZone, buildEvent('DTSTART;TZID=Custom:20250101T120000'))),
    ).toEqual(['2025-01-01T10:00:00Z']);
  });

  test.each(['FREQ=SECONDLY', 'FREQ=YEARLY;BYMONTH=2;BYMONTHDAY=30'])(
    'expansion terminates for a VTIMEZONE with %s',
    async (rule) => {
      const zone = buildFixedZone('Custom', '+0300').replace('END:STANDARD', `RRULE:${rule}\r\n$&`);
      expect(await getStarts(buildCalendar(zone, buildEvent('DTSTART;TZID=Custom:20250101T120000')))).toEqual(
        ['2025-01-01T09:00:00Z'],
      );
    },
  );

  test('a VTIMEZONE with only TZOFFSETTO', async () => {
    const zone = buildComponent('VTIMEZONE', 'TZID:Custom', buildComponent('STANDARD', 'TZOFFSETTO:+530'));
    expect(await getStarts(buildCalendar(zone, buildEvent('DTSTART;TZID=Custom:20250101T120000')))).toEqual([
      '2025-01-01T06:30:00Z',
    ]);
  });

  test('an unknown TZID is treated as floating, with a warning', async () => {
    const { occurrences, warnings } = await expandFeed(
      buildCalendar(buildEvent('UID:a | DTSTART;TZID=Moon:20250101T120000')),
      { tz: 'Asia/Tokyo' },
    );
    expect(occurrences[0].start).toBe('2025-01-01T03:00:00Z');
    expect(warnings).toEqual([
      { code: 'unknown_zone', message: expect.stringContaining('"Moon"'), line: 3, uid: 'a' },
    ]);
  });

  test('X-WR-TIMEZONE takes precedence over tz', async () => {
    const text = buildCalendar('X-WR-TIMEZONE:America/Lima', buildEvent('DTSTART:20250101T120000'));
    expect(await getStarts(text, { tz: 'Asia/Tokyo' })).toEqual(['2025-01-01T17:00:00Z']);
  });

  test("the calendar's timeZone takes precedence over the X-WR-TIMEZONE of every calendar in a file", () => {
    const buildPart = (zone: string) =>
      buildCalendar(`X-WR-TIMEZONE:${zone}`, buildEvent('DTSTART:20250101T120000'));
    const { events, metadata } = scanFeed(buildPart('Asia/Tokyo') + buildPart('America/Lima'));
    const [, secondEvent] = events.map((scannedEvent) => scannedEvent.parseEvent().event);
    const [defaultZones, configuredZones] = [null, 'Asia/Tokyo'].map(
      (configuredZoneName) => new ZoneResolver(metadata.zones, metadata.timeZone, configuredZoneName),
    );
    const window = parseWindow({ from: '2025-01-01', to: '2025-01-02' });
    const [{ start }] = expandSeries(groupSeries([secondEvent])[0], configuredZones, window);
    expect(start).toBe(Date.parse('2025-01-01T03:00:00Z'));
    // The sync detects the moved event by comparing zone signatures.
    const getSignatures = (zones) =>
      getZoneUsage(secondEvent).tzids.map((tzid) => zones.getZoneSignature(tzid));
    expect(getSignatures(configuredZones)).not.toEqual(getSignatures(defaultZones));
  });

  test.each([
    ['(UTC-03:00) City of Buenos Aires', '15:00'],
    ['(UTC-07:00) Chihuahua, La Paz, Mazatlan', '19:00'],
    ['(UTC+10:30) Lord Howe Island', '01:30'],
    ['(UTC-11:00) Coordinated Universal Time-11', '23:00'],
    ['Mexico Standard Time 2', '19:00'],
    ['Pacific Time', '19:00'],
    ['/example.org/Canada/Eastern', '16:00'],
    ['+05:30', '06:30'],
  ])('noon in July in %s', async (tzid, expectedTime) => {
    const text = buildCalendar(buildEvent(`DTSTART;TZID="${tzid}":20250701T120000`));
    expect(await getStarts(text)).toEqual([`2025-07-01T${expectedTime}:00Z`]);
  });

  test('zone definitions are scoped to their VCALENDAR', async () => {
    const buildPart = (floatingZoneName: string, offset: string) =>
      buildCalendar(
        `X-WR-TIMEZONE:${floatingZoneName}`,
        buildFixedZone('Custom', offset),
        buildEvent('DTSTART;TZID=Custom:20250101T120000'),
        buildEvent('DTSTART:20250102T120000'),
      );
    expect(await getStarts(buildPart('Asia/Tokyo', '+0200') + buildPart('America/Lima', '-0200'))).toEqual([
      '2025-01-01T10:00:00Z',
      '2025-01-01T14:00:00Z',
      '2025-01-02T03:00:00Z',
      '2025-01-02T17:00:00Z',
    ]);
  });

  test.each([
    ['Pacific/Auckland', '20250928T023000', '2025-09-27T14:30:00Z'],
    ['Pacific/Auckland', '20250406T023000', '2025-04-05T13:30:00Z'],
    ['Australia/Lord_Howe', '20251005T021500', '2025-10-04T15:45:00Z'],
    ['Australia/Lord_Howe', '20250406T014500', '2025-04-05T14:45:00Z'],
    ['America/Santiago', '20250907T000000', '2025-09-07T04:00:00Z'],
  ])('the skipped or repeated time %s %s', async (tzid, time, instant) => {
    expect(await getStarts(buildCalendar(buildEvent(`DTSTART;TZID=${tzid}:${time}`)))).toEqual([instant]);
  });

  test.each([
    ['British Columbia Standard Time', 'America/Vancouver'],
    ['Alberta Standard Time', 'America/Edmonton'],
    ['Manitoba Standard Time', 'America/Winnipeg'],
  ])('the Windows name %s resolves to %s', (tzid, expectedName) => {
    expect(new ZoneResolver().findZone(tzid)?.name).toBe(expectedName);
  });

  test.each([
    ['Asia/Kolkata', 'Asia/Calcutta', '06:30'],
    ['US/Pacific-New', 'America/Los_Angeles', '19:00'],
    ['SystemV/EST5EDT', 'SystemV/EST5EDT', '16:00'],
  ])('%s has the stored signature %s', async (tzid, expectedSignature, expectedTime) => {
    expect(new ZoneResolver().getZoneSignature(tzid)).toBe(expectedSignature);
    const feed = buildCalendar(buildEvent(`DTSTART;TZID=${tzid}:20250701T120000`));
    expect(await getStarts(feed)).toEqual([`2025-07-01T${expectedTime}:00Z`]);
  });

  test('getTransitions returns the offset transitions in a range', () => {
    expect(getIanaZone('Europe/Lisbon').getTransitions(Date.UTC(2025, 0), Date.UTC(2026, 0))).toEqual([
      { atInstant: Date.UTC(2025, 2, 30, 1), offsetBeforeMs: 0, offsetAfterMs: HOUR_MS },
      { atInstant: Date.UTC(2025, 9, 26, 1), offsetBeforeMs: HOUR_MS, offsetAfterMs: 0 },
    ]);
  });
});

describe('durations', () => {
  const START_BEFORE_DST = 'DTSTART;TZID=Europe/Berlin:20250329T120000';
  test.each([
    [`${START_BEFORE_DST} | DURATION:P1D`, '2025-03-29T11:00:00Z/2025-03-30T10:00:00Z'],
    [`${START_BEFORE_DST} | DURATION:PT24H`, '2025-03-29T11:00:00Z/2025-03-30T11:00:00Z'],
    [`${START_BEFORE_DST} | DURATION:P0Y0M0DT1H30M`, '2025-03-29T11:00:00Z/2025-03-29T12:30:00Z'],
    [
      `${START_BEFORE_DST} | DURATION:PT5H | DTEND:20250329T130000`,
      '2025-03-29T11:00:00Z/2025-03-29T12:00:00Z',
    ],
    [
      `${START_BEFORE_DST} | DTEND;TZID=America/New_York:20250329T110000`,
      '2025-03-29T11:00:00Z/2025-03-29T15:00:00Z',
    ],
    [
      `${START_BEFORE_DST} | DTEND;TZID=Asia/Tokyo:20250329T130000`,
      '2025-03-29T11:00:00Z/2025-03-29T11:00:00Z',
    ],
    [`${START_BEFORE_DST} | DURATION:PT1D`, '2025-03-29T11:00:00Z/2025-03-30T10:00:00Z'],
    [`${START_BEFORE_DST} | DURATION:PT1W2H`, '2025-03-29T11:00:00Z/2025-04-05T12:00:00Z'],
    [`${START_BEFORE_DST} | DURATION:P20M`, '2025-03-29T11:00:00Z/2025-03-29T11:20:00Z'],
    [`${START_BEFORE_DST} | DURATION:PT1.25H`, '2025-03-29T11:00:00Z/2025-03-29T12:15:00Z'],
    ['DTSTART:2025-03-29T12:00:00+02:00', '2025-03-29T10:00:00Z/2025-03-29T10:00:00Z'],
    ['DTSTART;TZID=Asia/Tokyo:20250329', '2025-03-29/2025-03-30'],
    ['DTSTART:20250329 | DTEND:20250329', '2025-03-29/2025-03-30'],
    ['DTSTART:20250329 | DTEND:20250301', '2025-03-29/2025-03-30'],
    ['DTSTART:20250329 | DURATION:P1W', '2025-03-29/2025-04-05'],
    ['DTSTART;VALUE=DATE:20250329T000000 | DTEND:20250330T235959', '2025-03-29/2025-03-31'],
  ])('%s', async (lines, span) => {
    expect(await getSpans(buildCalendar(buildEvent(lines)))).toEqual([span]);
  });

  test.each([
    [
      'DTSTART;TZID=Asia/Tokyo:20250329T000000 | DTEND;TZID=Asia/Tokyo:20250331T000000',
      '2025-03-29/2025-03-31',
    ],
    ['DTSTART:20250329T000000 | DTEND:20250329T235900', '2025-03-29/2025-03-30'],
    ['DTSTART:20250329T000000 | DURATION:PT48H', '2025-03-29/2025-03-31'],
    ['DTSTART:20250329T000000', '2025-03-29/2025-03-30'],
    ['DTSTART:20250329T230000Z | DTEND:20250330T220000Z', '2025-03-30/2025-03-31'],
    ['DTSTART:20251102T040000Z | DTEND:20251103T050000Z', '2025-11-02/2025-11-03'],
    ['DTSTART:20250329T090000Z | DTEND:20250329T100000Z', '2025-03-29T09:00:00Z/2025-03-29T10:00:00Z'],
    ['DTSTART:20250329T000000 | DTEND:20250329T060000', '2025-03-29T00:00:00Z/2025-03-29T06:00:00Z'],
    ['DTSTART:20250329T090000 | DTEND:20250330T090000', '2025-03-29T09:00:00Z/2025-03-30T09:00:00Z'],
  ])("%s with Outlook's all-day flag", async (lines, span) => {
    expect(await getSpans(buildCalendar(buildEvent('X-MICROSOFT-CDO-ALLDAYEVENT:TRUE', lines)))).toEqual([
      span,
    ]);
  });

  test('a series with the all-day flag keeps its exclusions and overrides', async () => {
    const formatMidnight = (name: string, day: string) => `${name};TZID=Asia/Tokyo:202503${day}T000000`;
    const flag = 'UID:a | X-MICROSOFT-CDO-ALLDAYEVENT:TRUE';
    const feed = buildCalendar(
      buildEvent(
        flag,
        formatMidnight('DTSTART', '03'),
        'RRULE:FREQ=WEEKLY;UNTIL=20250323T150000Z',
        formatMidnight('EXDATE', '10'),
      ),
      buildEvent(flag, formatMidnight('RECURRENCE-ID', '17'), formatMidnight('DTSTART', '18')),
    );
    expect(await getStarts(feed)).toEqual(['2025-03-03', '2025-03-18', '2025-03-24']);
  });

  test('a DTEND in another zone that precedes DTSTART produces a warning', async () => {
    const { warnings } = await expandFeed(
      buildCalendar(buildEvent(START_BEFORE_DST, 'DTEND;TZID=Asia/Tokyo:20250329T130000')),
    );
    expect(warnings).toMatchObject([{ code: 'end_before_start' }]);
  });
});

test('toWallTime and formatInstant agree with Date across leap years and centuries', () => {
  const stepMs = 97 * DAY_MS + 61_000;
  for (let time = Date.parse('0001-01-01T00:00Z'); time < Date.UTC(9999, 0); time += stepMs) {
    const text = new Date(time).toISOString().replace('.000', '');
    const wallTime = toWallTime(...text.match(/\d+/g).map(Number));
    if (wallTime !== time || formatInstant(time) !== text) expect.fail(`Mismatch at ${text}.`);
  }
  expect([1900, 2000, 2023, 2024].map((year) => Number.isNaN(toWallTime(year, 2, 29)))).toEqual([
    true,
    false,
    true,
    false,
  ]);
  expect(toWallTime(2024, 12, 32)).toBeNaN();
});

describe('windows', () => {
  test('from is inclusive and to is exclusive', async () => {
    const text = buildCalendar(
      buildEvent('DTSTART:20250101T080000Z | DTEND:20250101T090000Z'),
      buildEvent('DTSTART:20241220T080000Z | DTEND:20250101T090001Z'),
      buildEvent('DTSTART:20250101T090000Z'),
      buildEvent('DTSTART:20250101T100000Z'),
    );
    expect(await getStarts(text, { from: '2025-01-01T09:00Z', to: '2025-01-01T10:00Z' })).toEqual([
      '2024-12-20T08:00:00Z',
      '2025-01-01T09:00:00Z',
    ]);
  });

  test('all-day events are resolved in tz', async () => {
    const text = buildCalendar(
      'X-WR-TIMEZONE:America/Lima',
      buildEvent('DTSTART:20250101 | RRULE:FREQ=DAILY'),
    );
    const window = { from: '2025-01-05T12:00Z', to: '2025-01-05T13:00Z' };
    expect(await getStarts(text, window)).toEqual(['2025-01-05']);
    expect(await getStarts(text, { ...window, tz: 'Pacific/Auckland' })).toEqual(['2025-01-06']);
  });

  test.each([
    ['2025-07-01', '2025-06-30T22:00:00Z'],
    ['2025-07-01T09:30', '2025-07-01T07:30:00Z'],
    ['2025-07-01T09:30:00.250Z', '2025-07-01T09:30:00.250Z'],
    ['2025-07-01T09:30:00-03:30', '2025-07-01T13:00:00Z'],
    ['2025-07-01T09:30:00 01:00', '2025-07-01T08:30:00Z'],
    ['0050-01-01T00:00Z', '0050-01-01T00:00:00Z'],
  ])('parseWindowBound parses %s', (text, instant) => {
    expect(parseWindowBound(text, 'Europe/Oslo')).toBe(Date.parse(instant));
  });
});

test.each(['TZID=(UTC+01:00) Amsterdam, Berlin', 'Europe/Berlin'])(
  'a list of dates in the zone %s',
  async (zone) => {
    const text = buildCalendar(
      buildEvent(
        'DTSTART:20250602T070000Z | RRULE:FREQ=DAILY;COUNT=3',
        `EXDATE;${zone}:20250603T090000,20250604T090000 | RDATE;${zone}:20250610T090000`,
      ),
    );
    expect(await getStarts(text)).toEqual(['2025-06-02T07:00:00Z', '2025-06-10T07:00:00Z']);
  },
);
