import { describe, expect, test } from 'vitest';
import { expandLazily } from '../src/index.ts';
import { buildCalendar, buildEvent, expandFeed, getSpans, getStarts } from './fixtures.ts';

const MONDAY_START = 'DTSTART:20250106T090000Z';
const getStartDates = async (lines: string, options = {}) =>
  (await getStarts(buildCalendar(buildEvent(lines)), options)).map((start) => start.slice(2, 10)).join(' ');

describe('rules', () => {
  test.each([
    [`${MONDAY_START} | RRULE:FREQ=WEEKLY;BYDAY=FR;COUNT=3`, '25-01-06 25-01-10 25-01-17'],
    [`${MONDAY_START} | RRULE:FREQ=MONTHLY;BYMONTHDAY=-1;COUNT=3`, '25-01-06 25-01-31 25-02-28'],
    [`${MONDAY_START} | RRULE:FREQ=MONTHLY;COUNT=1`, '25-01-06'],
    [`${MONDAY_START} | rrule:freq=weekly; byday=MO, TU;count=3;`, '25-01-06 25-01-07 25-01-13'],
    [`${MONDAY_START} | RRULE:FREQ=DAILY;UNTIL=20250107`, '25-01-06 25-01-07'],
    [`${MONDAY_START} | RRULE:FREQ=DAILY;UNTIL=20250105T235959Z`, '25-01-06'],
    [`${MONDAY_START} | RRULE:FREQ=DAILY;UNTIL=20241231T000000Z`, ''],
    [`${MONDAY_START} | RRULE:FREQ=DAILY;COUNT=3 | EXDATE:20250106T090000Z,20250108`, '25-01-07'],
    [
      `${MONDAY_START} | RRULE:FREQ=DAILY;COUNT=2 | RRULE:FREQ=WEEKLY;COUNT=2 | RDATE:20250107T090000Z`,
      '25-01-06 25-01-07 25-01-13',
    ],
    [
      `${MONDAY_START} | RRULE:FREQ=DAILY;COUNT=6 | EXRULE:FREQ=WEEKLY;BYDAY=TU,TH,FR;COUNT=2`,
      '25-01-06 25-01-08 25-01-10 25-01-11',
    ],
    [
      `${MONDAY_START} | RRULE:FREQ=WEEKLY;COUNT=6 | EXRULE:FREQ=MONTHLY;BYDAY=1MO`,
      '25-01-13 25-01-20 25-01-27 25-02-10',
    ],
    [`${MONDAY_START} | RRULE:FREQ=DAILY;COUNT=3 | EXRULE:FREQ=SECONDLY;UNTIL=20250107T090000Z`, '25-01-08'],
    ['DTSTART:20250106 | RRULE:FREQ=DAILY;BYHOUR=9,10;COUNT=2', '25-01-06 25-01-07'],
    [
      'DTSTART:20250106 | RRULE:FREQ=DAILY;COUNT=3 | EXDATE;TZID=Asia/Tokyo:20250107T000000',
      '25-01-06 25-01-08',
    ],
    ['DTSTART;TZID=Asia/Tokyo:20250106T100000 | RRULE:FREQ=DAILY;UNTIL=20250107T090000', '25-01-06'],
    [`${MONDAY_START} | RRULE:FREQ=DAILY;COUNT=2 | EXDATE;VALUE=DATE:20250107T000000`, '25-01-06'],
    [`${MONDAY_START} | RRULE:FREQ=YEARLY;UNTIL=99991231T240000`, '25-01-06 26-01-06'],
    ['DTSTART:20240229 | RRULE:FREQ=YEARLY', '24-02-29'],
    ['DTSTART:20240229 | RRULE:RSCALE=GREGORIAN;FREQ=YEARLY;SKIP=FORWARD', '24-02-29 25-03-01 26-03-01'],
    [
      'DTSTART:20250131 | RRULE:RSCALE=GREGORIAN;FREQ=MONTHLY;SKIP=BACKWARD;COUNT=3',
      '25-01-31 25-02-28 25-03-31',
    ],
    ['DTSTART:20130210 | RRULE:RSCALE=CHINESE;FREQ=YEARLY', '24-02-10 25-01-29 26-02-17'],
    [
      'DTSTART:20250131 | RRULE:RSCALE=GREGORIAN;FREQ=MONTHLY;BYMONTHDAY=30,31;SKIP=BACKWARD;COUNT=4',
      '25-01-31 25-02-28 25-03-30 25-03-31',
    ],
    [
      'DTSTART:20231231 | RRULE:RSCALE=ROC;FREQ=YEARLY;BYYEARDAY=366;SKIP=FORWARD',
      '24-01-01 24-12-31 26-01-01',
    ],
    ['DTSTART:20240311 | RRULE:RSCALE=ISLAMIC-CIVIL;FREQ=YEARLY', '24-03-11 25-03-01 26-02-18'],
    ['DTSTART:20240101 | RRULE:FREQ=MONTHLY;BYYEARDAY=1,2;BYDAY=TH', '24-01-01 25-01-02 26-01-01'],
    ['DTSTART:20240103 | RRULE:FREQ=WEEKLY;INTERVAL=2;BYWEEKNO=2,3', '24-01-03 24-01-17 25-01-15 26-01-14'],
    ['DTSTART:20240320 | RRULE:RSCALE=PERSIAN;FREQ=YEARLY', '24-03-20 25-03-21 26-03-21'],
    ['DTSTART:20230906 | RRULE:RSCALE=ETHIOPIC;FREQ=MONTHLY;BYMONTH=13', '24-09-06 25-09-06 26-09-06'],
    ['DTSTART:20240210 | RRULE:RSCALE=HEBREW;FREQ=YEARLY;SKIP=FORWARD', '24-02-10 25-03-01 26-02-18'],
    ['DTSTART:20230322 | RRULE:RSCALE=CHINESE;FREQ=YEARLY;SKIP=BACKWARD', '24-03-10 25-02-28 26-03-19'],
    ['DTSTART:20250625 | RRULE:RSCALE=CHINESE;FREQ=MONTHLY;COUNT=3', '25-06-25 25-07-25 25-08-23'],
    ['DTSTART:20250106 | RRULE:FREQ=MONTHLY;INTERVAL=0;COUNT=3', '25-01-06 25-02-06 25-03-06'],
    ['DTSTART:20230916 | RRULE:RSCALE=HEBREW;FREQ=YEARLY', '24-10-03 25-09-23 26-09-12'],
  ])('%s', async (lines, expected) => {
    expect(await getStartDates(lines)).toBe(expected);
  });

  test.each([
    [2027, '27-02-20'],
    [2030, '30-02-17'],
  ])('the Lantern Festival of %d, when the new moon is near midnight', async (year, expected) => {
    const lines = 'DTSTART:20240224 | RRULE:RSCALE=CHINESE;FREQ=YEARLY;BYMONTH=1;BYMONTHDAY=15';
    expect(await getStartDates(lines, { from: `${year}-01-01`, to: `${year + 1}-01-01` })).toBe(expected);
  });

  test.each([
    ['CHINESE', 1900],
    ['CHINESE', 2101],
    ['DANGI', 1900],
    ['DANGI', 2101],
    ['ISLAMIC', 2025],
    ['ISLAMIC-RGSA', 2025],
  ])('%s months are contiguous around %d', async (rscale, year) => {
    const feed = buildCalendar(
      buildEvent(`DTSTART:18900101 | RRULE:RSCALE=${rscale};FREQ=MONTHLY;BYMONTHDAY=1,-1`),
    );
    const starts = await getStarts(feed, { from: `${year - 1}-01-01`, to: `${year + 2}-01-01` });
    const gapDays = starts
      .slice(1)
      .map((start, index) => Temporal.PlainDate.from(start).since(starts[index]).days);
    expect(new Set(gapDays)).toEqual(new Set([1, 28, 29]));
  });

  test('a day moved by SKIP is returned for a window that contains only that day', async () => {
    const lines = 'DTSTART:20250131 | RRULE:RSCALE=GREGORIAN;FREQ=MONTHLY;SKIP=FORWARD';
    expect(await getStartDates(lines, { from: '2026-03-01', to: '2026-03-02' })).toBe('26-03-01');
  });

  test('a window decades ahead, in a southern-hemisphere zone', async () => {
    const text = buildCalendar(
      buildEvent('DTSTART;TZID=Australia/Adelaide:19990103T090000 | RRULE:FREQ=MONTHLY;BYDAY=1SU'),
    );
    expect(await getStarts(text, { from: '2080-03-01', to: '2080-05-01' })).toEqual([
      '2080-03-02T22:30:00Z',
      '2080-04-06T23:30:00Z',
    ]);
  });

  test('times in a DST gap are deduplicated and sorted', async () => {
    const text = buildCalendar(
      buildEvent('DTSTART;TZID=Europe/London:20250330T003000 | RRULE:FREQ=MINUTELY;INTERVAL=40;COUNT=5'),
    );
    expect((await getStarts(text)).map((start) => start.slice(11, 16))).toEqual([
      '00:30',
      '01:10',
      '01:30',
      '01:50',
      '02:10',
    ]);
    const hourlyFeed = buildCalendar(
      buildEvent('DTSTART;TZID=Europe/London:20250330T000000 | RRULE:FREQ=HOURLY;COUNT=4'),
    );
    expect((await getStarts(hourlyFeed)).map((start) => start.slice(11, 16))).toEqual([
      '00:00',
      '01:00',
      '02:00',
    ]);
  });

  test('an RDATE PERIOD overrides the duration', async () => {
    const text = buildCalendar(
      buildEvent(
        MONDAY_START,
        'DURATION:PT1H | RDATE;VALUE=PERIOD:20250107T090000Z/PT3H,20250108T090000Z/20250108T093000Z',
      ),
    );
    expect((await getSpans(text)).map((span) => span.slice(-9))).toEqual([
      '10:00:00Z',
      '12:00:00Z',
      '09:30:00Z',
    ]);
  });

  test('an EXDATE at local midnight, expressed in UTC, excludes the local date', async () => {
    const text = buildCalendar(
      'X-WR-TIMEZONE:Europe/Rome',
      buildEvent('DTSTART:20250106 | RRULE:FREQ=DAILY;COUNT=3 | EXDATE:20250106T230000Z'),
    );
    expect(await getStarts(text)).toEqual(['2025-01-06', '2025-01-08']);
  });
});

