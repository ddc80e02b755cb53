import { describe, expect, it } from 'vitest';
import { buildTestTimesheet, createOccurrence, getMinutesByClient } from './fixtures.ts';

const copenhagenSettings = { timeZone: 'Europe/Copenhagen' };
const getMinutesPerDay = ({ entries }) => entries.map(({ date, minutes }) => [date.slice(5), minutes]);

describe('days', () => {
  it('splits at local midnight and clips to the period', async () => {
    const occurrences = [
      createOccurrence('a', '02-28T22:00', '03-01T00:30'),
      createOccurrence('b', '03-31T21:00', '23:00'),
    ];
    expect(getMinutesPerDay(await buildTestTimesheet(occurrences, copenhagenSettings))).toEqual([
      ['03-01', 90],
      ['03-31', 60],
    ]);
  });

  it.each([
    ['Europe/Copenhagen', '03-29', 23 * 60],
    ['Europe/Copenhagen', '10-25', 25 * 60],
    ['America/Santiago', '09-06', 23 * 60],
    ['America/Havana', '11-01', 25 * 60],
    ['Australia/Lord_Howe', '04-05', 24.5 * 60],
  ])('counts the elapsed time of a DST transition day in %s, %s', async (timeZone, day, minutes) => {
    const yearPeriod = { from: '2026-01-01', to: '2027-01-01' };
    const timesheet = await buildTestTimesheet(
      [createOccurrence('On callOccurrence', '02-01T12:00', '12-01T12:00')],
      { timeZone },
      yearPeriod,
    );
    expect(getMinutesPerDay(timesheet)).toContainEqual([day, minutes]);
    expect(timesheet.totals[0].minutes).toBe(303 * 1440);
  });

  it('counts allDayHours on each day of an all-day event', async () => {
    const timesheet = await buildTestTimesheet([createOccurrence('[Acme] On site', '03-29', '04-03')], {
      ...copenhagenSettings,
      allDayHours: 7.4,
      workingDays: ['sun', 'mon', 'tue'],
    });
    expect(getMinutesPerDay(timesheet)).toEqual([
      ['03-29', 444],
      ['03-30', 444],
      ['03-31', 444],
    ]);
  });

  it.each([
    ['03-02', '03-16', 10],
    ['03-07', '03-08', 1],
    ['03-07', '03-09', 2],
  ])('counts an all-day event from %s to %s as %i days', async (start, end, dayCount) => {
    const timesheet = await buildTestTimesheet([createOccurrence('[Acme] On site', start, end)], {
      ...copenhagenSettings,
      allDayHours: 8,
    });
    expect(getMinutesByClient(timesheet)).toEqual({ Acme: dayCount * 480 });
  });

  it('lists a zero-length event on its date', async () => {
    expect(
      getMinutesPerDay(await buildTestTimesheet([createOccurrence('Ping', '03-01T00:00', '00:00')])),
    ).toEqual([['03-01', 0]]);
  });

  it.each([
    [{ from: '2026-03-01', to: '2026-03-01' }, /must be after/],
    [{ from: '2000-01-01', to: '2026-01-01' }, /up to 3660 days/],
  ])('rejects the period %j', async (period, message) => {
    await expect(buildTestTimesheet([], {}, period)).rejects.toThrow(message);
  });
});

