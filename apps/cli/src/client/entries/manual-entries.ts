import { formatHoursAndMinutes } from '@calbus/timesheet-export/duration';
import { addDays, getCurrentDate } from '../dates.ts';
import { toShortId } from '../find-calendar.ts';
import { formatAssignment, formatEntryCount } from '../format.ts';
import { type CommonOptions, createCliClient } from '../gateway-client.ts';
import { formatPeriodOptions, type PeriodOptions, resolvePeriod } from '../periods.ts';
import { resolveClientName } from '../settings/get-client.ts';
import { printDiagnostic, printJson, printLine } from '../terminal.ts';
import { findEntryTargets, isLeftOut } from './entry-ids.ts';

interface AddOptions extends CommonOptions {
  date?: string;
  title?: string;
  client?: string;
  project?: string;
  billable: boolean;
}

export async function addManualEntry(minutes: number, options: AddOptions): Promise<void> {
  const { date = getCurrentDate(), title, project, billable } = options;
  const client = createCliClient(options);
  const clientName = options.client && (await resolveClientName(client, options.client));
  const { entry } = await client.addManualEntry({
    date,
    minutes,
    title,
    client: clientName,
    project,
    billable,
  });
  await (options.json
    ? printJson(entry)
    : printLine(
        `Added ${formatHoursAndMinutes(minutes)} on ${date} for ${formatAssignment(entry)}. Its ID is ${toShortId(entry.id)}.`,
      ));
  if (!clientName) return;
  const day = { from: date, to: addDays(date, 1) };
  const { locks } = await client.getTimesheet({ ...day, client: clientName });
  if (billable && locks.length > 0)
    printDiagnostic(
      `warning: ${date} is locked, so this time is billed only if you count it in \`calbus review ${formatPeriodOptions(day)}\`.`,
    );
}

export async function deleteManualEntries(
  ids: string[],
  options: CommonOptions & PeriodOptions,
): Promise<void> {
  const client = createCliClient(options);
  const timesheet = await client.getTimesheet(resolvePeriod(options));
  const entryIds = findEntryTargets(timesheet, ids).map(({ shortId, row }) => {
    if (!isLeftOut(row) && row.manualEntryId) return row.manualEntryId;
    throw new Error(
      `${shortId} is a calendar event. \`calbus adjust ${shortId} ${formatPeriodOptions(timesheet)} --exclude\` leaves it out.`,
    );
  });
  for (const entryId of entryIds) await client.deleteManualEntry({ entryId });
  await (options.json
    ? printJson(entryIds.map((id) => ({ id })))
    : printLine(`Deleted ${formatEntryCount(entryIds.length)}.`));
}