describe('expansion limits', () => {
  test.each([
    'FREQ=DAILY;BYMONTH=2;BYMONTHDAY=30',
    'FREQ=SECONDLY;BYMONTH=4;BYMONTHDAY=31;COUNT=5',
    'FREQ=SECONDLY;INTERVAL=2;BYSECOND=1',
    'FREQ=DAILY;INTERVAL=7;BYDAY=TU',
    'FREQ=DAILY;BYWEEKNO=20;BYMONTH=1',
    'FREQ=MINUTELY;BYSECOND=5;BYSETPOS=2',
    'FREQ=MONTHLY;INTERVAL=12;BYMONTH=2',
    'FREQ=DAILY;INTERVAL=999999999;BYMONTH=1',
  ])('%s has no instances, and expansion terminates', async (rule) => {
    expect(await getStartDates(`${MONDAY_START} | RRULE:${rule}`, { to: '9999-01-01' })).toBe('25-01-06');
  });

  test.each(['FREQ=SECONDLY', 'FREQ=SECONDLY;BYDAY=MO,TU'])('%s is expanded lazily', async (rule) => {
    const bytes = Buffer.from(buildCalendar(buildEvent(MONDAY_START, `RRULE:${rule}`)));
    const [firstOccurrence] = (await expandLazily(bytes, { from: '2525-01-01', to: '9999-01-01' }))
      .occurrences;
    expect(firstOccurrence.start).toBe(Date.UTC(2525, 0, 1));
  });

  test.each(['', 'EXRULE:FREQ=SECONDLY'])(
    'more than 1,000,000 occurrences are rejected with the UID (%#)',
    async (exrule) => {
      const text = buildCalendar(
        buildEvent('UID:single', MONDAY_START),
        buildEvent('UID:dense', MONDAY_START, 'RRULE:FREQ=SECONDLY', exrule),
      );
      await expect(expandFeed(text)).rejects.toMatchObject({
        code: 'too_many_occurrences',
        message: expect.stringContaining('"dense"'),
      });
    },
  );
});

