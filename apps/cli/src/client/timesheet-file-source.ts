import { buffer } from 'node:stream/consumers';
import { Period, TimesheetSettings, validateInput } from '@calbus/protocol';
import { buildTimesheetFromFile } from '@calbus/timesheet';
import { exportTimesheet } from '@calbus/timesheet-export';
import { readCalendarFile } from './calendar-file.ts';
import { getLocalTimeZone } from './dates.ts';
import { readJsonFile } from './input.ts';
import { formatWarning, printDiagnostic } from './terminal.ts';
import type { TimesheetOptions, TimesheetSource } from './timesheet-source.ts';

export async function createFileSource(file: string, options: TimesheetOptions): Promise<TimesheetSource> {
  const { tz, charset } = options;
  const settings = validateInput(
    TimesheetSettings,
    options.settings ? await readJsonFile(options.settings) : {},
  );
  settings.timeZone = tz ?? settings.timeZone ?? getLocalTimeZone();
  const bytes = await buffer(readCalendarFile(file, options.entry));

  const getTimesheet: TimesheetSource['getTimesheet'] = async ({ client, ...period }) => {
    const request = { ...validateInput(Period, period), client, settings, charset };
    const { timesheet, warnings } = await buildTimesheetFromFile(bytes, request);
    for (const warning of warnings) printDiagnostic(formatWarning(warning));
    return timesheet;
  };
  return { getTimesheet, exportFile: exportTimesheet };
}
