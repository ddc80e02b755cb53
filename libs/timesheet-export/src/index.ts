import { ApiError, type ExportFormat, type Timesheet } from '@calbus/protocol';
import { getLastDate } from './display-values.ts';

export interface TimesheetFile {
  filename: string;
  contentType: string;
  bytes: Uint8Array;
}

interface FormatDefinition {
  contentType: string;
  /** Imports the renderer lazily, because its dependencies are large. */
  loadRenderer(): Promise<{ renderTimesheet(timesheet: Timesheet, maxBytes: number): Promise<Uint8Array> }>;
}

/** XLSX and PDF documents are built entirely in memory. */
const MAX_DOCUMENT_ENTRIES = 100_000;

const FORMATS: Record<ExportFormat, FormatDefinition> = {
  csv: { contentType: 'text/csv; charset=utf-8', loadRenderer: () => import('./csv.ts') },
  xlsx: {
    contentType: 'application/vnd.openxmlformats-officedocument.spreadsheetml.sheet',
    loadRenderer: () => import('./xlsx.ts'),
  },
  pdf: { contentType: 'application/pdf', loadRenderer: () => import('./pdf.ts') },
};

/** Returns only letters, combining marks, digits and hyphens, so that the result is safe in a path. */
function getBaseName(timesheet: Timesheet): string {
  const clientWords = timesheet.client?.match(/[\p{L}\p{M}\p{N}]{1,20}/gu)?.slice(0, 4) ?? [];
  return ['timesheet', ...clientWords, timesheet.from, getLastDate(timesheet)].join('-');
}

/** Runs before any renderer, so that no format can print the title of a `private` entry. */
function redactPrivateTitles(timesheet: Timesheet): Timesheet {
  const entries = timesheet.entries.map((entry) =>
    entry.flags.includes('private') ? { ...entry, title: 'Private' } : entry,
  );
  return { ...timesheet, entries };
}

/** `maxCsvBytes` bounds the one format that is not compressed. */
export async function exportTimesheet(
  timesheet: Timesheet,
  format: ExportFormat,
  maxCsvBytes = Infinity,
): Promise<TimesheetFile> {
  if (format !== 'csv' && timesheet.entries.length > MAX_DOCUMENT_ENTRIES) {
    const message = `XLSX and PDF are limited to ${MAX_DOCUMENT_ENTRIES} entries. Choose CSV, one client or a shorter period.`;
    throw new ApiError(422, 'too_many_entries', message);
  }
  const { contentType, loadRenderer } = FORMATS[format];
  const { renderTimesheet } = await loadRenderer();
  return {
    filename: `${getBaseName(timesheet)}.${format}`,
    contentType,
    bytes: await renderTimesheet(redactPrivateTitles(timesheet), maxCsvBytes),
  };
}