test('a non-Gregorian rule expands in any year, but is rejected for a window of millennia', async () => {
  const lines = 'UID:lunar | DTSTART:20240311 | RRULE:RSCALE=ISLAMIC-CIVIL;FREQ=MONTHLY';
  const window = { from: '9000-01-01', to: '9001-01-01' };
  expect((await getStarts(buildCalendar(buildEvent(lines)), window)).length).toBeGreaterThanOrEqual(12);
  await expect(getStartDates(`${lines};BYMONTHDAY=31`, { to: '9001-01-01' })).rejects.toThrow('"lunar"');
});

test.each([
  [500 * 31 + 2, 2],
  [99_999_999, 31],
])('COUNT=%d is applied across centuries of daily instances', async (count, expectedCount) => {
  const text = buildCalendar(buildEvent(`DTSTART:20240101 | RRULE:FREQ=DAILY;BYMONTH=1;COUNT=${count}`));
  expect(await getStarts(text, { from: '2524-01-01', to: '2525-01-01' })).toHaveLength(expectedCount);
});

test.each([
  ['BYMONTH=11;BYDAY=FR', '2025-11-07'],
  ['BYWEEKNO=53', '2026-12-28'],
  ['BYYEARDAY=-1', '2025-12-31'],
])('a SECONDLY rule skips to a distant matching day: %s', async (parts, day) => {
  const text = buildCalendar(buildEvent(`DTSTART:20250303T090000Z | RRULE:FREQ=SECONDLY;COUNT=3;${parts}`));
  expect(await getStarts(text)).toEqual(['2025-03-03T09:00:00Z', `${day}T00:00:00Z`, `${day}T00:00:01Z`]);
});

