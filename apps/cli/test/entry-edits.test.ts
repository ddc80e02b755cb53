import { expect, test } from 'vitest';
import { applyManualEdit, createAssigningEdit } from '../src/client/entries/entry-edits.ts';
import { findEntryTargets, getShortEntryId } from '../src/client/entries/entry-ids.ts';

const ENTRY = {
  id: 'day-1',
  date: '2026-03-02',
  title: 'Workshop',
  client: 'Acme',
  project: 'Site',
  flags: [],
  occurrence: { id: 'workshop' },
  adjustment: null,
  manualEntryId: null,
};
const EMPTY_TIMESHEET = { from: '2026-03-01', to: '2026-04-01', entries: [], leftOut: [], differences: [] };

test('all days of an occurrence are one target, which keeps its ID while it is left out', () => {
  const entries = [ENTRY, { ...ENTRY, id: 'day-2', date: '2026-03-03' }];
  const shortId = getShortEntryId(ENTRY);
  expect(findEntryTargets({ ...EMPTY_TIMESHEET, entries }, ['day-2', shortId])).toMatchObject([{ shortId }]);
  const leftOut = [{ reason: 'excluded', occurrence: ENTRY.occurrence }];
  expect(findEntryTargets({ ...EMPTY_TIMESHEET, leftOut }, [shortId])).toMatchObject([{ row: leftOut[0] }]);
  expect(() => findEntryTargets(EMPTY_TIMESHEET, [shortId])).toThrow('2026-03-01 to 2026-03-31');
});

test('the target of a locked entry has the adjustment that was saved after locking', () => {
  const timesheet = {
    ...EMPTY_TIMESHEET,
    entries: [{ ...ENTRY, flags: ['locked'] }],
    differences: [{ after: { ...ENTRY, adjustment: { minutes: 30 } } }],
  };
  expect(findEntryTargets(timesheet, [ENTRY.id])).toMatchObject([
    { isLocked: true, row: { adjustment: { minutes: 30 } } },
  ]);
});

test('an assignment keeps the project only for the same client, and includes a left-out occurrence', () => {
  expect(createAssigningEdit(ENTRY, 'acme')).toEqual({ client: 'acme', project: 'Site' });
  expect(createAssigningEdit(ENTRY, 'Globex')).toEqual({ client: 'Globex', project: null });
  expect(createAssigningEdit(ENTRY, 'Acme', '')).toEqual({ client: 'Acme', project: null });
  // The occurrence's tag or rule keeps supplying its project.
  expect(createAssigningEdit({ reason: 'declined', client: 'Acme', adjustment: null }, 'Acme')).toEqual({
    client: 'Acme',
    excluded: false,
  });
  expect(createAssigningEdit({ reason: 'excluded', client: null, adjustment: null }, 'Acme', 'App')).toEqual({
    client: 'Acme',
    project: 'App',
    billable: true,
    excluded: false,
  });
});

test('an edit of a manual entry keeps the time that a lock has billed', () => {
  const manualEntry = { ...ENTRY, minutes: 30, overlapMinutes: 60, billable: false };
  expect(applyManualEdit(manualEntry, { title: 'Call' })).toMatchObject({
    minutes: 90,
    title: 'Call',
    billable: false,
  });
});
