import type { Timesheet } from '@calbus/client';
import { createCliClient } from './gateway-client.ts';
import { inferFormat, toOutputFile, writeOutputFile } from './output-file.ts';
import { resolvePeriod } from './periods.ts';
import { formatReviewLines } from './review-lines.ts';
import { formatJson, printDiagnostic, printLine } from './terminal.ts';
import type { TimesheetOptions, TimesheetSource } from './timesheet-source.ts';
import { printTimesheet } from './timesheet-tables.ts';

function createServerSource(options: TimesheetOptions): TimesheetSource {
  if (options.settings || options.tz || options.charset || options.entry)
    throw new Error(
      '--settings, --tz, --charset and --entry require the FILE argument. For a server, use `calbus settings`.',
    );
  const client = createCliClient(options);
  return {
    getTimesheet: (query) => client.getTimesheet(query),
    exportFile: async ({ from, to, client: clientName }, format) =>
      toOutputFile(
        await client.download('getTimesheet', { from, to, client: clientName ?? undefined, format }),
      ),
  };
}

const MAX_PRINTED_REVIEW_ITEMS = 20;

/** The items of a timesheet from a file cannot be settled, so they have no IDs. */
function formatReviewSection({ from, to, review }: Timesheet, isFromServer: boolean): string[] {
  if (review.length === 0) return [];
  const blockingCount = review.filter(({ blocking }) => blocking).length;
  const omittedCount = review.length - MAX_PRINTED_REVIEW_ITEMS;
  const listCommand = isFromServer ? `\`calbus review --from ${from} --to ${to}\`` : '--json';
  return [
    `Open review items: ${review.length} (${blockingCount} blocking).${isFromServer ? ' `calbus review count` and `skip` settle them.' : ''}`,
    ...formatReviewLines(review.slice(0, MAX_PRINTED_REVIEW_ITEMS), { includeIds: isFromServer }),
    ...(omittedCount > 0 ? [`And ${omittedCount} more. ${listCommand} lists all of them.`] : []),
    '',
  ];
}

function resolveFormat({ format, json, output }: TimesheetOptions): TimesheetOptions['format'] {
  if (format || json || !output) return format ?? (json ? 'json' : undefined);
  return inferFormat(output, ['csv', 'xlsx', 'pdf', 'json']);
}

export async function outputTimesheet(file: string | undefined, options: TimesheetOptions): Promise<void> {
  const query = { ...resolvePeriod(options), client: options.client };
  const format = resolveFormat(options);
  const source = file
    ? await (await import('./timesheet-file-source.ts')).createFileSource(file, options)
    : createServerSource(options);
  const timesheet = await source.getTimesheet(query);
  const { output } = options;
  const printReviewLine = format && !output ? printDiagnostic : printLine;
  for (const line of formatReviewSection(timesheet, !file)) await printReviewLine(line);
  if (!format) return printTimesheet(timesheet);
  await writeOutputFile(
    format === 'json'
      ? { bytes: `${formatJson(timesheet, 2)}\n` }
      : await source.exportFile(timesheet, format),
    options,
  );
}