test.each(['FREQ=WEEKLY;BYDAY=MO;BYDAY=TU', 'FREQ=MONTHLY;SKIP=BACKWARD'])(
  '%s produces a warning for the ignored part',
  async (rule) => {
    const { warnings } = await expandFeed(buildCalendar(buildEvent(`${MONDAY_START} | RRULE:${rule}`)));
    expect(warnings).toMatchObject([{ code: 'bad_rule' }]);
  },
);

test.each([
  ['RRULE:FREQ=DAILY;UNTIL=20250603T220000Z', '25-06-02 25-06-03 25-06-04'],
  ['RRULE:FREQ=DAILY;UNTIL=20250603T215959Z', '25-06-02 25-06-03'],
  ['RRULE:FREQ=DAILY;UNTIL=20250603T120000Z', '25-06-02 25-06-03'],
  ['RRULE:FREQ=DAILY;UNTIL=20250603T040000Z', '25-06-02 25-06-03'],
  ['RRULE:FREQ=DAILY;COUNT=3 | EXDATE:20250602T183000Z', '25-06-02 25-06-04'],
])('an all-day series with a local midnight written in UTC: %s', async (lines, expected) => {
  expect(await getStartDates(`DTSTART;VALUE=DATE:20250602 | ${lines}`)).toBe(expected);
});

