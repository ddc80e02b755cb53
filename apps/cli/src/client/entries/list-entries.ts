import type { LeftOut, TimesheetEntry } from '@calbus/protocol';
import { foldCase } from '@calbus/protocol/text-matching';
import { formatAssignment, joinNonEmpty } from '../format.ts';
import { type CommonOptions, createCliClient } from '../gateway-client.ts';
import { formatPeriod, type PeriodOptions, resolvePeriod } from '../periods.ts';
import { type Column, printList } from '../table.ts';
import { createEntryColumns, createStartColumns } from '../timesheet-columns.ts';
import { type EntryRow, getLeftOutRows, getShortEntryId } from './entry-ids.ts';

export interface EntryFilter {
  search?: string;
  unassigned?: boolean;
}

interface ListOptions extends CommonOptions, PeriodOptions, EntryFilter {
  client?: string;
  leftOut?: boolean;
}

export function filterEntries<Row extends EntryRow>(
  rows: Row[],
  { search = '', unassigned }: EntryFilter,
): Row[] {
  const searchText = foldCase(search);
  return rows.filter(
    ({ client, title }) => (!unassigned || client === null) && foldCase(title).includes(searchText),
  );
}

const ID_COLUMN: Column<EntryRow> = { title: 'ID', getValue: getShortEntryId };

const addShortId = <Row extends EntryRow>(row: Row) => ({ shortId: getShortEntryId(row), ...row });

function formatEntryState({ flags, billable, client }: TimesheetEntry): string {
  const listedFlags = flags.filter((flag) => ['manual', 'adjusted', 'locked'].includes(flag));
  return joinNonEmpty([...listedFlags, !billable && client !== null && 'non-billable']);
}

export function printEntries(
  entries: TimesheetEntry[],
  timeZone: string,
  options: CommonOptions,
  emptyMessage: string,
): Promise<void> {
  return printList<TimesheetEntry>(entries.map(addShortId), options, emptyMessage, [
    ID_COLUMN,
    ...createEntryColumns(timeZone),
    { title: 'STATE', getValue: formatEntryState, isOptional: true },
  ]);
}

export async function listEntries(options: ListOptions): Promise<void> {
  const period = resolvePeriod(options);
  const timesheet = await createCliClient(options).getTimesheet({ ...period, client: options.client });
  const { entries, timeZone } = timesheet;
  const emptyMessage = `No entry from ${formatPeriod(period)} matches.`;
  if (!options.leftOut) return printEntries(filterEntries(entries, options), timeZone, options, emptyMessage);
  const leftOutRows = filterEntries(getLeftOutRows(timesheet), options);
  await printList<LeftOut>(leftOutRows.map(addShortId), options, emptyMessage, [
    ID_COLUMN,
    ...createStartColumns(timeZone),
    { title: 'CLIENT', getValue: formatAssignment, isShrinkable: true },
    { title: 'TITLE', getValue: ({ title }) => title, isShrinkable: true },
    { title: 'REASON', getValue: ({ reason }) => reason },
  ]);
}
