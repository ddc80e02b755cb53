import { getLocalTimeZone } from './dates.ts';
import { findCalendar } from './find-calendar.ts';
import { type CommonOptions, createCliClient } from './gateway-client.ts';
import { createOccurrencePrinter, warnAboutStaleCalendars } from './occurrence-table.ts';
import { printDiagnostic, printJson } from './terminal.ts';

interface SearchOptions extends CommonOptions {
  limit: number;
  tz?: string;
  calendar?: string[];
}

/** Prints the past and future results that are nearest to the current time, in chronological order. */
export async function printSearchResults(words: string[], options: SearchOptions): Promise<void> {
  const client = createCliClient(options);
  const { tz = getLocalTimeZone(), limit } = options;
  const calendars = await client.all('listCalendars');
  const selectedCalendars = options.calendar?.map((name) => findCalendar(calendars, name));
  warnAboutStaleCalendars(selectedCalendars ?? calendars);
  const q = words.join(' ');
  const query = {
    q,
    tz,
    limit,
    at: new Date().toISOString(),
    calendar: selectedCalendars?.map(({ id }) => id),
  };
  const [past, future] = await Promise.all([
    client.searchOccurrences({ ...query, direction: 'past' }),
    client.searchOccurrences({ ...query, direction: 'future' }),
  ]);
  const occurrences = [...past.items.toReversed(), ...future.items];
  if (options.json) await printJson(occurrences);
  else if (occurrences.length === 0) printDiagnostic(`No event matches "${q}".`);
  else await createOccurrencePrinter(calendars, tz)(occurrences);
  if (past.next || future.next)
    printDiagnostic(`More events match. Add words, or raise --limit from ${limit}.`);
}