describe('overlaps', () => {
  const longOccurrence = createOccurrence('[Acme] Build', '03-02T09:00', '12:00');
  const callOccurrence = createOccurrence('[Beta] Call', '03-02T10:00', '10:30');

  it('allocates an overlap to the later start, and lists the conflict', async () => {
    const timesheet = await buildTestTimesheet([longOccurrence, callOccurrence]);
    expect(timesheet.entries).toMatchObject([{ minutes: 150, overlapMinutes: 30 }, { minutes: 30 }]);
    expect(timesheet.conflicts).toMatchObject([
      {
        start: callOccurrence.start,
        end: callOccurrence.end,
        minutes: 30,
        winner: { client: 'Beta' },
        loser: { client: 'Acme' },
      },
    ]);
  });

  it('allocates an overlap to the shorter occurrence if the starts are equal', async () => {
    expect(
      getMinutesByClient(
        await buildTestTimesheet([createOccurrence('[Beta] Call', '03-02T09:00', '09:20'), longOccurrence]),
      ),
    ).toEqual({
      Acme: 160,
      Beta: 20,
    });
  });

  it('compares the original starts of segments after midnight', async () => {
    const occurrences = [
      createOccurrence('[Acme] a', '03-02T22:00', '03-03T01:00'),
      createOccurrence('[Beta] b', '03-02T23:00', '03-03T02:00'),
    ];
    expect(getMinutesByClient(await buildTestTimesheet(occurrences))).toEqual({ Acme: 60, Beta: 180 });
  });

  it('reports no conflict within a client, and gives unassigned occurrences the lowest priority', async () => {
    const timesheet = await buildTestTimesheet([
      longOccurrence,
      createOccurrence('[Acme] Standup', '03-02T09:30', '09:45'),
      createOccurrence('Lunch', '03-02T11:30', '12:30'),
    ]);
    expect(getMinutesByClient(timesheet)).toEqual({ Acme: 180, null: 30 });
    expect(timesheet.conflicts).toEqual([]);
  });

  it.each([
    ['03-02T09:00', '17:00'],
    ['03-02', '03-03'],
  ])('reports a linear number of conflicts among many clients from %s', async (start, end) => {
    const occurrences = Array.from({ length: 1000 }, (_, index) =>
      createOccurrence(`[Client ${index}]`, start, end),
    );
    const { conflicts, totals } = await buildTestTimesheet(occurrences, { allDayHours: 8 });
    expect(conflicts).toHaveLength(5);
    expect(totals.reduce((sum, { minutes }) => sum + minutes, 0)).toBe(480);
  });

  it("subtracts a day's timed occurrences from its all-day event", async () => {
    const occurrences = [
      createOccurrence('[Acme] On site', '03-02', '03-03'),
      createOccurrence('[Acme] Week', '03-01', '03-03'),
      longOccurrence,
      callOccurrence,
    ];
    const timesheet = await buildTestTimesheet(occurrences, {
      allDayHours: 8,
      workingDays: ['sun', 'mon', 'tue'],
    });
    expect(getMinutesByClient(timesheet)).toEqual({ Acme: 2 * 480 - 30, Beta: 30 });
    expect(timesheet.conflicts[0]).toMatchObject({ start: null, minutes: 30, loser: { title: 'On site' } });
  });

  it("returns the same totals and no other client's data when `client` is set", async () => {
    const timesheet = await buildTestTimesheet(
      [longOccurrence, callOccurrence, createOccurrence('Canceled: [Beta] x', '03-03T10:00', '11:00')],
      {},
      { client: 'acme' },
    );
    expect(getMinutesByClient(timesheet)).toEqual({ Acme: 150 });
    expect(timesheet.conflicts).toMatchObject([{ winner: null, minutes: 30 }]);
    expect(JSON.stringify(timesheet)).not.toMatch(/Beta|Call/);
  });
});

it('lists stale calendars with the reason', async () => {
  const createCalendarHealth = (id: string, lastSuccessAt: string | null, failing = false) => ({
    id,
    name: id,
    lastSuccessAt,
    failing,
  });
  const calendars = [
    createCalendarHealth('new', null),
    createCalendarHealth('broken', '2026-04-20T00:00:00Z', true),
    createCalendarHealth('synced during period', '2026-03-20T00:00:00Z'),
    createCalendarHealth('synced after period', '2026-04-02T00:00:00Z'),
  ];
  const { staleCalendars } = await buildTestTimesheet([], {}, { calendars, now: new Date('2026-05-01') });
  expect(staleCalendars.map(({ name, reason }) => [name, reason])).toEqual([
    ['new', 'never_synced'],
    ['broken', 'failing'],
    ['synced during period', 'outdated'],
  ]);
});