describe('overrides', () => {
  const master = buildEvent(
    'UID:a | DTSTART;TZID=Europe/Paris:20250317T090000 | DURATION:PT1H | RRULE:FREQ=WEEKLY;COUNT=4 | SUMMARY:old',
  );
  const getOccurrenceSummaries = async (...events: string[]) =>
    (await expandFeed(buildCalendar(...events))).occurrences.map(
      ({ start, end, summary }) => `${start.slice(5, 16)}-${end.slice(11, 16)} ${summary}`,
    );

  test('THISANDFUTURE shifts later instances in wall time, up to the next THISANDFUTURE override', async () => {
    const rangeOverride = buildEvent(
      'UID:a | RECURRENCE-ID;RANGE=THISANDFUTURE:20250324T080000Z | DTSTART:20250325T100000Z | DURATION:PT30M | SUMMARY:new',
    );
    const expectedSummaries = [
      '03-17T08:00-09:00 old',
      '03-25T10:00-10:30 new',
      '04-01T09:00-09:30 new',
      '04-08T09:00-09:30 new',
    ];
    expect(await getOccurrenceSummaries(rangeOverride, master)).toEqual(expectedSummaries);
    const cancellingOverride = buildEvent(
      'UID:a | RECURRENCE-ID;RANGE=THISANDFUTURE:20250331T070000Z | STATUS:CANCELLED',
    );
    expect(await getOccurrenceSummaries(cancellingOverride, rangeOverride, master)).toEqual(
      expectedSummaries.slice(0, 2),
    );
    const { occurrences } = await expandFeed(buildCalendar(master, rangeOverride), { from: '2025-04-08' });
    expect(occurrences).toMatchObject([
      { start: '2025-04-08T09:00:00Z', recurrenceId: '2025-04-07T07:00:00Z' },
    ]);
  });

  test('the highest SEQUENCE is selected, regardless of the zone of RECURRENCE-ID', async () => {
    const newerOverride = buildEvent(
      'UID:a | RECURRENCE-ID:20250324T080000Z | DTSTART:20250324T120000Z | SEQUENCE:10 | SUMMARY:new | RRULE:FREQ=DAILY',
    );
    const olderOverride = buildEvent(
      'UID:a | RECURRENCE-ID;TZID=Europe/Paris:20250324T090000 | DTSTART:20250324T150000Z | SEQUENCE:9',
    );
    const result = await getOccurrenceSummaries(newerOverride, master, olderOverride);
    expect([result.length, result[1]]).toEqual([4, '03-24T12:00-12:00 new']);
  });

  test('an override does not inherit organizer, attendees, categories or transparency', async () => {
    const { occurrences } = await expandFeed(
      buildCalendar(
        buildEvent(
          'UID:a',
          MONDAY_START,
          'RRULE:FREQ=DAILY;COUNT=3 | CATEGORIES:A | ORGANIZER:mailto:a@example.com | ATTENDEE;PARTSTAT=ACCEPTED:mailto:m@example.com',
        ),
        buildEvent(
          'UID:a | RECURRENCE-ID:20250107T090000Z | TRANSP:TRANSPARENT | CATEGORIES:B | ATTENDEE;PARTSTAT=DECLINED:mailto:m@example.com',
        ),
      ),
    );
    const masterFields = {
      categories: ['A'],
      transparent: false,
      organizer: { email: 'a@example.com' },
      attendees: [{ status: 'ACCEPTED' }],
    };
    expect(occurrences).toMatchObject([
      masterFields,
      { categories: ['B'], transparent: true, organizer: null, attendees: [{ status: 'DECLINED' }] },
      masterFields,
    ]);
  });

  test('an override is returned without a master, and when EXDATE lists its instance', async () => {
    const override = buildEvent('UID:a | RECURRENCE-ID:20250106T090000Z | DTSTART:20250201');
    expect((await expandFeed(buildCalendar(override))).occurrences).toMatchObject([
      { start: '2025-02-01', recurrenceId: '2025-01-06T09:00:00Z' },
    ]);
    const masterWithExdate = buildEvent(
      'UID:a',
      MONDAY_START,
      'RRULE:FREQ=DAILY;COUNT=1 | EXDATE:20250106T090000Z',
    );
    expect(await getStarts(buildCalendar(masterWithExdate, override))).toEqual(['2025-02-01']);
  });

  test('masters that share a UID are selected by SEQUENCE and deduplicated by start', async () => {
    const buildRevision = (day: number, sequence: number) =>
      buildEvent(`UID:a | DTSTART:2025010${day} | SEQUENCE:${sequence}`);
    expect(
      await getStarts(
        buildCalendar(buildRevision(1, 2), buildRevision(2, 2), buildRevision(2, 2), buildRevision(3, 1)),
      ),
    ).toEqual(['2025-01-01', '2025-01-02']);
  });
});

describe('a local midnight as a reference in a timed series', () => {
  const MASTER = 'UID:a | DTSTART;TZID=America/Denver:20250505T190000';
  const listInstances = async (masterLines: string, ...overrideLines: string[]) => {
    const overrides = overrideLines.map((lines) => buildEvent('UID:a | DTSTART:20250601T120000Z', lines));
    const { occurrences } = await expandFeed(buildCalendar(buildEvent(MASTER, masterLines), ...overrides));
    return occurrences.map(
      ({ recurrenceId, start }) => `${recurrenceId.slice(5, 13)}${start === recurrenceId ? '' : ' moved'}`,
    );
  };

  test.each([
    ['RRULE:FREQ=DAILY;COUNT=2', ';TZID=America/Denver:20250506T000000'],
    ['RRULE:FREQ=DAILY;COUNT=2', ':20250506T000000'],
    ['RRULE:FREQ=DAILY;COUNT=2', ':20250506T060000Z'],
    ['RDATE:20250507T010000Z', ';TZID=America/Denver:20250506T000000'],
  ])('%s with RECURRENCE-ID or EXDATE%s', async (masterLines, reference) => {
    expect(await listInstances(masterLines, `RECURRENCE-ID${reference}`)).toEqual([
      '05-06T01',
      '05-07T01 moved',
    ]);
    expect(await listInstances(`${masterLines} | EXDATE${reference}`)).toEqual(['05-06T01']);
  });

  test('an instance at that midnight is the one referenced', async () => {
    expect(
      await listInstances('RRULE:FREQ=DAILY;BYHOUR=0,19;COUNT=3', 'RECURRENCE-ID:20250506T000000'),
    ).toEqual(['05-06T01', '05-07T01', '05-06T06 moved']);
  });

  test('a day without an instance loses none', async () => {
    expect(await listInstances('RRULE:FREQ=WEEKLY;COUNT=2', 'RECURRENCE-ID:20250506T000000')).toEqual([
      '05-06T01',
      '05-13T01',
      '05-06T06 moved',
    ]);
  });
});
