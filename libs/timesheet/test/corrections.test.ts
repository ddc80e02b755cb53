import { expect, it } from 'vitest';
import { buildTestTimesheet, createAcmeClient, createLock, createOccurrence, MARCH } from './fixtures.ts';

const APRIL = { from: '2026-04-01', to: '2026-05-01' };
const MAY = { from: '2026-05-01', to: '2026-06-01' };
const settings = { clients: [createAcmeClient(), createAcmeClient({ name: 'Beta' })] };

const createMeeting = (start: string, end: string, title = '[Acme] Build', id = 'build') =>
  createOccurrence(title, start, end, { uid: id, occurrenceId: id });

/** Holds a user's state between steps. */
function createBillingState(occurrences) {
  const state = {
    occurrences,
    settings,
    locks: [],
    decisions: new Map(),
    buildTimesheet: (period) =>
      buildTestTimesheet(state.occurrences, state.settings, {
        ...period,
        locks: state.locks,
        decisions: state.decisions,
      }),
    async lockPeriod(period, client = 'Acme') {
      const { locks, decisions } = state;
      locks.push(
        await createLock(client, state.occurrences, state.settings, { ...period, locks, decisions }),
      );
    },
    async decideAll(period, decision) {
      for (const { id } of (await state.buildTimesheet(period)).review) state.decisions.set(id, decision);
    },
    async getAmounts(client = 'Acme') {
      const timesheets = await Promise.all([MARCH, APRIL, MAY].map(state.buildTimesheet));
      return timesheets.map(({ totals }) =>
        Number(totals.find((total) => total.client === client)?.amount ?? 0),
      );
    },
  };
  return state;
}

async function createStateWithLockedPeriod() {
  const state = createBillingState([createMeeting('03-10T09:00', '11:00')]);
  await state.lockPeriod(MARCH);
  return state;
}

it.each([
  ['04-10T09:00', '11:00', [200, 0, 0]],
  ['05-20T09:00', '12:00', [200, 0, 100]],
  ['03-11T14:00', '16:00', [200, 0, 0]],
])('bills a locked meeting once when it moves to %s', async (start, end, expectedAmounts) => {
  const state = await createStateWithLockedPeriod();
  state.occurrences = [createMeeting(start, end)];
  for (const period of [MARCH, APRIL, MAY]) expect((await state.buildTimesheet(period)).review).toEqual([]);
  expect(await state.getAmounts()).toEqual(expectedAmounts);
  await state.lockPeriod(APRIL);
  await state.lockPeriod(MAY);
  expect(await state.getAmounts()).toEqual(expectedAmounts);
  expect(await state.buildTimesheet(APRIL)).toMatchObject({ review: [], differences: [] });
});

it('offers a credit in every later period for a locked meeting that moved and became shorter', async () => {
  const state = await createStateWithLockedPeriod();
  state.occurrences = [createMeeting('02-10T09:00', '10:00')];
  for (const period of [MARCH, APRIL, MAY])
    expect((await state.buildTimesheet(period)).review).toMatchObject([
      { code: 'lock_difference', minutes: -60 },
    ]);
});

it.each([
  ['likely_aged', 'skip', [{ code: 'lock_difference', minutes: -120 }]],
  ['deleted', 'count', []],
])(
  'follows the answer about a locked meeting that moved and vanished (%s, %s)',
  async (cause, decision, expectedReview) => {
    const state = await createStateWithLockedPeriod();
    state.occurrences = [{ ...createMeeting('02-10T09:00', '11:00'), removal: { id: 'removal', cause } }];
    await state.decideAll({ from: '2026-02-01', to: MARCH.from }, decision);
    expect((await state.buildTimesheet(APRIL)).review).toMatchObject(expectedReview);
  },
);

it.each([
  ['lock_difference', 'skip'],
  ['orphaned_adjustment', 'count'],
])('raises %s again if a meeting that was briefly missing is then deleted', async (code, decision) => {
  const { locks, decisions, occurrences } = await createStateWithLockedPeriod();
  const [meeting] = occurrences;
  const adjustments = [{ occurrence: { ...meeting, id: meeting.occurrenceId }, adjustment: { minutes: 30 } }];
  const request = { decisions, ...(code === 'lock_difference' ? { locks } : { adjustments }) };
  async function findOpenItem(removalId: string) {
    const removedMeeting = { ...meeting, removal: { id: removalId, cause: 'deleted' } };
    const { review } = await buildTestTimesheet([removedMeeting], settings, request);
    return review.find((item) => item.code === code);
  }
  decisions.set((await findOpenItem('first')).id, decision);
  expect(await findOpenItem('first')).toBeUndefined();
  expect(await findOpenItem('second')).toMatchObject({ counted: false });
});

