import { TimesheetSettings } from '@calbus/protocol';
import { expect, it } from 'vitest';
import { buildTimesheet } from '../src/index.ts';
import {
  buildTestTimesheet,
  createAcmeClient,
  createLock,
  createOccurrence,
  createOccurrenceReader,
  getMinutesByClient,
} from './fixtures.ts';

const settings = { clients: [createAcmeClient(), { name: 'Beta' }] };
const buildOccurrence = createOccurrence('[Acme] Build', '03-02T09:00', '12:00');
const reviewOccurrence = createOccurrence('[Acme] Review', '03-20T09:00', '10:00');

it('preserves locked totals and reports later edits as differences', async () => {
  const locks = [await createLock('Acme', [buildOccurrence, reviewOccurrence], settings)];
  const editedOccurrences = [
    { ...buildOccurrence, end: '2026-03-02T13:00:00Z' },
    createOccurrence('[Acme] New', '03-25T09:00', '10:00'),
  ];
  const { totals, differences } = await buildTestTimesheet(
    editedOccurrences,
    { clients: [createAcmeClient({ currency: 'USD' })] },
    { locks },
  );
  expect(totals).toMatchObject([{ minutes: 240, amount: '400.00', currency: 'EUR' }]);
  expect(differences).toMatchObject([
    { type: 'changed', before: { minutes: 180 }, after: { minutes: 240 } },
    { type: 'removed', before: { title: 'Review' }, after: null },
    { type: 'added', before: null, after: { title: 'New' } },
  ]);
});

it('reports no difference for a changed UID', async () => {
  const locks = [await createLock('Acme', [buildOccurrence], settings)];
  expect(
    (await buildTestTimesheet([{ ...buildOccurrence, uid: 'new' }], settings, { locks })).differences,
  ).toEqual([]);
});

it('recalculates unlocked days, and totals each currency separately', async () => {
  const locks = [await createLock('Acme', [buildOccurrence], settings, { to: '2026-03-15' })];
  const { totals } = await buildTestTimesheet(
    [buildOccurrence, reviewOccurrence],
    { clients: [createAcmeClient({ currency: 'JPY', rates: [{ hourly: 9000 }] })] },
    { locks },
  );
  expect(totals.map(({ amount, currency }) => [amount, currency])).toEqual([
    ['300.00', 'EUR'],
    ['9000', 'JPY'],
  ]);
});

it('does not bill locked time to another client', async () => {
  const allDaySettings = { ...settings, allDayHours: 8 };
  const allDayOccurrence = createOccurrence('[Acme] Visit', '03-05', '03-06');
  const manualEntry = {
    id: 'm',
    date: '2026-03-09',
    minutes: 30,
    title: null,
    client: 'Acme',
    project: null,
    billable: true,
  };
  const locks = [
    await createLock('Acme', [buildOccurrence, allDayOccurrence], allDaySettings, {
      manualEntries: [manualEntry],
    }),
  ];
  const reassignedOccurrences = [
    createOccurrence('[Beta] Build', '03-02T09:00', '12:30'),
    { ...allDayOccurrence, summary: '[Beta] Visit' },
  ];
  const timesheet = await buildTestTimesheet(reassignedOccurrences, allDaySettings, {
    locks,
    manualEntries: [{ ...manualEntry, client: 'Beta' }],
  });
  expect(getMinutesByClient(timesheet)).toEqual({ Acme: 690, Beta: 30 });
  expect(timesheet.conflicts.map(({ minutes, winner }) => [minutes, winner?.client])).toEqual([
    [180, 'Acme'],
    [480, 'Acme'],
  ]);
});

it('does not bill locked time again when a time zone change moves it to the next month', async () => {
  const lateOccurrences = [createOccurrence('[Acme] Late', '03-31T22:00', '23:00')];
  const aprilRequest = {
    from: '2026-04-01',
    to: '2026-05-01',
    locks: [await createLock('Acme', lateOccurrences, settings)],
  };
  expect(
    getMinutesByClient(
      await buildTestTimesheet(lateOccurrences, { ...settings, timeZone: 'Asia/Tokyo' }, aprilRequest),
    ),
  ).toEqual({
    Acme: 0,
  });
});

it("hides one client's lock from another's timesheet", async () => {
  const locks = [await createLock('Acme', [buildOccurrence], settings)];
  const timesheet = await buildTestTimesheet(
    [createOccurrence('[Beta] Call', '03-02T11:00', '13:00')],
    settings,
    {
      locks,
      client: 'Beta',
    },
  );
  expect(getMinutesByClient(timesheet)).toEqual({ Beta: 60 });
  expect(JSON.stringify(timesheet)).not.toMatch(/Acme|Build/);
});

it('reports a move within the lock as one change, and the destination of a move out of it', async () => {
  const occurrences = [
    { ...buildOccurrence, occurrenceId: 'build' },
    { ...reviewOccurrence, occurrenceId: 'review' },
  ];
  const locks = [await createLock('Acme', occurrences, settings)];
  const movedOccurrences = [
    { ...occurrences[0], start: '2026-03-04T09:00:00Z', end: '2026-03-04T12:00:00Z' },
    { ...occurrences[1], start: '2026-04-01T09:00:00Z', end: '2026-04-01T10:00:00Z' },
  ];
  const readOccurrences = createOccurrenceReader(movedOccurrences);
  const request = {
    from: '2026-03-01',
    to: '2026-05-01',
    settings: TimesheetSettings.parse(settings),
    locks,
  };
  expect(await buildTimesheet(request, readOccurrences)).toMatchObject({
    differences: [
      { type: 'changed', before: { date: '2026-03-02' }, after: { date: '2026-03-04' } },
      { type: 'removed', movedTo: { date: '2026-04-01', client: 'Acme' } },
    ],
    differenceTotals: [{ client: 'Acme', billedMinutes: -60, amount: '-100.00' }],
  });
});

it('nets a move to zero although it changes the rounding of the entries', async () => {
  const occurrences = ['02', '03', '04'].map((day) =>
    createOccurrence('[Acme] Call', `03-${day}T09:00`, '09:20'),
  );
  const locks = [await createLock('Acme', occurrences, settings)];
  const movedOccurrence = { ...occurrences[1], start: '2026-03-09T09:00:00Z', end: '2026-03-09T09:20:00Z' };
  const { differenceTotals } = await buildTestTimesheet(occurrences.with(1, movedOccurrence), settings, {
    locks,
  });
  expect(differenceTotals).toMatchObject([{ billedMinutes: 0, amount: '0.00' }]);
});
