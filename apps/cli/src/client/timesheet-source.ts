import type { Timesheet } from '@calbus/client';
import type { ExportFormat, Period } from '@calbus/protocol';
import type { CommonOptions } from './gateway-client.ts';
import type { OutputFile } from './output-file.ts';
import type { PeriodOptions } from './periods.ts';

export interface TimesheetOptions extends CommonOptions, PeriodOptions {
  client?: string;
  format?: ExportFormat | 'json';
  output?: string;
  settings?: string;
  tz?: string;
  charset?: string;
  entry?: string;
}

type TimesheetQuery = Period & { client?: string };

/** Builds timesheets on a server, or locally from one calendar file. */
export interface TimesheetSource {
  getTimesheet(query: TimesheetQuery): Promise<Timesheet>;
  exportFile(timesheet: Timesheet, format: ExportFormat): Promise<OutputFile>;
}