it('finds no difference for a locked meeting that its orphaned adjustment restores', async () => {
  const { locks, decisions, occurrences } = await createStateWithLockedPeriod();
  const occurrence = { ...occurrences[0], id: 'build' };
  const request = { locks, decisions, adjustments: [{ occurrence, adjustment: { title: 'Build' } }] };
  const { review } = await buildTestTimesheet([], settings, request);
  decisions.set(review.find(({ code }) => code === 'orphaned_adjustment').id, 'count');
  expect((await buildTestTimesheet([], settings, request)).review).toEqual([]);
});

it('reports an adjustment that lost its occurrence on a locked day', async () => {
  const { locks } = await createStateWithLockedPeriod();
  const { occurrenceId: id, ...reference } = createMeeting('03-12T09:00', '11:00', '[Acme] Call', 'call');
  const adjustments = [{ occurrence: { id, ...reference }, adjustment: { excluded: true } }];
  const { review } = await buildTestTimesheet([createMeeting('03-10T09:00', '11:00')], settings, {
    locks,
    adjustments,
  });
  expect(review).toMatchObject([{ code: 'orphaned_adjustment', title: 'Call' }]);
});

it('carries added time forward once it is confirmed, and asks again for each later change', async () => {
  const state = await createStateWithLockedPeriod();
  state.occurrences = [createMeeting('03-10T09:00', '12:00')];
  expect((await state.buildTimesheet(APRIL)).review).toMatchObject([
    { code: 'lock_difference', client: 'Acme', blocking: true, minutes: 60, date: '2026-03-10' },
  ]);
  expect(await state.getAmounts()).toEqual([200, 0, 0]);
  await state.decideAll(APRIL, 'count');
  expect((await state.buildTimesheet(APRIL)).entries).toMatchObject([
    { date: '2026-04-01', billedMinutes: 60, flags: ['correction'], correction: { date: '2026-03-10' } },
  ]);
  await state.lockPeriod(APRIL);
  expect((await state.buildTimesheet(MAY)).review).toEqual([]);

  state.occurrences = [];
  expect((await state.buildTimesheet(MAY)).review).toMatchObject([{ minutes: -180 }]);
  await state.decideAll(MAY, 'count');
  expect(await state.getAmounts()).toEqual([200, 100, -300]);
});

it('credits removed time at its locked rate', async () => {
  const state = await createStateWithLockedPeriod();
  state.settings = { clients: [createAcmeClient({ rates: [{ hourly: '150.00' }] })] };
  expect((await state.buildTimesheet(APRIL)).review).toEqual([]);
  state.occurrences = [createMeeting('03-10T09:00', '09:20')];
  await state.decideAll(APRIL, 'count');
  expect(await state.getAmounts()).toEqual([200, -166.67, 0]);
});

it('bills a corrected meeting once after its period is unlocked', async () => {
  const state = await createStateWithLockedPeriod();
  state.occurrences = [createMeeting('03-10T09:00', '12:00')];
  await state.decideAll(APRIL, 'count');
  await state.lockPeriod(APRIL);
  state.locks.shift();
  expect(await state.getAmounts()).toEqual([200, 100, 0]);
  expect((await state.buildTimesheet({ from: MARCH.from, to: MAY.to })).review).toEqual([]);
});

it.each([false, true])(
  'moves time to another client only with a credit to the first (locked: %s)',
  async (isBetaLocked) => {
    const state = await createStateWithLockedPeriod();
    if (isBetaLocked) await state.lockPeriod(MARCH, 'Beta');
    state.occurrences = [createMeeting('03-10T09:00', '11:00', '[Beta] Build')];
    expect((await state.buildTimesheet(APRIL)).review).toMatchObject([{ client: 'Acme', minutes: -120 }]);
    expect(await state.getAmounts('Beta')).toEqual([0, 0, 0]);
    await state.decideAll(APRIL, 'count');
    await state.decideAll(APRIL, 'count');
    expect(await state.getAmounts()).toEqual([200, -200, 0]);
    expect(await state.getAmounts('Beta')).toEqual(isBetaLocked ? [0, 200, 0] : [200, 0, 0]);
  },
);

it('bills another client for the hours that a moved meeting vacated', async () => {
  const state = await createStateWithLockedPeriod();
  state.occurrences = [
    createMeeting('05-20T09:00', '11:00'),
    createMeeting('03-10T09:00', '11:00', '[Beta] Call', 'call'),
  ];
  expect(await state.getAmounts('Beta')).toEqual([200, 0, 0]);
});

it('does not offer a credit for the time of a deleted calendar', async () => {
  const { locks } = await createStateWithLockedPeriod();
  expect((await buildTestTimesheet([], settings, { ...APRIL, locks, calendars: [] })).review).toEqual([]);
});
