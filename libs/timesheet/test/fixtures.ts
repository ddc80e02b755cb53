import { type TimesheetLock, TimesheetSettings } from '@calbus/protocol';
import {
  buildLockableTimesheet,
  buildTimesheet,
  createLock as createPendingLock,
  type OccurrenceReader,
  type SourceOccurrence,
  type TimesheetRequest,
} from '../src/index.ts';
import { LocalDays } from '../src/local-days.ts';

export const MARCH = { from: '2026-03-01', to: '2026-04-01' };

/**
 * `start` and `end` are UTC in 2026: "03-02T09:00", or "03-02" for an all-day event. `end` may omit the
 * date: "10:00".
 */
export function createOccurrence(
  summary: string | null,
  start: string,
  end: string,
  overrides = {},
): SourceOccurrence {
  const isAllDay = !start.includes('T');
  const toTimestamp = (time: string) =>
    isAllDay ? `2026-${time}` : `2026-${time}:00`.slice(0, 19).concat('Z');
  return {
    calendarId: 'work',
    uid: `${summary} ${start}`,
    recurrenceId: null,
    start: toTimestamp(start),
    end: toTimestamp(isAllDay || end.includes('T') ? end : `${start.slice(0, 6)}${end}`),
    allDay: isAllDay,
    summary,
    categories: [],
    organizer: null,
    attendees: [],
    ...overrides,
  };
}

/** The reader returns only the occurrences that overlap its window, as a calendar query does. */
export function createOccurrenceReader(occurrences: SourceOccurrence[]): OccurrenceReader {
  return async (window) => {
    const days = new LocalDays([], window.tz);
    const [from, to] = [days.parseInstant(window.from), days.parseInstant(window.to)];
    return occurrences.filter((occurrence) => {
      const [start, end] = [days.parseInstant(occurrence.start), days.parseInstant(occurrence.end)];
      return start < to && (end > from || start >= from);
    });
  };
}

type RequestOverrides = Partial<Omit<TimesheetRequest, 'settings'>>;

export function buildTestTimesheet(
  occurrences: SourceOccurrence[],
  settings = {},
  overrides: RequestOverrides = {},
) {
  return buildTimesheet(
    { ...MARCH, settings: TimesheetSettings.parse(settings), ...overrides },
    createOccurrenceReader(occurrences),
  );
}

/** A period without entries or charges gets an empty lock. */
export async function createLock(
  client: string,
  occurrences: SourceOccurrence[],
  settings = {},
  overrides: RequestOverrides = {},
) {
  const request = { ...MARCH, settings: TimesheetSettings.parse(settings), ...overrides, client };
  const { from, to } = request;
  const timeZone = request.settings.timeZone ?? 'UTC';
  const lock = { id: `lock-${client}-${from}`, client, from, to, timeZone } as TimesheetLock;
  const lockable = await buildLockableTimesheet(request, createOccurrenceReader(occurrences));
  return createPendingLock(lockable, { id: lock.id, note: null, lockedAt: '' }) ?? { lock, lines: [] };
}

export function getMinutesByClient({ totals }: { totals: { client: string | null; minutes: number }[] }) {
  return Object.fromEntries(totals.map(({ client, minutes }) => [client, minutes]));
}

export function createAcmeClient(overrides = {}) {
  return { name: 'Acme', currency: 'EUR', rates: [{ hourly: '100.00' }], ...overrides };
}
