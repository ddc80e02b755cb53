import { addDays, getCurrentDate, getLocalTimeZone } from './dates.ts';
import { findCalendar } from './find-calendar.ts';
import { type CommonOptions, createCliClient } from './gateway-client.ts';
import { createOccurrencePrinter, warnAboutStaleCalendars } from './occurrence-table.ts';
import { getNamedPeriod, type PeriodOptions } from './periods.ts';
import { formatJson, printDiagnostic, writeStdout } from './terminal.ts';

interface AgendaOptions extends CommonOptions, PeriodOptions {
  days: number;
  tz?: string;
  calendar?: string[];
  search?: string;
}

export async function printAgenda(options: AgendaOptions): Promise<void> {
  const client = createCliClient(options);
  const { tz = getLocalTimeZone(), days, search: q } = options;
  const startDate = options.from ?? getCurrentDate(tz);
  const period = getNamedPeriod(options, getCurrentDate(tz)) ?? {
    from: startDate,
    to: options.to ?? addDays(startDate, days),
  };
  const calendars = await client.all('listCalendars');
  const selectedCalendars = options.calendar?.map((name) => findCalendar(calendars, name));
  warnAboutStaleCalendars(selectedCalendars ?? calendars);

  const printOccurrences = createOccurrencePrinter(calendars, tz);
  const query = { ...period, tz, q, calendar: selectedCalendars?.map(({ id }) => id) };
  let occurrenceCount = 0;
  for await (const { items } of client.pages('listOccurrences', query)) {
    if (options.json)
      await writeStdout(
        items.map((item, index) => `${occurrenceCount + index ? ',' : '['}\n${formatJson(item)}`).join(''),
      );
    else await printOccurrences(items);
    occurrenceCount += items.length;
  }
  if (options.json) await writeStdout(occurrenceCount ? '\n]\n' : '[]\n');
  else if (occurrenceCount === 0) printDiagnostic(`Nothing from ${period.from} until ${period.to}.`);
}
