import { TimesheetSettings } from '@calbus/protocol';
import { addDays, buildTimesheet, type OccurrenceWindow, type SourceOccurrence } from '@calbus/timesheet';
import { listSuggestions } from '../src/index.ts';

export const PERIOD = { from: '2026-03-01', to: '2026-06-01' };

/** An event's title, or its title and its guests' addresses, or those and other occurrence fields. */
export type EventSpec = string | [summary: string, guests: string[], fields?: Partial<SourceOccurrence>];

/** Gives each event its own hour on a weekday. The user, me@own.example, organizes every meeting. */
export function createOccurrences(events: EventSpec[]): SourceOccurrence[] {
  return events.map((event, index) => {
    const [summary, guests = [], fields = {}] = typeof event === 'string' ? [event] : event;
    const dayIndex = Math.floor(index / 4);
    const date = addDays('2026-03-02', dayIndex + 2 * Math.floor(dayIndex / 5));
    const hour = 10 + (index % 4);
    return {
      calendarId: 'main',
      uid: `event-${index}`,
      recurrenceId: null,
      start: `${date}T${hour}:00:00Z`,
      end: `${date}T${hour + 1}:00:00Z`,
      allDay: false,
      summary,
      categories: [],
      organizer: guests.length > 0 ? { email: 'me@own.example' } : null,
      attendees: guests.map((email) => ({ email })),
      ...fields,
    };
  });
}

export const createMeetings = (
  domain: string,
  titles = ['Standup', 'Review', 'Planning', 'Kickoff'],
): EventSpec[] => titles.map((title) => [title, [`pm@${domain}`]]);

export const TWO_CLIENTS = [...createMeetings('acme.example'), ...createMeetings('globex.example')];

/** Returns the suggestions, and the client of each title after all of them are appended, also after `PERIOD`. */
export async function suggestAndAccept(events: EventSpec[], settings = {}, overrides = {}) {
  const occurrences = createOccurrences(events);
  const readOccurrences = async ({ to }: OccurrenceWindow) => occurrences.filter(({ start }) => start < to);
  const request = { ...PERIOD, settings: TimesheetSettings.parse(settings), ...overrides };
  const { items, warnings } = await listSuggestions(request, readOccurrences);
  const rules = [...request.settings.rules, ...items.flatMap((item) => item.rules)];
  const { entries } = await buildTimesheet(
    { ...request, to: '2026-09-01', settings: { ...request.settings, rules } },
    readOccurrences,
  );
  return {
    items,
    warnings,
    clients: items.map(({ client }) => client).sort(),
    clientsByTitle: Object.fromEntries(entries.map(({ title, client }) => [title, client])),
  };
}
